package browserpool

import (
	"context"
	"net"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

// Most of what a fresh context costs in the full browser is its window: a tab strip, a toolbar and
// their services. A "hidden" target has none. It lays out and runs scripts like any page, but takes
// no input and cannot be pictured or printed.

// decoyPort is assigned to no service, yet is not one that Chromium refuses by itself.
const decoyPort = "4"

// createTarget adds a field that is newer than rod.
type createTarget struct {
	proto.TargetCreateTarget
	Hidden bool `json:"hidden,omitempty"`
}

func hiddenTarget(url string, contextID proto.BrowserBrowserContextID) createTarget {
	return createTarget{proto.TargetCreateTarget{URL: url, BrowserContextID: contextID, Background: true}, true}
}

func (b *browser) openPage(ctx context.Context, page createTarget) (proto.TargetTargetID, devtools.Session, error) {
	var target proto.TargetCreateTargetResult
	var attached proto.TargetAttachToTargetResult
	err := b.root.Call(ctx, page, &target)
	if err == nil {
		err = b.root.Call(ctx, proto.TargetAttachToTarget{TargetID: target.TargetID, Flatten: true}, &attached)
	}
	return target.TargetID, b.conn.Session(attached.SessionID), err
}

// supportsWindowless tries it out, as releases differ in whether such a page exists and gets frames.
func (b *browser) supportsWindowless(ctx context.Context) bool {
	// Chromium opens them only while it has another page.
	if b.root.Do(ctx, proto.TargetCreateTarget{URL: "about:blank"}) != nil {
		return false
	}
	id, session, err := b.openPage(ctx, hiddenTarget("about:blank", ""))
	if err != nil {
		return false
	}
	defer b.root.Send(proto.TargetCloseTarget{TargetID: id})
	// A release that ignores the field opens an ordinary tab.
	if b.root.Do(ctx, proto.BrowserGetWindowForTarget{TargetID: id}) == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return session.Do(ctx, proto.EmulationSetFocusEmulationEnabled{Enabled: true}, persona{}.metrics(Viewport{}),
		proto.RuntimeEvaluate{Expression: "new Promise(requestAnimationFrame)", AwaitPromise: true}) == nil
}

// windowlessPage starts on a decoy: the right site, at a port that the gate never dials. A hidden
// target's first process is tied to its first address, so from about:blank every page would pay for a second.
func (t *tab) windowlessPage(origin string) createTarget {
	scheme, _, _ := strings.Cut(origin, "://")
	host, port, _ := net.SplitHostPort(addressOf(origin))
	if port == decoyPort {
		return hiddenTarget("about:blank", t.contextID)
	}
	t.gate.Stall(decoyPort, t.ctx.Done())
	return hiddenTarget(scheme+"://"+net.JoinHostPort(host, decoyPort)+"/", t.contextID)
}
