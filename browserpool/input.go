package browserpool

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// maxTypedBytes is the most that is typed key by key; a longer text is pasted.
const maxTypedBytes = 200

var namedKeys = map[string]input.Key{
	"enter": input.Enter, "return": input.Enter, "tab": input.Tab, "space": input.Space,
	"escape": input.Escape, "esc": input.Escape, "backspace": input.Backspace, "delete": input.Delete,
	"insert": input.Insert, "home": input.Home, "end": input.End, "pageup": input.PageUp, "pagedown": input.PageDown,
	"arrowup": input.ArrowUp, "arrowdown": input.ArrowDown, "arrowleft": input.ArrowLeft, "arrowright": input.ArrowRight,
	"up": input.ArrowUp, "down": input.ArrowDown, "left": input.ArrowLeft, "right": input.ArrowRight,
	"shift": input.ShiftLeft, "control": input.ControlLeft, "ctrl": input.ControlLeft, "alt": input.AltLeft, "meta": input.MetaLeft,
	"f1": input.F1, "f2": input.F2, "f3": input.F3, "f4": input.F4, "f5": input.F5, "f6": input.F6,
	"f7": input.F7, "f8": input.F8, "f9": input.F9, "f10": input.F10, "f11": input.F11, "f12": input.F12,
}

func onKeyboard(r rune) bool { return r >= ' ' && r <= '~' }

// parseChord returns the events for a key such as "Enter", "a" or "Control+Shift+ArrowLeft".
func parseChord(chord string) ([]proto.Request, error) {
	if r, size := utf8.DecodeRuneInString(chord); size == len(chord) && size > 1 {
		return typeRune(r), nil
	}
	names := strings.Split(chord, "+")
	if before, isPlus := strings.CutSuffix("+"+chord, "++"); isPlus {
		names = strings.Split(before, "+")[1:]
		names = append(names, "+")
	}
	var keys []input.Key
	for _, name := range names {
		key, known := namedKeys[strings.ToLower(name)]
		if len(name) == 1 && onKeyboard(rune(name[0])) {
			key, known = input.Key(name[0]), true
		}
		if !known {
			return nil, fmt.Errorf("there is no key %q; keys have names such as Enter, ArrowDown or Control+a", name)
		}
		keys = append(keys, key)
	}
	return keyEvents(keys...), nil
}

// keyEvents presses the keys in order and lets go in reverse.
func keyEvents(keys ...input.Key) []proto.Request {
	events, modifiers := make([]proto.Request, 2*len(keys)), 0
	for i, key := range keys {
		up := key.Encode(proto.InputDispatchKeyEventTypeKeyUp, modifiers)
		modifiers |= key.Modifier()
		down := key.Encode(proto.InputDispatchKeyEventTypeKeyDown, modifiers)
		if modifiers&^input.ModifierShift != 0 {
			down.Type, down.Text = proto.InputDispatchKeyEventTypeRawKeyDown, ""
		}
		// rod names these two by the character that they type.
		if key == input.Enter || key == input.Tab {
			down.Key, up.Key = down.Code, up.Code
		}
		events[i], events[len(events)-1-i] = down, up
	}
	return events
}

func typeRune(r rune) []proto.Request {
	switch {
	case r == '\n':
		return keyEvents(input.Enter)
	case onKeyboard(r):
		return keyEvents(input.Key(r))
	}
	return []proto.Request{proto.InputInsertText{Text: string(r)}}
}

func (r *render) write(ctx context.Context, a Action) error {
	if _, err := r.element(ctx, a, "focus"); err != nil {
		return err
	}
	if len(a.Text) > maxTypedBytes {
		return r.tab.session.Do(ctx, proto.InputInsertText{Text: a.Text})
	}
	for _, char := range a.Text {
		if err := r.tab.session.Do(ctx, typeRune(char)...); err != nil {
			return err
		}
	}
	return nil
}

func (r *render) click(ctx context.Context, a Action) error {
	operation := "click"
	if a.All {
		operation = "clickAll"
	}
	target, err := r.element(ctx, a, operation)
	if err != nil || target.Point == nil {
		return err
	}
	move := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: target.Point.X, Y: target.Point.Y}
	press := move
	press.Type, press.Button, press.ClickCount = proto.InputDispatchMouseEventTypeMousePressed, proto.InputMouseButtonLeft, 1
	release := press
	release.Type = proto.InputDispatchMouseEventTypeMouseReleased
	return r.tab.session.Do(ctx, move, press, release)
}
