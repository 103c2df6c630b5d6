package label_test

import (
	"slices"
	"testing"

	"forage/core/dom"
	"forage/core/extract/outline"
	"forage/train/label"
)

func harbourPage(t *testing.T) *outline.Page {
	t.Helper()
	root, err := dom.Parse([]byte(`<ul><li>Trade</li></ul><div><p>The port was dredged in 1911.</p><h2>Trade</h2>
<p>Wool and timber went out.</p></div><div>Sign up for our letter.</div>`))
	if err != nil {
		t.Fatal(err)
	}
	var page outline.Page
	page.Read(root, nil, "")
	return &page
}

func TestByTextLabelsAHeadingAndNotItsCopy(t *testing.T) {
	labels, trust := label.ByText(harbourPage(t), "The port was dredged in 1911.\n\nTrade\n\nWool and timber went out.")
	if want := []float32{0, 1, 1, 1, 0}; !slices.Equal(labels, want) || slices.Min(trust) != 1 {
		t.Errorf("got %v with trust %v, want %v", labels, trust, want)
	}
}

func TestByTextDistrustsATextThatIsNotOnThePage(t *testing.T) {
	if _, trust := label.ByText(harbourPage(t), "Scripts would have drawn this."); slices.Max(trust) != 0 {
		t.Errorf("trust is %v", trust)
	}
}

func TestByPhrasesFillsInBetweenWantedPhrases(t *testing.T) {
	labels, trust := label.ByPhrases(harbourPage(t), []string{"was  dredged", "timber went"}, []string{"Sign up"})
	if want := []float32{0, 1, 1, 1, 0}; !slices.Equal(labels, want) {
		t.Errorf("got %v, want %v", labels, want)
	}
	if want := []float32{0.7, label.Quoted, 1, label.Quoted, label.Quoted}; !slices.Equal(trust, want) {
		t.Errorf("trust is %v, want %v", trust, want)
	}
}
