package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// collection is a run of like things: table rows, cards, or things in structured data.
type collection struct {
	size   int
	member func(i int) place
	// names are the keys that the page calls the collection or its members by.
	names []string
	// weight is how likely a run of this form is to be what the page is about, up to 1.
	weight float64
	// isPart means that it answers only to its name, as the offers of a product do.
	isPart bool
	cards  *cardGroup
}

const sampleSize = 6

// bestCollection fills the object from each member of the collection that suits it best.
func (fl *filler) bestCollection(at place, f *field, object *shape, orSubject bool) []result {
	var best collection
	bestScore := 0.0
	for _, c := range fl.collectionsIn(at) {
		if score := fl.score(c, f, object); score > bestScore {
			best, bestScore = c, score
		}
	}
	if orSubject && at.isPage && (f == fl.schema.root || subjects[singular(f.stem)]) {
		if alone := fl.listOfOne(at, f, object, best); alone != nil {
			return alone
		}
	}
	if best.cards != nil {
		best = fl.withTwins(best, object)
	}
	var objects []result
	for i := 0; i < best.size && fl.page.Err() == nil; i++ {
		if r := fl.fillFields(best.member(i), object); r.found {
			objects = append(objects, r)
		}
	}
	return objects
}

// listOfOne is the list of a page about one thing, whose other lists are recommendations.
func (fl *filler) listOfOne(at place, f *field, object *shape, rival collection) []result {
	if rival.size > 0 {
		subject := fl.findSubject(object.fields)
		if subject == nil || !subject.is("product", "productgroup", "event", "recipe", "jobposting") || fl.typeCounts[typeOf(subject)] > 1 ||
			likeness(fl.nameOf(subject), fl.page.Meta.Title) < alike || isNamed(rival, f) || rival.size > mostRelated {
			return nil
		}
	}
	alone := []result{fl.fillFields(place{scope: fl.pageScope(object.fields), root: at.root}, object)}
	if coverage(alone) <= 0.5 {
		return nil
	}
	return alone
}

// mostRelated is the longest row of other products that a product's own page is likely to show.
const mostRelated = 24

func isNamed(c collection, f *field) bool {
	return slices.ContainsFunc(c.names, func(name string) bool {
		return !subjects[singular(name)] && (slices.Contains(f.keys, name) || slices.Contains(f.words, name) || singular(name) == singular(f.stem))
	})
}

func (fl *filler) sample(c collection, object *shape) []result {
	objects := make([]result, min(c.size, sampleSize))
	for i := range objects {
		objects[i] = fl.fillFields(c.member(i*c.size/len(objects)), object)
	}
	return objects
}

func (fl *filler) score(c collection, f *field, object *shape) float64 {
	named := isNamed(c, f)
	if !named && (c.isPart || f.concept.has(isPart)) {
		return 0
	}
	objects := fl.sample(c, object)
	const leastCoverage = 0.25
	covered := coverage(objects)
	isAskedFor := named || slices.ContainsFunc(c.names, func(name string) bool { return fl.schema.types[singular(name)] && name != "item" })
	if covered < leastCoverage || (!isAskedFor && isVague(objects, object)) {
		return 0
	}
	score := covered * covered * covered * variety(objects) * math.Log1p(float64(c.size)) * c.weight
	if named {
		score *= 4
	}
	return score
}

// isVague spots a run that has only what any run has. Any row of headings has names, which does not
// make it the list of a schema that asks for names and prices.
func isVague(objects []result, object *shape) bool {
	found := map[int]bool{}
	for _, r := range objects {
		for i, part := range r.parts {
			if part.found && isSpecific(object.fields[i]) {
				return false
			} else if part.found {
				found[i] = true
			}
		}
	}
	return slices.ContainsFunc(object.fields, isSpecific) && 2*len(found) <= len(object.fields)
}

// variety is the share of the objects that differ. Alike ones were read from a label or a button.
func variety(objects []result) float64 {
	distinct := map[string]bool{}
	for _, r := range objects {
		var all strings.Builder
		for _, part := range r.parts {
			if len(part.parts) == 0 {
				fmt.Fprintf(&all, "%.80v|", part.data)
			} else {
				fmt.Fprintf(&all, "%d|", len(part.parts))
			}
		}
		distinct[all.String()] = true
	}
	return math.Sqrt(float64(len(distinct)) / float64(len(objects)))
}
