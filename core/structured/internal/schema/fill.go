package schema

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"forage/core/structured/internal/view"
)

// costOfValue is what each value counts against the page's budget, beyond its text.
const costOfValue = 32

// Filled is a schema with a page's values in it.
type Filled struct {
	Data     any
	Warnings []string
	// Sources says where each value was found, by its path.
	Sources map[string]string
}

type filler struct {
	schema *Schema
	page   *view.Page
	err    error

	things              []*thing
	hasProduct          bool
	loose               *thing
	typeCounts          map[string]int
	converted           map[any]*thing
	earlyMeta, lateMeta *thing
	body                *region
	collections         []collection
	marks               map[string][]mark

	decimal         byte
	knowsDecimal    bool
	shown           any
	knowsShownPrice bool
	// open holds the shapes and things being filled, to stop where either repeats itself.
	open []any
	// hint explains why values may be missing.
	hint string
}

// result is one value, or an object or list of them, with where it came from.
type result struct {
	data  any
	found bool
	match match
	// note is the reason for a missing value, or a caveat about a found one.
	note  string
	shape *shape
	parts []result
}

// Fill takes the schema's values from a page.
func (s *Schema) Fill(page *view.Page) (Filled, error) {
	fl := &filler{schema: s, page: page, converted: map[any]*thing{}, marks: map[string][]mark{}, typeCounts: map[string]int{}}
	fl.body = &region{fl: fl, root: page.Root}
	fl.things, fl.loose = fl.readThings()
	fl.earlyMeta, fl.lateMeta = fl.readMeta()
	for _, t := range fl.things {
		fl.typeCounts[typeOf(t)]++
		fl.hasProduct = fl.hasProduct || (t.is("product", "productgroup") && likeness(fl.nameOf(t), page.Meta.Title) >= alike)
	}
	filled := fl.fill(place{isPage: true, root: page.Root}, s.root, s.root.shape)
	if s.named != nil {
		return s.named.report(fl, filled), fl.err
	}
	return report(filled, fl.hint), fl.err
}

// place is where the fields of one object are looked for.
type place struct {
	scope
	// root holds the lists of the place, if it is an element or the page.
	root *html.Node
	// isPage means that the scope is still to be chosen, by the fields that are asked for.
	isPage bool
}

func (fl *filler) fill(at place, f *field, s *shape) result {
	if s.kind == "null" || len(fl.open) > 2*maxNesting || !fl.page.Spend(costOfValue) {
		return result{shape: anyShape}
	}
	switch {
	case len(s.alternatives) > 0:
		return fl.firstFound(s, func(alternative *shape) result { return fl.fill(at, f, alternative) })
	case s.kind == "object":
		return fl.fillObject(at, f, s)
	case s.kind == "array":
		return fl.fillList(at, f, s)
	}
	return fl.fillScalar(at.scope, f, s)
}

// firstFound tries the alternatives of a union in order.
func (fl *filler) firstFound(union *shape, try func(*shape) result) result {
	missing := result{shape: anyShape}
	if len(fl.open) > 0 && fl.open[len(fl.open)-1] == union {
		return missing
	}
	defer fl.enter(union)()
	for i, alternative := range union.alternatives {
		r := try(alternative)
		if r.found {
			return r
		}
		if i == 0 {
			missing = r
		}
	}
	return missing
}

func (fl *filler) isOpen(shapeOrThing any) bool { return slices.Contains(fl.open, shapeOrThing) }

func (fl *filler) enter(shapeOrThing any) (leave func()) {
	fl.open = append(fl.open, shapeOrThing)
	return func() { fl.open = fl.open[:len(fl.open)-1] }
}

func (fl *filler) fillScalar(from source, f *field, s *shape) result {
	missing := result{shape: s}
	var doubted *html.Node
	for m := range from.matches(f) {
		// A box with several numbers may have the right one in an element of its own.
		if doubted != nil && !contains(doubted, m.values[0].node) {
			break
		}
		r, problem := fl.convertMatch(m, f, s)
		if r.found {
			return r
		}
		if problem == nil {
			continue
		}
		if missing.note == "" || (problem.isFinal && doubted == nil) {
			missing.note = problem.reason
		}
		if problem.isFinal && doubted == nil {
			if doubted = m.values[0].node; doubted == nil {
				break
			}
		}
	}
	return missing
}

func (fl *filler) convertMatch(m match, f *field, s *shape) (result, *misfit) {
	var distinct []any
	var firstProblem *misfit
	for _, v := range m.values[:min(len(m.values), maxFanOut)] {
		data, problem := fl.convert(v, f, s)
		firstProblem = cmp.Or(firstProblem, problem)
		if data != nil && !slices.ContainsFunc(distinct, func(other any) bool { return reflect.DeepEqual(data, other) }) {
			distinct = append(distinct, data)
		}
		if len(distinct) > 0 && !f.concept.has(isSeveral|isPart) && f.concept != price && f.concept != stock {
			break
		}
	}
	if len(distinct) == 0 {
		return result{}, firstProblem
	}
	r := result{data: distinct[0], found: true, match: m, shape: s}
	switch _, isText := r.data.(string); {
	case len(distinct) == 1:
	case f.concept == price:
		r.data = fl.shownPrice(distinct, f)
		r.note = fmt.Sprintf("the page's offers have %d different prices", len(distinct))
	case f.concept == stock && s.kind == "boolean":
		r.data = true // One of the variants can be had.
	case isText && len(s.enum) == 0 && f.concept != stock && !f.wantsLink:
		r.data = joinTexts(distinct, f)
	}
	if text, isText := r.data.(string); isText {
		fl.page.Spend(len(text))
	}
	return r, nil
}

func joinTexts(values []any, f *field) string {
	texts := make([]string, len(values))
	for i, text := range values {
		texts[i] = fmt.Sprint(text)
	}
	if f.concept.has(isProse) {
		return strings.Join(texts, "\n")
	}
	return strings.Join(texts, ", ")
}

// shownPrice picks, among the prices of a product's variants, the one that the page opens with.
func (fl *filler) shownPrice(prices []any, f *field) any {
	asNumber := newShape()
	asNumber.kind = "number"
	if !fl.knowsShownPrice {
		fl.knowsShownPrice = true
		fl.shown = fl.fillScalar(scope{fl.earlyMeta, fl.body}, f, asNumber).data
	}
	for _, one := range prices {
		if number, _ := fl.convert(value{text: fmt.Sprint(one), forMachines: true}, f, asNumber); number != nil && number == fl.shown {
			return one
		}
	}
	return prices[0]
}
