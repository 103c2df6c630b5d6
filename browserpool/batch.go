package browserpool

import (
	"context"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// Over half of a page's cost is starting its context and its process. So the pages of one batch, which
// have one caller and the same options, hand their tab on to the next page of the same origin.

const (
	// parkingTime is how long a tab waits for the next page of its batch.
	parkingTime = 2 * time.Second
	// pagesPerTab bounds what a renderer can accumulate.
	pagesPerTab = 25
)

// lane is the pages that may follow one another in a tab.
type lane struct{ batch, origin string }

// mayHandOn reports whether the render left nothing behind that outlives its document.
func (r *render) mayHandOn() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.plan.Batch != "" && !r.tab.window && r.tab.served < pagesPerTab && !r.hasSharedWorker && len(r.warnings) == 0
}

// park empties the tab and keeps it for the lane's next page. Cookies and storage are cleared, so that
// what a page shows does not depend on which came before it.
func (t *tab) park(next lane, mostParked int) bool {
	ctx, cancel := context.WithTimeout(t.ctx, parkingTime)
	defer cancel()
	b := t.browser
	if t.leavePage(ctx) != nil || b.root.Do(ctx, proto.StorageClearCookies{BrowserContextID: t.contextID}) != nil ||
		t.session.Do(ctx, proto.StorageClearDataForOrigin{Origin: next.origin, StorageTypes: "local_storage,indexeddb"}) != nil {
		return false
	}
	t.render.Load().forgetSessions()
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.parked) >= mostParked {
		return false
	}
	t.lane, b.parked = next, append(b.parked, t)
	t.expiry = time.AfterFunc(parkingTime, func() {
		if b.unpark(func(parked *tab) bool { return parked == t }) != nil {
			t.close()
		}
	})
	return true
}

// leavePage returns once the page's scripts are gone, so that the next page sees none of their events.
func (t *tab) leavePage(ctx context.Context) error {
	if err := t.session.Do(ctx, proto.RuntimeEvaluate{Expression: `name = ""; sessionStorage.clear()`}, proto.PageNavigate{URL: "about:blank"}); err != nil {
		return err
	}
	for r := t.render.Load(); r.document().url != "about:blank"; {
		select {
		case <-r.changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// unpark takes the first parked tab that matches, if there is one.
func (b *browser) unpark(matches func(*tab) bool) *tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	at := slices.IndexFunc(b.parked, matches)
	if at < 0 {
		return nil
	}
	t := b.parked[at]
	t.expiry.Stop()
	b.parked = slices.Delete(b.parked, at, at+1)
	return t
}
