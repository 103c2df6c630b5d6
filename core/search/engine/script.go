package engine

import (
	"strings"
	"unicode"
)

// scripts are in the order of their claim: Japanese has Han letters too.
var scripts = []struct {
	letters  *unicode.RangeTable
	language string
}{
	{unicode.Hiragana, "ja"}, {unicode.Katakana, "ja"}, {unicode.Hangul, "ko"}, {unicode.Han, "zh"}, {unicode.Cyrillic, "ru"},
	{unicode.Arabic, "ar"}, {unicode.Hebrew, "he"}, {unicode.Thai, "th"}, {unicode.Devanagari, "hi"},
}

// ScriptLanguage is the likeliest language for the letters of text, or "" if they do not tell.
func ScriptLanguage(text string) string {
	if strings.ContainsAny(text, "іїєґ") {
		return "uk"
	}
	for _, script := range scripts {
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(script.letters, r) }) {
			return script.language
		}
	}
	return ""
}
