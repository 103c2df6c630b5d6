package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"forage/core/metadata"
)

type field struct {
	name      string
	value     func(answer) string
	normalise func(string) string
}

func (f field) normal(a answer) string { return f.normalise(f.value(a)) }

var fields = [...]field{
	{"title", func(a answer) string { return a.Title }, func(s string) string { return strings.Join(wordsOf(s), " ") }},
	{"author", func(a answer) string { return a.Author }, normalNames},
	{"date", func(a answer) string { return a.Date }, normalDay},
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// normalNames makes "A and B", "A, B" and "A; B" equal.
func normalNames(names string) string {
	return strings.Join(slices.DeleteFunc(wordsOf(names), func(word string) bool { return word == "and" }), " ")
}

func normalDay(text string) string {
	if date, _ := metadata.FindDate(text, "en-US"); date.ISO != "" {
		return date.ISO[:len(time.DateOnly)]
	}
	return text
}

// tally counts the answers for one field.
type tally struct {
	pages, labelled, right, invented int
}

type scores [len(fields)]tally

func (s *scores) add(truth, got answer) {
	for i, f := range fields {
		want, have := f.normal(truth), f.normal(got)
		s[i].pages++
		switch {
		case want != "":
			s[i].labelled++
			if have == want {
				s[i].right++
			}
		case have != "":
			s[i].invented++
		}
	}
}

// strict is the accuracy on the pages whose truth has a value.
func (t tally) strict() float64 { return float64(t.right) / float64(t.labelled) }

// overall is the accuracy on all pages: where the truth has no value, only silence is right.
func (t tally) overall() float64 {
	return float64(t.right+t.pages-t.labelled-t.invented) / float64(t.pages)
}

func printScores(ours, theirs scores) {
	fmt.Println("| Field | Labelled pages | forage | Trafilatura | All pages: forage | Trafilatura |\n|---|---|---|---|---|---|")
	for i, f := range fields {
		fmt.Printf("| %s | %d | %.3f | %.3f | %.3f | %.3f |\n", f.name, ours[i].labelled,
			ours[i].strict(), theirs[i].strict(), ours[i].overall(), theirs[i].overall())
	}
}
