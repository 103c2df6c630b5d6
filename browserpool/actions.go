package browserpool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

const (
	elementTimeout = 5 * time.Second
	// actionTimeout bounds a script or a handler that never ends.
	actionTimeout = 30 * time.Second
)

var directions = map[string][2]int{"": {0, 1}, "down": {0, 1}, "up": {0, -1}, "left": {-1, 0}, "right": {1, 0}}

func (a Action) check() error {
	switch a.Type {
	case ActionClick, ActionWaitFor:
		if a.Selector == "" {
			return errors.New("a selector is needed")
		}
	case ActionPress:
		_, err := parseChord(a.Key)
		return err
	case ActionScroll:
		if _, ok := directions[a.Direction]; !ok {
			return fmt.Errorf("the direction %q is not up, down, left or right", a.Direction)
		}
	case ActionScreenshot:
		return a.Screenshot.check()
	case ActionPDF:
		return a.PDF.check()
	case ActionScript:
		if a.Script == "" {
			return errors.New("a script is needed")
		}
	case ActionWrite, ActionWait, ActionScrape:
	default:
		return errors.New("there is no such action")
	}
	return nil
}

func (r *render) runActions(ctx context.Context) ([]ActionResult, error) {
	r.acted = true
	results := make([]ActionResult, len(r.plan.Actions))
	for i, action := range r.plan.Actions {
		result := &results[i]
		result.Index, result.Type = i, action.Type
		result.Err = r.perform(ctx, action, result)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(result.Err, devtools.ErrGone):
			return nil, result.Err
		case result.Err != nil && !action.Optional:
			return nil, &ActionError{i, action.Type, result.Err}
		}
		switch action.Type {
		case ActionScreenshot, ActionPDF, ActionScrape:
		default:
			if err := r.settle(ctx, actionSettleLimit); err != nil {
				return nil, err
			}
		}
	}
	if r.refusedDownload() != nil {
		r.warn("the page started a download, which was refused")
	}
	return results, nil
}

var errActionTimeout = errors.New("it did not finish in time")

func (r *render) perform(ctx context.Context, a Action, result *ActionResult) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, actionTimeout+a.Duration, errActionTimeout)
	defer cancel()
	switch a.Type {
	case ActionClick:
		return r.click(ctx, a)
	case ActionWrite:
		return r.write(ctx, a)
	case ActionPress:
		events, _ := parseChord(a.Key)
		return r.tab.session.Do(ctx, events...)
	case ActionWait:
		return r.pause(ctx, a.Duration)
	case ActionWaitFor:
		_, err = r.element(ctx, a, "find")
	case ActionScroll:
		_, err = r.element(ctx, a, "scroll")
	case ActionScreenshot:
		result.File, err = r.screenshot(ctx, a.Screenshot)
	case ActionPDF:
		result.File, err = r.print(ctx, a.PDF)
	case ActionScript:
		result.ValueType, result.Value, err = r.runScript(ctx, a.Script)
	case ActionScrape:
		var page *Result
		if page, err = r.snapshot(ctx); err == nil {
			result.URL, result.HTML = page.URL, page.HTML
		}
	}
	return err
}

// located is the answer of scripts/element.js.
type located struct {
	Done bool
	// Problem says why it is not done; a Final one is not worth another try.
	Problem string
	Final   bool
	// Point is where the mouse must click, if the script has not.
	Point *struct{ X, Y float64 }
}

// element applies an operation of scripts/element.js, as soon as the action's element is there.
func (r *render) element(ctx context.Context, a Action, operation string) (located, error) {
	until := r.within(cmp.Or(a.Duration, elementTimeout))
	for {
		// An error here is a document that is being replaced, which the next try outlives.
		answer := located{Problem: "the page kept navigating"}
		err := r.mainFrame().call(ctx, elementScript, &answer, operation, a.Selector, directions[a.Direction], a.Amount)
		switch {
		case answer.Done || errors.Is(err, devtools.ErrGone):
			return answer, err
		case answer.Final || time.Now().After(until):
			return answer, errors.New(strings.TrimSpace(answer.Problem + " " + a.Selector))
		}
		if err := sleep(ctx, 50*time.Millisecond); err != nil {
			return answer, err
		}
	}
}

// runScript runs the caller's script in the page's own world.
func (r *render) runScript(ctx context.Context, script string) (valueType string, value json.RawMessage, err error) {
	answer, err := evaluate(ctx, r.tab.session, proto.RuntimeEvaluate{
		Expression: r.runnable(ctx, script), AwaitPromise: true, ReturnByValue: true, UserGesture: true,
		Timeout: proto.RuntimeTimeDelta(actionTimeout.Milliseconds()),
	})
	switch {
	case err != nil && strings.Contains(err.Error(), "navigated or closed"):
		return "undefined", json.RawMessage("null"), nil
	case err != nil:
		return "", nil, err
	case len(answer.Value) > r.plan.MaxBytes:
		return "", nil, fmt.Errorf("the script returned over %d bytes", r.plan.MaxBytes)
	case answer.UnserializableValue != "":
		answer.Value, _ = json.Marshal(answer.UnserializableValue)
	case answer.Value == nil:
		answer.Value = json.RawMessage("null")
	}
	return answer.Type, answer.Value, nil
}

// runnable returns the first form of a script that compiles: an expression, statements whose last
// value counts, or a function body.
func (r *render) runnable(ctx context.Context, script string) string {
	for _, source := range []string{"(async () => (" + strings.TrimRight(script, "; \n") + "\n))()", "{" + script + "\n}"} {
		if _, err := evaluate(ctx, r.tab.session, proto.RuntimeEvaluate{Expression: "if (false) " + source}); err == nil {
			return source
		}
	}
	return "(async () => {" + script + "\n})()"
}
