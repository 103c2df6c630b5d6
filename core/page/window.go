package page

import (
	"strings"
	"unicode/utf8"

	"forage/core/fault"
	"forage/core/tokens"
)

// TruncationMarker ends content that was cut at a boundary.
const TruncationMarker = "\n\n[... content truncated]"

// markerTokens is at least what the marker adds to any text.
const markerTokens = 7

// Caps choose the part of the content to return. Characters are Unicode code points; 0 is no cap.
type Caps struct {
	Offset int
	// HardChars cuts at exactly that length, and adds nothing.
	HardChars int
	// Chars and Tokens cut at a paragraph if they can, and add TruncationMarker within the cap.
	Chars, Tokens int
}

// Window is a part of the content. Without their markers, consecutive windows add up to the whole.
type Window struct {
	Text       string
	TotalChars int
	// Next is the offset to read on from, or 0 at the end.
	Next int

	caps Caps
}

// IsFirst reports whether the window begins the content.
func (w *Window) IsFirst() bool { return w.caps.Offset == 0 }

// Window cuts the content. It remembers its last answer, as a cached page is asked the same again.
func (r *Rendering) Window(caps Caps) (*Window, error) {
	if last := r.lastWindow.Load(); last != nil && last.caps == caps {
		return last, nil
	}
	window := &Window{TotalChars: utf8.RuneCountInString(r.Content), caps: caps}
	if caps.Offset > window.TotalChars {
		return nil, fault.New(fault.InvalidInput, "offset %d is past the end of the content, which has %d characters", caps.Offset, window.TotalChars).
			WithHint("Send the same options as for the first part. If the page has changed, start again from 0.")
	}
	rest := r.Content[charsLength(r.Content, caps.Offset):]
	kept, marker := cut(rest, caps)
	window.Text = kept + marker
	if len(kept) < len(rest) {
		window.Next = caps.Offset + utf8.RuneCountInString(kept)
	}
	r.lastWindow.Store(window)
	return window, nil
}

func cut(text string, caps Caps) (kept, marker string) {
	hard := len(text)
	if caps.HardChars > 0 {
		hard = charsLength(text, caps.HardChars)
	}
	soft := fit(text[:hard], caps.Chars, caps.Tokens)
	if soft == hard {
		return text[:hard], ""
	}
	chars, tokenCap := caps.Chars, caps.Tokens
	if caps.HardChars > 0 && (chars == 0 || caps.HardChars < chars) {
		chars = caps.HardChars
	}
	// A cap too small to hold the marker and some text gives only text, and always some.
	if (chars > 0 && chars < 2*len(TruncationMarker)) || (tokenCap > 0 && tokenCap < 2*markerTokens) {
		return text[:max(soft, charsLength(text, 1))], ""
	}
	end := fit(text[:soft], max(0, chars-len(TruncationMarker)), max(0, tokenCap-markerTokens))
	return text[:lastBoundary(text, end)], TruncationMarker
}

func fit(text string, chars, tokenCap int) int {
	if chars > 0 {
		text = text[:charsLength(text, chars)]
	}
	if tokenCap > 0 {
		return tokens.Fit(text, tokenCap)
	}
	return len(text)
}

// charsLength is the length in bytes of the first count characters of text.
func charsLength(text string, count int) int {
	if count >= len(text) {
		return len(text)
	}
	for i := range text {
		if count == 0 {
			return i
		}
		count--
	}
	return len(text)
}

// lastBoundary is the best place to cut at or before end that keeps at least half.
func lastBoundary(text string, end int) int {
	if block := lastBlockEnd(text[:min(len(text), end+2)]); block > end/2 && block <= end {
		return block
	}
	for _, boundary := range []struct {
		text string
		kept int
	}{{"\n", 0}, {". ", 1}, {"。", len("。")}, {" ", 0}} {
		if at := strings.LastIndex(text[:end], boundary.text); at > end/2 {
			return at + boundary.kept
		}
	}
	return end
}

// lastBlockEnd finds the last blank line that is neither inside a code fence nor right below a heading.
func lastBlockEnd(text string) int {
	last, offset, inFence, previous := 0, 0, false, ""
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimLeft(line, " >"), "```") {
			inFence = !inFence
		}
		if line == "\n" && offset > 0 && !inFence && !strings.HasPrefix(previous, "#") {
			last = offset - 1
		}
		offset, previous = offset+len(line), line
	}
	return last
}
