package browserpool

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

// render is one request being served by one tab.
type render struct {
	tab     *tab
	plan    *plan
	persona persona
	// token names the event by which our two scripts in a page talk.
	token string
	// ctx ends with the render; abort ends it early with a cause.
	ctx   context.Context
	abort context.CancelCauseFunc
	// waitUntil is when waiting must end, to leave time for the capture.
	waitUntil time.Time
	relay     *http.Transport
	acted     bool
	// changed gets a signal whenever an event may have ended a wait.
	changed chan struct{}

	mu       sync.Mutex
	sessions []devtools.Session
	// frames maps each subframe to the session of the process that it lives in.
	frames   map[proto.PageFrameID]devtools.Session
	traffic  traffic
	warnings []string
	// hasSharedWorker reports a worker that belongs to the context, not to the page.
	hasSharedWorker bool
}

func newRender(t *tab, p *plan) *render {
	return &render{
		tab: t, plan: p, persona: p.Identity.persona(t.browser.version), token: t.token,
		changed: make(chan struct{}, 1), frames: map[proto.PageFrameID]devtools.Session{},
		traffic: traffic{requests: map[proto.NetworkRequestID]*request{}},
	}
}

func (r *render) mainFrame() frame {
	return frame{r.tab.session, proto.PageFrameID(r.tab.targetID)}
}

func (r *render) run(ctx context.Context) (*Result, error) {
	r.ctx, r.abort = context.WithCancelCause(ctx)
	defer r.abort(nil)
	go func() {
		select {
		case <-r.tab.browser.conn.Done():
			r.abort(ErrCrashed)
		case <-r.ctx.Done():
		}
	}()
	ctx = r.ctx
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	result, err := r.load(ctx)
	if download, ok := errors.AsType[*DownloadError](err); ok {
		download.UserAgent = r.persona.userAgent
		if download.Cookies, err = r.cookies(ctx); err == nil {
			err = download
		}
	}
	if err != nil {
		return nil, err
	}
	if result.Cookies, err = r.cookies(ctx); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	result.UserAgent, result.Warnings = r.persona.userAgent, slices.Clone(r.warnings)
	return result, nil
}

func (r *render) prepare(ctx context.Context) error {
	t := r.tab
	select {
	case <-t.ready:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if t.err != nil {
		return errors.Join(ErrCrashed, t.err)
	}
	deadline, _ := ctx.Deadline()
	r.waitUntil = deadline.Add(-min(time.Until(deadline)/5, 3*time.Second))
	t.gate.Open(ctx, r.plan.Dial)
	if t.browser.remote() {
		r.relay = newRelay(&t.gate, r.plan.SkipTLSVerify)
	}
	r.listen(t.session)
	t.render.Store(r)
	// A tab that was handed on is set up already.
	if t.served++; t.served > 1 {
		return r.setCookies(ctx)
	}
	setup := append(r.frameSetup(), r.persona.metrics(r.plan.Viewport))
	if r.persona.mobile {
		setup = append(setup, proto.EmulationSetTouchEmulationEnabled{Enabled: true, MaxTouchPoints: new(5)})
	}
	if err := t.orGiveUp(func(ctx context.Context) error { return r.doOrAbort(ctx, setup) }); err != nil {
		return err
	}
	return r.setCookies(ctx)
}

// doOrAbort stops with the render, without a caller's timeout looking like a frozen browser.
func (r *render) doOrAbort(limit context.Context, commands []proto.Request) error {
	ctx, cancel := context.WithCancelCause(limit)
	defer cancel(nil)
	defer context.AfterFunc(r.ctx, func() { cancel(ErrCrashed) })()
	return r.tab.session.Do(ctx, commands...)
}

func (r *render) load(ctx context.Context) (*Result, error) {
	if err := r.navigate(ctx); err != nil {
		return nil, err
	}
	if doc := r.document(); doc.empty {
		if r.plan.needsWindow() {
			r.warn("the response has no body, so there is no screenshot and no action was run")
		}
		return doc.result(), nil
	}
	if r.plan.WaitFor > 0 {
		if err := r.pause(ctx, r.plan.WaitFor); err != nil {
			return nil, err
		}
	}
	if err := r.settle(ctx, settleLimit); err != nil {
		return nil, err
	}
	result, err := r.awaitContent(ctx)
	if err != nil {
		return nil, err
	}
	if len(r.plan.Actions) > 0 && !result.StillPending {
		actions, err := r.runActions(ctx)
		if err != nil {
			return nil, err
		}
		if result, err = r.snapshot(ctx); err != nil {
			return nil, err
		}
		result.Actions = actions
	}
	if r.plan.Screenshot != nil {
		result.Screenshot, err = r.screenshot(ctx, *r.plan.Screenshot)
	}
	return result, err
}

// navigate returns when the first document has arrived.
func (r *render) navigate(ctx context.Context) error {
	var started proto.PageNavigateResult
	if err := r.tab.session.Call(ctx, proto.PageNavigate{URL: r.plan.URL}, &started); err != nil {
		if ctx.Err() != nil || errors.Is(err, devtools.ErrGone) {
			return err
		}
		return &NavigationError{URL: r.plan.URL, Code: err.Error()}
	}
	if started.ErrorText != "" {
		r.mu.Lock()
		r.traffic.failFirst(r.plan.URL, started.ErrorText)
		r.mu.Unlock()
	}
	// The response is there, but a script that never ends can hold back the news of it.
	stuck := time.After(time.Until(r.within(settleLimit)))
	for r.document() == nil {
		select {
		case <-r.changed:
		case <-stuck:
			if err := r.interrupt(ctx); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return r.documentError()
}

// awaitContent captures the page, again and again while the caller says that it is not the content yet.
func (r *render) awaitContent(ctx context.Context) (*Result, error) {
	const interval = 200 * time.Millisecond
	until := r.within(r.plan.PendingTimeout)
	var last *Result
	for {
		result, err := r.snapshot(ctx)
		if err != nil {
			return nil, err
		}
		same := last != nil && last.HTML == result.HTML && last.Status == result.Status && maps.EqualFunc(last.Header, result.Header, slices.Equal)
		result.StillPending = same || r.plan.Pending != nil && r.plan.Pending(result)
		if download := r.refusedDownload(); download != nil {
			if result.StillPending || result.blank {
				return nil, download
			}
			r.warn("the page started a download, which was refused")
		}
		if !result.StillPending || time.Until(until) < interval {
			return result, nil
		}
		last = result
		if err := sleep(ctx, interval); err != nil {
			return nil, err
		}
		// A page that clears at the last moment still gets time to load.
		if err := r.settle(ctx, max(time.Until(until), requestPatience)); err != nil {
			return nil, err
		}
	}
}

func (r *render) cookies(ctx context.Context) ([]Cookie, error) {
	return readCookies(ctx, r.tab.browser.root, r.tab.contextID)
}

func (r *render) warn(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

// within returns the end of a wait of at most d.
func (r *render) within(d time.Duration) time.Time {
	return time.Now().Add(min(d, time.Until(r.waitUntil)))
}

// pause waits as the caller asked, or says that the timeout did not allow it.
func (r *render) pause(ctx context.Context, d time.Duration) error {
	if d > time.Until(r.waitUntil) {
		r.warn("a wait was cut short by the timeout")
	}
	return sleep(ctx, time.Until(r.within(d)))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
