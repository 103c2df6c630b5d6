package tokens

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

var fragments = []string{
	"the", " quick", "Brown", "'s", "'LL", "'", " ", "  ", "\n", "\n\n", "\t", "123456", "3.14", "](https://a.example/x_y?z=1)",
	"Grüße", "привет", "你好世界", "。", "😀", "e\u0301", "---", "| ", "**", "\u00a0",
}

func TestFitAgreesWithTheTokenizer(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		var builder strings.Builder
		for range random.IntN(40) {
			builder.WriteString(fragments[random.IntN(len(fragments))])
		}
		text := builder.String()
		total, _ := tokenizer().Count(text)
		if got := Fit(text, total); got != len(text) {
			t.Fatalf("%q has %d tokens, but only %d bytes fit", text, total, got)
		}
		if total == 0 {
			continue
		}
		limit := random.IntN(total)
		prefix := text[:Fit(text, limit)]
		if used, _ := tokenizer().Count(prefix); used > limit || used < limit-4 || !utf8.ValidString(prefix) {
			t.Fatalf("%q cut to %d tokens gave %q, which has %d", text, limit, prefix, used)
		}
	}
}

func TestOneEndlessWordIsCut(t *testing.T) {
	text := strings.Repeat("ab", 5<<20)
	if used, _ := tokenizer().Count(text[:Fit(text, 100)]); used < 95 || used > 100 {
		t.Errorf("got %d tokens", used)
	}
}
