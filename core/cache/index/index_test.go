package index

import (
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"forage/core/cache/query"
	"forage/core/cache/terms"
	"forage/e2e/harness"
)

func onEach(t *testing.T, test func(*testing.T, Index)) {
	t.Run("fts5", func(t *testing.T) {
		index := NewFTS(filepath.Join(t.TempDir(), "index.db"))
		defer index.Close()
		test(t, index)
	})
	t.Run("meilisearch", func(t *testing.T) {
		index := must(NewMeili(harness.Meilisearch(t).URL, harness.MeiliKey, slog.New(slog.DiscardHandler)))
		defer index.Close()
		test(t, index)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func apply(t *testing.T, index Index, source string, batch Batch) {
	t.Helper()
	if must(index.Mark(t.Context(), source)) == 0 {
		must(0, index.Prepare(t.Context(), source))
	}
	must(0, index.Apply(t.Context(), source, batch))
}

func TestBatchesRepeatHarmlesslyAndSourcesStayApart(t *testing.T) {
	onEach(t, func(t *testing.T, index Index) {
		var analyzer terms.Analyzer
		ctx, walrus := t.Context(), analyzer.Analyze("Walrus", "tusk")
		apply(t, index, "one", Batch{Add: []Document{{1, "", walrus}, {2, "", walrus}, {3, "ann", walrus}}, Mark: 3})
		for range 2 {
			apply(t, index, "one", Batch{Add: []Document{{MaxID - 1, "", walrus}}, Remove: []int64{1, 99}, Mark: 5})
		}
		total, each, err := index.Count(ctx, "one", "", [][]string{{"tusk"}, {"seal"}})
		if total != 2 || !slices.Equal(each, []int{2, 0}) || err != nil || must(index.Mark(ctx, "one")) != 5 {
			t.Errorf("counted %d and %v, %v", total, each, err)
		}
		if ids := must(index.IDs(ctx, "one")); !slices.Equal(slices.Sorted(slices.Values(ids)), []int64{2, 3, MaxID - 1}) {
			t.Errorf("it holds %v", ids)
		}
		if profiles := must(index.Profiles(ctx, "one", []int64{1, 2})); len(profiles) != 1 || !slices.Equal(profiles[2], walrus.Profile) {
			t.Errorf("the profiles are %v", profiles)
		}
		for range 2 {
			if ids := must(index.Match(ctx, "two", Probe{Expr: query.Terms("tusk"), Limit: 9})); ids != nil || must(index.Mark(ctx, "two")) != 0 {
				t.Errorf("another source finds %v", ids)
			}
			apply(t, index, "two", Batch{})
		}
	})
}

func TestAnyQueryMatchesWhatItsConditionHoldsOf(t *testing.T) {
	words := strings.Fields("ant bee cat cats dog the 7 42 x1 naïve zqall 東 京 книга c++")
	signs := append(strings.Fields(`AND OR OR NOT ( ) " " * - : NEAR \ '`), words...)
	onEach(t, func(t *testing.T, index Index) {
		random := rand.New(rand.NewPCG(3, 4))
		spell := func(parts []string, most int) (text string) {
			for range 1 + random.IntN(most) {
				text += parts[random.IntN(len(parts))] + " "
			}
			return text
		}
		var analyzer terms.Analyzer
		var documents []Document
		for id := int64(80); id > 0; id-- {
			documents = append(documents, Document{id, []string{"", "", "ann"}[id%3], analyzer.Analyze(spell(words, 2), spell(words, 12))})
		}
		apply(t, index, "source", Batch{Add: documents, Mark: 1})
		texts := []string{strings.Repeat("(ant OR bee NOT ", 40) + "cat", strings.Join(words, " AND "), strings.Repeat("dog NOT ant ", 150)}
		for range 250 {
			texts = append(texts, spell(signs, 9))
		}
		for _, text := range texts {
			condition := query.Parse(text).Strict
			if condition == nil {
				continue
			}
			probe := Probe{Expr: condition, Limit: 1 + random.IntN(60), Lowest: 3, Highest: 77, Keep: func(id int64) bool { return id%5 != 0 }}
			var want []int64
			for _, d := range documents {
				if d.Owner == "" && d.ID >= probe.Lowest && d.ID <= probe.Highest && probe.Keep(d.ID) && condition.Holds(&d.Document) {
					want = append(want, d.ID)
				}
			}
			if condition.HasLongPhrase() {
				probe.Limit = len(documents)
			}
			got, err := index.Match(t.Context(), "source", probe)
			if condition.HasLongPhrase() {
				got = slices.DeleteFunc(got, func(id int64) bool { return !slices.Contains(want, id) })
			}
			if want = want[:min(len(want), probe.Limit)]; err != nil || !slices.Equal(got, want) {
				t.Errorf("%.100s as %.100s: got %v, %v; want %v", text, ftsSyntax(condition), got, err, want)
			}
		}
	})
}
