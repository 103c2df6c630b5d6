package metadata

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestFindDate(t *testing.T) {
	const none, ambiguous = "none", ""
	for _, c := range []struct{ text, language, want string }{
		{"2024-03-05T10:20:30.123+0100", "", "2024-03-05T10:20:30+01:00"},
		{"Tue, 05 Mar 2024 10:20:30 GMT", "", "2024-03-05T10:20:30Z"},
		{"Posted on the 1st of MAY, 2020 at 12:05 a.m.", "", "2020-05-01T00:05:00"},
		{"5 May 2020, 10:00-12:00", "", "2020-05-05T10:00:00"},
		{"am 3. März 2021", "", "2021-03-03"}, {"4 de mayo de 2022", "", "2022-05-04"}, {"1er août 2019", "", "2019-08-01"},
		{"7 января 2020 г.", "", "2020-01-07"}, {"2020年5月1日", "", "2020-05-01"}, {"2020년 5월 1일", "", "2020-05-01"},
		{"ngày 1 tháng 5 năm 2020", "", "2020-05-01"}, {"2020. május 1.", "", "2020-05-01"}, {"20200501", "", "2020-05-01"}, {"1-May-20", "", "2020-05-01"},
		{"01/02/2024", "", ambiguous}, {"01/02/2024", "en", ambiguous}, {"01/02/2024", "en-CA", ambiguous}, {"01.02.2024", "en-US", ambiguous},
		{"01/02/2024", "en-US", "2024-01-02"}, {"01/02/2024", "en-GB", "2024-02-01"}, {"01/02/2024", "fr", "2024-02-01"},
		{"01.02.24", "de", "2024-02-01"}, {"13/02/2024", "en-US", "2024-02-13"}, {"02/02/2024", "", "2024-02-02"},
		{"2023-02-29", "", none}, {"0001-01-01T00:00:00Z", "", none}, {"May 2020", "", none}, {"version 1.2.24", "", none}, {"10.11.12.13", "", none},
	} {
		date, found := FindDate(c.text, c.language)
		if !found {
			date.ISO = none
		}
		if date.ISO != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.text, c.language, date.ISO, c.want)
		}
	}
}

func TestEveryDayIsReadInEachLayoutAndNeverGuessed(t *testing.T) {
	layouts := map[string]string{
		time.DateOnly: "", "2006/1/2": "", "January 2, 2006": "", "Mon 02 Jan 2006": "", "Jan. 2 2006": "", "2006年1月2日": "ja",
		"1/2/2006": "en-US", "02/01/2006": "pt-BR", "2.1.2006": "de", "02-01-2006": "nl",
	}
	random := rand.New(rand.NewPCG(7, 8))
	for range 1000 {
		day := time.Unix(random.Int64N(2e9), 0).UTC()
		for layout, language := range layouts {
			text, want := "Note 7 | "+day.Format(layout)+" | 3 comments", day.Format(time.DateOnly)
			if date, _ := FindDate(text, language); date.ISO != want {
				t.Fatalf("%q: got %q", text, date.ISO)
			}
			if date, _ := FindDate(text, ""); date.ISO != want && date.ISO != "" {
				t.Fatalf("%q without a language was guessed to be %s", text, date.ISO)
			}
		}
	}
}

func FuzzFindDate(f *testing.F) {
	f.Add("on 1st May 2020 at 3:05 pm +01:00, 2020-01-02T03:04:05.6Z", "en-US")
	f.Fuzz(func(t *testing.T, text, language string) {
		date, _ := FindDate(text, language)
		if date.Start > date.End || date.End > len(text) {
			t.Fatalf("span %d to %d", date.Start, date.End)
		}
		if again, _ := FindDate(date.ISO, ""); again.ISO != date.ISO {
			t.Fatalf("%q reads back as %q", date.ISO, again.ISO)
		}
	})
}
