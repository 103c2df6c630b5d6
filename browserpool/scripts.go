package browserpool

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"
	"github.com/go-rod/stealth"

	"forage/browserpool/devtools"
)

// Each script is one function expression.
var (
	//go:embed scripts/page.js
	pageScript string
	//go:embed scripts/worker.js
	workerScript string
	//go:embed scripts/storage.js
	storageScript string
	//go:embed scripts/probe.js
	probeScript string
	//go:embed scripts/capture.js
	captureScript string
	//go:embed scripts/element.js
	elementScript string
)

// ownWorld is where our scripts share the page's DOM but none of its variables or patches.
const ownWorld = "forage"

func randomName() string { return rand.Text() }

// invocation is the source that calls a script. The arguments are JSON, so they stay data.
func invocation(script string, args ...any) string {
	encoded, _ := json.Marshal(append([]any{}, args...))
	return fmt.Sprintf("(%s\n)(...%s)", strings.TrimRight(script, ";\n"), encoded)
}

// pageScripts run in every frame before the page's own.
func (r *render) pageScripts() []proto.Request {
	p, b := r.persona, r.tab.browser
	commands := []proto.Request{proto.PageAddScriptToEvaluateOnNewDocument{Source: invocation(pageScript, map[string]any{
		"token": r.token, "graphicsVendor": p.graphicsVendor, "graphicsName": p.graphicsName,
		"remote": b.remote(), "noPopups": b.remote() || !r.tab.window,
	}), RunImmediately: r.document() != nil}}
	if b.shell {
		commands = append(commands, proto.PageAddScriptToEvaluateOnNewDocument{Source: shellEvasions()})
	}
	for _, stored := range r.plan.Storage.Origins {
		if origin := originOf(stored.Origin); origin != "" && len(stored.LocalStorage) > 0 {
			source := invocation(storageScript, origin, stored.LocalStorage)
			commands = append(commands, proto.PageAddScriptToEvaluateOnNewDocument{Source: source, WorldName: ownWorld})
		}
	}
	return commands
}

func (r *render) workerScript() proto.Request {
	p := r.persona
	return proto.RuntimeEvaluate{Expression: invocation(workerScript, map[string]any{
		"userAgent": p.userAgent, "appVersion": strings.TrimPrefix(p.userAgent, "Mozilla/"), "platform": p.navigator,
		"language": p.languages[0], "languages": p.languages,
	}, p.hints)}
}

// shellEvasions are the parts of go-rod/stealth that give the headless shell what the full browser has.
// Its other parts would contradict the identity: they fix the languages, the GPU and the core count,
// in pages but not in workers.
var shellEvasions = sync.OnceValue(func() string {
	const opening = "(({_utilsFns:_utilsFns"
	body := strings.TrimSuffix(strings.TrimSpace(stealth.JS), "})();")
	var source strings.Builder
	for _, part := range strings.Split(body, opening)[1:] {
		_, main, _ := strings.Cut(part, "},_mainFunction:")
		for _, sign := range []string{"window.chrome.app", "window.chrome.csi", "window.chrome.loadTimes", "Notification", "navigator.plugins"} {
			if end := strings.LastIndex(part, "]})"); strings.Contains(main, sign) && end > 0 {
				source.WriteString("try{" + opening + part[:end] + "]})}catch{}\n")
				break
			}
		}
	}
	return source.String()
})

// frame is a document in the page, with the session that reaches its process.
type frame struct {
	session devtools.Session
	id      proto.PageFrameID
}

// remoteObject is a value in the page, or a handle to one.
type remoteObject struct {
	Type, Description   string
	UnserializableValue string
	ObjectID            proto.RuntimeRemoteObjectID
	Value               json.RawMessage
}

// evaluation is the answer to a command that runs JavaScript.
type evaluation struct {
	Result           remoteObject
	ExceptionDetails *struct {
		Text      string
		Exception remoteObject
	}
}

func evaluate(ctx context.Context, session devtools.Session, command proto.Request) (remoteObject, error) {
	var answer evaluation
	if err := session.Call(ctx, command, &answer); err != nil {
		return remoteObject{}, err
	}
	if details := answer.ExceptionDetails; details != nil {
		message, _, _ := strings.Cut(details.Exception.Description, "\n    at ")
		if message == "" {
			message = details.Text + " " + string(details.Exception.Value)
		}
		return remoteObject{}, errors.New(message)
	}
	return answer.Result, nil
}

// world returns our own world in the frame's present document, making it if need be.
func (f frame) world(ctx context.Context) (proto.RuntimeExecutionContextID, error) {
	var world proto.PageCreateIsolatedWorldResult
	err := f.session.Call(ctx, proto.PageCreateIsolatedWorld{FrameID: f.id, WorldName: ownWorld}, &world)
	return world.ExecutionContextID, err
}

// call runs one of our scripts in our own world and decodes what it returns.
func (f frame) call(ctx context.Context, script string, result any, args ...any) error {
	world, err := f.world(ctx)
	if err != nil {
		return err
	}
	value, err := evaluate(ctx, f.session, proto.RuntimeEvaluate{
		Expression: invocation(script, args...), ContextID: world, AwaitPromise: true, ReturnByValue: true,
	})
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(value.Value, result)
}
