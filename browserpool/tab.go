package browserpool

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
	"forage/browserpool/egress"
)

const (
	// firstWindowlessVersion is a release known to have hidden targets; older ones get windows.
	firstWindowlessVersion = 140
	// deadProxy is a port on which nothing can listen. What a remote browser does not let us
	// intercept and relay is sent there, and so fails.
	deadProxy = "socks5://127.0.0.1:0"
)

// errNeedsWindow ends a windowless page that opens a pop-up, which would freeze it.
var errNeedsWindow = errors.New("the page needs a window")

// tab is a page in a browser context of its own. It serves one render and is then thrown away.
type tab struct {
	browser *browser
	window  bool
	gate    egress.Gate
	render  atomic.Pointer[render]

	// Set before ready is closed.
	ready     chan struct{}
	err       error
	contextID proto.BrowserBrowserContextID
	targetID  proto.TargetTargetID
	session   devtools.Session

	// ctx ends when the tab is closed or its browser stops.
	ctx    context.Context
	cancel context.CancelFunc
}

// createTarget adds a field that is newer than rod.
type createTarget struct {
	proto.TargetCreateTarget
	Hidden bool `json:"hidden,omitempty"`
}

func openTab(b *browser, window bool) *tab {
	t := &tab{browser: b, window: window, ready: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancel(b.ctx)
	go func() {
		defer close(t.ready)
		t.err = t.orGiveUp(t.open)
	}()
	return t
}

// orGiveUp drops the browser if it has frozen, so that the next page gets a new one.
func (t *tab) orGiveUp(step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(t.browser.ctx, browserTimeout)
	defer cancel()
	err := step(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		t.browser.conn.Close()
	}
	return err
}

func (t *tab) open(ctx context.Context) error {
	b, proxy := t.browser, deadProxy
	if !b.remote() {
		listener, err := t.gate.Listen()
		if err != nil {
			return err
		}
		context.AfterFunc(t.ctx, func() { _ = listener.Close() })
		proxy = "socks5://" + listener.Addr().String()
	}
	// Without this bypass list, loopback and link-local addresses would skip the proxy.
	var created proto.TargetCreateBrowserContextResult
	err := b.root.Call(ctx, proto.TargetCreateBrowserContext{DisposeOnDetach: true, ProxyServer: proxy, ProxyBypassList: "<-loopback>"}, &created)
	if err != nil {
		return err
	}
	t.contextID = created.BrowserContextID
	b.mu.Lock()
	b.tabs[t.contextID] = t
	b.mu.Unlock()

	denied := b.root.Send(proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDeny, BrowserContextID: t.contextID})
	var target proto.TargetCreateTargetResult
	page := proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: t.contextID, Background: !t.window}
	if err := b.root.Call(ctx, createTarget{page, !t.window}, &target); err != nil {
		return err
	}
	t.targetID = target.TargetID
	var attached proto.TargetAttachToTargetResult
	if err := b.root.Call(ctx, proto.TargetAttachToTarget{TargetID: t.targetID, Flatten: true}, &attached); err != nil {
		return err
	}
	t.session = b.conn.Session(attached.SessionID)
	return errors.Join(denied.Wait(ctx, nil), t.session.Do(ctx, watchFrames()...))
}

// watchFrames is what a page, or a frame in a process of its own, needs whatever the request.
func watchFrames() []proto.Request {
	return []proto.Request{
		proto.PageEnable{}, watchNetwork(), autoAttach("iframe", "worker", "service_worker"),
		proto.EmulationSetFocusEmulationEnabled{Enabled: true},
	}
}

// watchNetwork asks for events only: no bodies are kept for us.
func watchNetwork() proto.Request {
	return proto.NetworkEnable{MaxTotalBufferSize: new(0), MaxResourceBufferSize: new(0), MaxPostDataSize: new(1)}
}

// autoAttach holds new targets of these types until they are set up.
func autoAttach(types ...string) proto.Request {
	command := proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true}
	for _, name := range types {
		command.Filter = append(command.Filter, &proto.TargetFilterEntry{Type: name})
	}
	return command
}

func (t *tab) close() {
	<-t.ready
	// The port stays ours until the context is gone, or another tab could be given it.
	defer t.cancel()
	if t.contextID == "" {
		return
	}
	b := t.browser
	_ = t.orGiveUp(func(ctx context.Context) error {
		// A windowless page is not closed with its context.
		_ = b.root.Do(ctx, proto.TargetCloseTarget{TargetID: t.targetID})
		return b.root.Do(ctx, proto.TargetDisposeBrowserContext{BrowserContextID: t.contextID})
	})
	if r := t.render.Load(); r != nil {
		r.forgetSessions()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.tabs, t.contextID)
}
