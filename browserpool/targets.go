package browserpool

import (
	"encoding/json"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

// targetEvent has what we read of the events of the Target domain.
type targetEvent struct {
	SessionID          proto.TargetSessionID
	WaitingForDebugger bool
	TargetInfo         struct {
		TargetID         proto.TargetTargetID
		Type, URL        string
		BrowserContextID proto.BrowserBrowserContextID
	}
}

type frameEvent struct {
	FrameID proto.PageFrameID
	Reason  string
	Type    string
	Frame   struct {
		ID             proto.PageFrameID
		LoaderID       proto.NetworkLoaderID
		URL            string
		UnreachableURL string
	}
}

// frameSetup applies the request to a page, or to a frame in a process of its own.
func (r *render) frameSetup() []proto.Request {
	commands := []proto.Request{
		r.persona.agentOverride(), r.interception(),
		proto.EmulationSetLocaleOverride{Locale: r.persona.languages[0]},
	}
	if r.plan.SkipTLSVerify {
		commands = append(commands, proto.SecuritySetIgnoreCertificateErrors{Ignore: true})
	}
	return append(commands, r.pageScripts()...)
}

// adopt sets up a frame, worker or pop-up of the page before any of its code runs.
func (r *render) adopt(session devtools.Session, event targetEvent) {
	info := event.TargetInfo
	var commands []proto.Request
	switch info.Type {
	case "page":
		// The opener can script a pop-up in the moment before it closes.
		commands = append([]proto.Request{proto.PageEnable{}, r.persona.agentOverride()}, r.pageScripts()...)
		r.warn("the page opened another window, which was closed")
		defer r.tab.browser.root.Send(proto.TargetCloseTarget{TargetID: info.TargetID})
	case "iframe":
		commands = append(watchFrames(), r.frameSetup()...)
		r.track(func() { r.frames[proto.PageFrameID(info.TargetID)] = session })
	case "worker":
		commands = []proto.Request{watchNetwork(), r.persona.agentOverride(), r.workerScript(), autoAttach("worker")}
	default:
		r.track(func() { r.hasSharedWorker = true })
		// Unlike a dedicated worker's, these requests do not pass through a frame's interception.
		commands = []proto.Request{watchNetwork(), r.persona.agentOverride(), proto.FetchEnable{}, r.workerScript()}
	}
	if info.Type != "page" && info.Type != "iframe" {
		r.track(func() { r.traffic.workerStarted(info.TargetID) })
	}
	r.listen(session)
	for _, command := range commands {
		session.Send(command)
	}
	session.Send(proto.RuntimeRunIfWaitingForDebugger{})
}

func (r *render) listen(session devtools.Session) {
	r.track(func() { r.sessions = append(r.sessions, session) })
	session.Handle(func(method string, params json.RawMessage) { r.onEvent(session, method, params) })
}

func (r *render) forgetSessions() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, session := range r.sessions {
		session.Forget()
	}
}

// track changes what we know of the page, and wakes whatever waits on it.
func (r *render) track(update func()) {
	r.mu.Lock()
	update()
	r.mu.Unlock()
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func decode[T any](params json.RawMessage) (event T) {
	// A field that a newer browser types differently is left empty, and the rest is still read.
	_ = json.Unmarshal(params, &event)
	return event
}

func (r *render) onEvent(session devtools.Session, method string, params json.RawMessage) {
	switch method {
	case "Network.requestWillBeSent", "Network.responseReceived", "Network.dataReceived",
		"Network.loadingFinished", "Network.loadingFailed", "Network.eventSourceMessageReceived",
		"Network.webSocketCreated", "Network.webSocketFrameReceived", "Network.webSocketClosed":
		event := decode[networkEvent](params)
		r.track(func() { r.traffic.observe(method, event, event.FrameID == r.mainFrame().id, r.plan.needsPixels()) })
	case "Fetch.requestPaused":
		r.intercept(session, decode[pausedRequest](params))
	case "Page.frameDetached", "Page.frameNavigated":
		event := decode[frameEvent](params)
		r.track(func() { r.onFrame(session, method, event) })
	case "Page.javascriptDialogOpening":
		// Dismissing "leave this page?" would cancel the navigation.
		session.Send(proto.PageHandleJavaScriptDialog{Accept: decode[frameEvent](params).Type == "beforeunload"})
	case "Page.windowOpen":
		if !r.tab.window {
			r.abort(errNeedsWindow)
		}
	case "Target.attachedToTarget":
		event := decode[targetEvent](params)
		r.adopt(r.tab.browser.conn.Session(event.SessionID), event)
	case "Target.detachedFromTarget":
		r.tab.browser.conn.Session(decode[targetEvent](params).SessionID).Forget()
	case "Inspector.targetCrashed", "Inspector.detached":
		if session == r.tab.session {
			r.abort(ErrCrashed)
		}
	}
}

func (r *render) onFrame(session devtools.Session, method string, event frameEvent) {
	switch {
	case method == "Page.frameDetached" && event.Reason != "swap":
		delete(r.frames, event.FrameID)
		r.traffic.drop(func(q *request) bool { return q.frame == event.FrameID })
	case method != "Page.frameNavigated":
	case event.Frame.ID == r.mainFrame().id:
		clear(r.frames)
		r.traffic.commit(event.Frame.LoaderID, event.Frame.URL, event.Frame.UnreachableURL)
	default:
		r.frames[event.Frame.ID] = session
	}
}
