package scalar

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func inLocale(locale string) Notation {
	return Notation{Decimal: func() byte { return DecimalMarkOf(locale) }}
}

func TestNumbers(t *testing.T) {
	for _, c := range []struct{ text, locale, want string }{
		{"1,234.50", "", "1234.5"}, {"1.234,50", "en", "1234.5"}, {"1\u202f234,5", "", "1234.5"}, {"1'234.50", "", "1234.5"},
		{"1,23,456", "", "123456"}, {"١٢٣٫٥", "", "123.5"}, {"１，９８０円", "", "1980"}, {"0,125", "", "0.125"}, {"$.99", "", "0.99"},
		{"1,299", "", "?"}, {"1,299", "en", "1299"}, {"1,299", "fr", "1.299"}, {"1.299", "de", "1299"}, {"1.299", "de-CH", "1.299"},
		{"$1,299", "", "1299"}, {"$1.299", "", "?"}, {"$1.299", "es-CL", "1299"}, {"$3.459", "en", "3.459"}, {"1.299 €", "en", "?"}, {"$1,299", "de", "?"},
		{"-5 °C", "", "-5"}, {"−$5", "", "-5"}, {"($5.00)", "", "-5"}, {"(5)", "", "5"}, {"A-5", "", "5"}, {"5-7", "", "5 7"},
		{"1.2k", "", "1200"}, {"$3.5 million", "", "3500000"}, {"1.5万", "", "15000"}, {"2700 K", "", "2700"}, {"5m", "", "5"}, {"8MB", "", "8"},
		{"1.2.3", "", "?"}, {"2024 100", "", "2024 100"}, {"12345678901234567890", "", "12345678901234567890"}, {"299.99000000000001", "", "299.99"},
	} {
		var got []string
		for _, n := range Numbers(c.text, inLocale(c.locale)) {
			got = append(got, cmp.Or(n.Value, "?"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q in %q: got %v, want %s", c.text, c.locale, got, c.want)
		}
	}
}

func TestNumbersAreReadAsEachLocaleWritesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for locale := range strings.FieldsSeq("en de fr de-CH pt-BR es-MX hi ru sv ja ar-EG fa bn tr") {
		printer := message.NewPrinter(language.MustParse(locale))
		for range 300 {
			decimals := random.IntN(4)
			want, _ := strconv.ParseFloat(strconv.FormatFloat(random.ExpFloat64()*math.Pow10(random.IntN(9)), 'f', decimals, 64), 64)
			written := printer.Sprintf("%."+strconv.Itoa(decimals)+"f", want)
			numbers := Numbers(written, inLocale(locale))
			if len(numbers) != 1 || numbers[0].Value != strconv.FormatFloat(want, 'f', -1, 64) {
				t.Fatalf("%s: %q gave %v, want %v", locale, written, numbers, want)
			}
			// Without the locale the answer is the same, or none.
			if blind := Numbers(written, Notation{})[0].Value; blind != "" && blind != numbers[0].Value {
				t.Fatalf("%q was guessed to be %s", written, blind)
			}
		}
	}
}

func TestCurrency(t *testing.T) {
	for text, want := range map[string]string{
		"€5": "EUR", "5,- €": "EUR", "$5": "$", "$5 CAD": "CAD", "US $5": "USD", "R$ 5": "BRL", "5 zł": "PLN", "From£5": "GBP", "TOP 5": "", "5 kg": "",
	} {
		if got := Numbers(text, Notation{})[0].Currency(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSeconds(t *testing.T) {
	for text, want := range map[string]float64{"PT1H30M": 5400, "P0Y0M1DT0H": 86400, "1 hr 5 mins": 3900, "1.5 hours": 5400, "P2M": 0, "10-15 min": 0, "soon": 0} {
		if got, ok := Seconds(text); got != want || ok != (want > 0) {
			t.Errorf("%q: got %v, %v", text, got, ok)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	f.Add("-$1,234.5k (1.000,00 €) .5 PT1H")
	f.Fuzz(func(t *testing.T, text string) {
		Seconds(text)
		for _, n := range Numbers(text, Notation{Decimal: func() byte { return DecimalMarkIn(text) }}) {
			if n.Currency(); n.Value != "" && !json.Valid([]byte(n.Value)) {
				t.Errorf("%q is no JSON number", n.Value)
			}
		}
	})
}
