package footnote

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/markdown/internal/tree"
)

const longestMarker = 16

// markerOf reads "[12]", "3", "†", "b" or "[note 2]". The marker is "" for any other text.
func markerOf(text string) (marker string, bracketed bool) {
	if len(text) > longestMarker {
		return "", false
	}
	marker, bracketed = strings.Trim(text, "[]().:, \u00a0"), strings.HasPrefix(text, "[")
	_, number, spaced := strings.Cut(strings.ReplaceAll(marker, "\u00a0", " "), " ")
	switch {
	case isNumberOrSign(marker), len(marker) == 1 && tree.IsLetter(marker[0]), marker != "" && strings.Trim(marker, "ivx") == "":
	case bracketed && (spaced && tree.IsNumber(number) || !spaced && isCitationKey(marker)):
	default:
		return "", false
	}
	return marker, bracketed
}

// markersIn expands a list such as "1, 3-5". It is empty if any part is no number or sign.
func markersIn(text string) (markers []string) {
	const longestRange = 12
	for part := range strings.SplitSeq(strings.ReplaceAll(text, "–", "-"), ",") {
		from, to, isRange := strings.Cut(strings.Trim(part, "[](). \u00a0"), "-")
		if !isNumberOrSign(from) {
			return nil
		}
		markers = append(markers, from)
		if !isRange {
			continue
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if last <= first || last-first > longestRange {
			return nil
		}
		for number := first + 1; number <= last; number++ {
			markers = append(markers, strconv.Itoa(number))
		}
	}
	return markers
}

// isCitationKey is true of keys such as Knu84 or n3.
func isCitationKey(key string) bool {
	return strings.ContainsAny(key, "0123456789") && !strings.ContainsAny(key, "[]().,–-")
}

func isNumberOrSign(marker string) bool {
	return tree.IsNumber(marker) && len(marker) <= 4 || marker != "" && strings.Trim(marker, "*†‡⁰¹²³⁴⁵⁶⁷⁸⁹") == ""
}

// isLink is false of an a that only triggers a script.
func isLink(n *html.Node) bool {
	href := dom.Attr(n, "href")
	return n.DataAtom == atom.A && href != "" && href != "#" && !strings.HasPrefix(href, "javascript:")
}

func isSup(n *html.Node) bool { return n != nil && n.DataAtom == atom.Sup }

func isRaised(link *html.Node) bool {
	return isSup(link.Parent) || link.Parent != nil && isSup(link.Parent.Parent) || tree.Near(link, 4, isSup) != nil
}

func isDeclaredReference(link *html.Node) bool {
	_, flagged := dom.LookupAttr(link, "data-footnote-ref")
	return flagged || dom.Attr(link, "role") == "doc-noteref" || dom.Attr(link, "rel") == "footnote" || dom.Attr(link, "epub:type") == "noteref" ||
		dom.Attr(link, "role") == "doc-biblioref" || dom.Attr(link, "data-type") == "noteref" ||
		tree.ContainsAny(dom.Attr(link, "class"), "footnote-ref", "footnote-anchor", "footnoteRef", "noteref")
}

func namesNote(name string) bool {
	return tree.ContainsAny(strings.ToLower(name), "fn", "ftn", "note", "edn", "foot", "cite", "ref", "bib")
}

// standsAsReference rules out exponents, units, and the numbers that open verses or notes.
func standsAsReference(sup *html.Node) bool {
	previous := sup.PrevSibling
	if previous == nil || tree.Previous(sup) == nil || tree.Previous(sup).DataAtom == atom.Br {
		return false
	}
	if next := sup.NextSibling; next != nil && next.Type == html.TextNode {
		if after, _ := utf8.DecodeRuneInString(next.Data); after < 0x2E80 && unicode.IsLetter(after) {
			return false
		}
	}
	if previous.Type != html.TextNode {
		text, short := tree.ShortText(previous, 2)
		return !short || text == ""
	}
	before := strings.TrimRightFunc(previous.Data, unicode.IsLetter)
	switch word := previous.Data[len(before):]; word {
	case "":
		return before == "" || !tree.IsNumber(before[len(before)-1:])
	case "cm", "km", "mm", "ft", "in", "mc", "yd", "mi":
		return false
	default:
		return len(word) > 1
	}
}

// IsBacklink reports whether n only leads from a note back to the text. note may be nil.
func IsBacklink(n *html.Node, note *Note) bool {
	if dom.Attr(n, "role") == "doc-backlink" || tree.ContainsAny(dom.Attr(n, "class"), "backref", "backlink", "footnote-back", "reversefootnote", "footnote-return", "ltx_note_type") {
		return true
	}
	if n.DataAtom != atom.A {
		return false
	}
	_, fragment, ok := strings.Cut(dom.Attr(n, "href"), "#")
	text, short := tree.ShortText(n, 2*longestMarker)
	if !ok || !short {
		return false
	}
	return note != nil && (slices.Contains(note.referrers, fragment) || strings.HasPrefix(fragment, "fnref")) ||
		text != "" && strings.Trim(text, "↩↵↑⤴^⏎←[]() \ufe0e\ufe0f") == ""
}

func linksBack(note *Note, link *html.Node) bool {
	ids := idsOf(link)
	return tree.Near(note.First, 64, func(n *html.Node) bool {
		fragment, ok := strings.CutPrefix(dom.Attr(n, "href"), "#")
		return ok && fragment != "" && slices.Contains(ids[:], fragment)
	}) != nil
}

// findLead finds the marker where the note repeats it, with the brackets and stops around it.
func (note *Note) findLead(marker string) {
	const punctuation = "[]().:^↑ \t\r\n\u00a0"
	var texts []*html.Node
	for n := range note.Nodes {
		tree.Near(n, 32, func(n *html.Node) bool {
			if tree.HasText(n) {
				texts = append(texts, n)
			}
			return len(texts) > 6
		})
		if len(texts) > 6 {
			break
		}
	}
	note.lead = map[*html.Node]string{}
	seen := false
	for i, text := range texts {
		bare := strings.Trim(text.Data, punctuation)
		if bare == "" && seen && !strings.ContainsAny(text.Data, "[(") || bare == marker && marker != "" && (!seen || note.Inline) {
			for _, lead := range texts[:i+1] {
				note.lead[lead] = ""
			}
			seen = true
			continue
		}
		if bare == "" && !seen {
			continue
		}
		if rest, ok := cutMarker(text.Data, marker, seen); ok {
			note.lead[text] = rest
		}
		return
	}
}

// cutMarker removes "1. " or "[1] " from text, or only the stop if the number has been seen.
func cutMarker(text, marker string, seen bool) (string, bool) {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	if !seen {
		var ok bool
		if text, ok = strings.CutPrefix(strings.TrimLeft(text, "[("), marker); !ok || marker == "" {
			return "", false
		}
	}
	rest := strings.TrimLeft(text, "]).:")
	next, _ := utf8.DecodeRuneInString(rest)
	return rest, len(rest) < len(text) && unicode.IsSpace(next)
}
