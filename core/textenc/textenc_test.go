package textenc

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

var samples = map[string]string{
	"utf-8":        "Grüße aus Köln, 你好, привет",
	"windows-1252": "Le café de la gare était fermé, et nous sommes allés à l’hôtel pour déjeuner à 12 €.",
	"windows-1251": "Это обычная страница на русском языке, которая рассказывает о погоде и новостях города.",
	"koi8-r":       "Это обычная страница на русском языке, которая рассказывает о погоде и новостях города.",
	"shift_jis":    "これは日本語で書かれた普通のページです。今日の天気とニュースをお伝えします。",
	"euc-jp":       "これは日本語で書かれた普通のページです。今日の天気とニュースをお伝えします。",
	"iso-2022-jp":  "これは日本語で書かれた普通のページです。今日の天気とニュースをお伝えします。",
	"gbk":          "这是一个用中文写的普通网页，我们在这里介绍今天的天气和国内的新闻，以及人们的生活。",
	"big5":         "這是一個用中文寫的普通網頁，我們在這裡介紹今天的天氣和國內的新聞，以及人們的生活。",
	"euc-kr":       "이것은 한국어로 작성된 평범한 페이지입니다. 오늘의 날씨와 뉴스를 전해 드립니다.",
}

func encode(t *testing.T, label, text string) []byte {
	t.Helper()
	enc, _ := charset.Lookup(label)
	encoded, err := enc.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestTextSurvivesWhereverItsEncodingIsDeclared(t *testing.T) {
	padding := "<script>" + strings.Repeat("var x = 1;", 300) + "</script>"
	for label, text := range samples {
		for place, page := range map[string]struct{ contentType, head string }{
			"header":      {"text/html; charset=" + label, ""},
			"meta":        {"text/html", `<meta charset="` + label + `">`},
			"late meta":   {"text/html", padding + `<META http-equiv=Content-Type content="text/html; charset=` + label + `">`},
			"xml":         {"text/xml", `<?xml version="1.0" encoding="` + label + `"?>`},
			"nowhere":     {"text/html", padding},
			"wrong UTF-8": {"text/html; charset=utf-8", `<meta charset="utf-8">`},
		} {
			want := page.head + "<p>" + text + "</p>"
			if got := string(Decode(encode(t, label, want), page.contentType)); got != want {
				t.Errorf("%s declared in %s: got %q", label, place, strings.TrimPrefix(got, page.head))
			}
		}
	}
}

func TestByteOrderMarkWins(t *testing.T) {
	for _, label := range []string{"utf-8", "utf-16le", "utf-16be"} {
		body := encode(t, label, "\uFEFFGrüße")
		if got := string(Decode(body, "text/html; charset=koi8-r")); got != "Grüße" {
			t.Errorf("%s: got %q", label, got)
		}
	}
}

func TestAStrayByteDoesNotSpoilUTF8(t *testing.T) {
	text := strings.Repeat("Grüße aus Köln. ", 20)
	if got := string(Decode([]byte(text+"\xff"), "text/html; charset=utf-8")); got != text+"\uFFFD" {
		t.Errorf("got %q", got)
	}
}

func TestAnyBytesGiveValidUTF8(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		body := make([]byte, random.IntN(200))
		for i := range body {
			body[i] = byte(random.IntN(256))
		}
		if text := Decode(body, "text/html"); !utf8.Valid(text) {
			t.Fatalf("%x gave %x", body, text)
		}
	}
}
