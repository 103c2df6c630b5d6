package browserpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

const (
	maxFrameDepth = 4
	// firstShadowHTMLVersion is a release known to serialise closed shadow roots for us.
	firstShadowHTMLVersion = 140
	// captureAttempts allows for a page that navigates while it is being captured.
	captureAttempts = 3
)

// captured is the answer of scripts/capture.js.
type captured struct {
	URL string
	// Parts is the HTML, split wherever the content of a frame belongs.
	Parts           []string
	TooLarge, Blank bool
}

// capture is one pass over a page and its frames.
type capture struct {
	*render
	html   strings.Builder
	frames int
}

// snapshot returns the page as it is displayed now.
func (r *render) snapshot(ctx context.Context) (*Result, error) {
	for attempt := 1; ; attempt++ {
		doc := r.document()
		if err := r.documentError(); err != nil {
			return nil, err
		}
		result := doc.result()
		if doc.empty {
			return result, nil
		}
		c := &capture{render: r}
		page, err := c.frame(ctx, r.mainFrame(), 0)
		if err == nil && doc == r.document() {
			result.URL, result.HTML, result.blank = page.URL, c.html.String(), page.Blank
			return result, nil
		}
		if errors.Is(err, ErrTooLarge) || errors.Is(err, devtools.ErrGone) || ctx.Err() != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		if attempt == captureAttempts {
			return nil, errors.Join(ErrUnresponsive, err)
		}
		if err := r.settle(ctx, requestPatience); err != nil {
			return nil, err
		}
	}
}

func (c *capture) frame(ctx context.Context, f frame, depth int) (page captured, err error) {
	room := c.plan.MaxBytes - c.html.Len()
	read := func() error { return f.call(ctx, captureScript, &page, depth > 0, room) }
	if err := read(); err != nil {
		return page, err
	}
	if !page.TooLarge && len(page.Parts) > 0 {
		found, err := c.revealClosedRoots(ctx, f)
		if found {
			err = read()
		}
		if err != nil {
			return page, err
		}
	}
	for i, part := range page.Parts {
		c.html.WriteString(part)
		if i == len(page.Parts)-1 {
			break
		}
		if err := c.subframe(ctx, f, i, depth+1); errors.Is(err, ErrTooLarge) || ctx.Err() != nil {
			return page, cmp.Or(context.Cause(ctx), err)
		} else if err != nil {
			c.warn("the content of a frame could not be captured")
		}
	}
	if page.TooLarge || c.html.Len() > c.plan.MaxBytes {
		return page, fmt.Errorf("%w: over %d bytes", ErrTooLarge, c.plan.MaxBytes)
	}
	return page, nil
}

var errTooManyFrames = errors.New("too many frames")

// subframe captures the frame that scripts/capture.js listed at index.
func (c *capture) subframe(ctx context.Context, parent frame, index, depth int) error {
	if c.frames++; c.frames > maxFrames || depth > maxFrameDepth {
		return errTooManyFrames
	}
	world, err := parent.world(ctx)
	if err != nil {
		return err
	}
	element, err := evaluate(ctx, parent.session, proto.RuntimeEvaluate{Expression: fmt.Sprintf("forageFrames[%d]", index), ContextID: world})
	if err != nil {
		return err
	}
	var described struct {
		Node struct{ FrameID proto.PageFrameID }
	}
	if err := parent.session.Call(ctx, proto.DOMDescribeNode{ObjectID: element.ObjectID}, &described); err != nil {
		return err
	}
	child := frame{parent.session, described.Node.FrameID}
	c.mu.Lock()
	if session, ok := c.render.frames[child.id]; ok {
		child.session = session
	}
	c.mu.Unlock()
	// A frame in another process may be stuck while the page is not.
	answer, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	if _, err := child.world(answer); err != nil {
		return err
	}
	_, err = c.frame(ctx, child, depth)
	return err
}

// outerHTML adds a field that is newer than rod.
type outerHTML struct {
	proto.DOMGetOuterHTML
	IncludeShadowDOM bool `json:"includeShadowDOM"`
}

type domNode struct {
	BackendNodeID         proto.DOMBackendNodeID
	ShadowRootType        string
	Children, ShadowRoots []domNode
}

// revealClosedRoots hands the frame's closed shadow roots, which no script can find, to our own world.
func (c *capture) revealClosedRoots(ctx context.Context, f frame) (found bool, err error) {
	world, err := f.world(ctx)
	if err != nil {
		return false, err
	}
	doc, err := evaluate(ctx, f.session, proto.RuntimeEvaluate{Expression: "document", ContextID: world})
	if err != nil {
		return false, err
	}
	// The tree costs many times what its HTML does, and few pages have a closed root.
	if c.tab.browser.version.Major >= firstShadowHTMLVersion {
		var source proto.DOMGetOuterHTMLResult
		err := f.session.Call(ctx, outerHTML{proto.DOMGetOuterHTML{ObjectID: doc.ObjectID}, true}, &source)
		if err != nil || !strings.Contains(source.OuterHTML, `shadowrootmode="closed"`) {
			return false, err
		}
	}
	var tree struct{ Node domNode }
	if f.session.Call(ctx, proto.DOMDescribeNode{ObjectID: doc.ObjectID, Depth: new(-1), Pierce: true}, &tree) != nil {
		c.warn("the page is nested too deeply to look for closed shadow roots")
		return false, ctx.Err()
	}
	var handles []*devtools.Reply
	for _, id := range closedRoots(tree.Node, nil) {
		handles = append(handles, f.session.Send(proto.DOMResolveNode{BackendNodeID: id, ExecutionContextID: world}))
	}
	for _, handle := range handles {
		var root struct{ Object remoteObject }
		if handle.Wait(ctx, &root) == nil {
			const remember = "function () { (globalThis.forageRoots ??= new WeakMap()).set(this.host, this) }"
			f.session.Send(proto.RuntimeCallFunctionOn{ObjectID: root.Object.ObjectID, FunctionDeclaration: remember})
			found = true
		}
	}
	return found, nil
}

func closedRoots(node domNode, ids []proto.DOMBackendNodeID) []proto.DOMBackendNodeID {
	if node.ShadowRootType == "closed" {
		ids = append(ids, node.BackendNodeID)
	}
	for _, child := range slices.Concat(node.ShadowRoots, node.Children) {
		ids = closedRoots(child, ids)
	}
	return ids
}
