package score

import (
	"slices"
	"testing"
)

func TestWordsSplitAsPythonDoes(t *testing.T) {
	got := Words("Grüße, snake_case: it's 3½ 日本語!")
	if want := []string{"grüße", "snake_case", "it", "s", "3½", "日本語"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWordF1CountsRepeats(t *testing.T) {
	for _, c := range []struct {
		extracted, truth string
		want             Result
	}{
		{"a A a b", "a c", Result{Precision: 0.25, Recall: 0.5, F1: 1.0 / 3}},
		{"", "a", Result{}},
		{"", "", Result{Precision: 1, Recall: 1, F1: 1}},
	} {
		if got := WordF1(c.extracted, c.truth); got != c.want {
			t.Errorf("WordF1(%q, %q) = %+v, want %+v", c.extracted, c.truth, got, c.want)
		}
	}
}

func TestPhrasesPoolPages(t *testing.T) {
	var phrases Phrases
	phrases.Add("one\ntwo menu", []string{"one two", "three"}, []string{"menu", "legal"})
	phrases.Add("four", []string{"four"}, nil)
	if want := (Phrases{Hits: 2, Misses: 1, FalseHits: 1}); phrases != want {
		t.Errorf("got %+v, want %+v", phrases, want)
	}
	if got := phrases.Result().F1; got != 2.0/3 {
		t.Errorf("F1 = %v, want 2/3", got)
	}
}
