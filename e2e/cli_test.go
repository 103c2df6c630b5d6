package e2e

import (
	"strings"
	"testing"

	"forage/e2e/harness"
)

func TestTheCommandLine(t *testing.T) {
	dir, web := t.TempDir(), newSite(t)
	url, missing := web.page("/a", article), web.answer("/missing", 404, "text/html", "<p>Gone fishing")
	for _, c := range []struct {
		args           []string
		code           int
		stdout, stderr string
	}{
		{[]string{"fetch", url}, 0, "# A field guide to tide pools\n\n" + firstSentence, ""},
		{[]string{"fetch", url, "--only-main-content=false", "--exclude-tags", "h1, h2"}, 0, navigation, ""},
		{[]string{"fetch", url, "--max-chars", "9"}, 0, "# A field\n", "--offset 9"},
		{[]string{"fetch", url, "--headers", "X-Key: 1", "--json"}, 0, `"cached":false`, ""},
		{[]string{"fetch", url, "ftp://a.example"}, 1, firstSentence, "ftp://a.example: the scheme"},
		{[]string{"fetch", missing}, 1, "Gone fishing", "404"},
		{[]string{"fetch", url, "--allow-targets", "10.0.0.0/8"}, 2, "", "FORAGE_ALLOW_TARGETS"},
		{[]string{"fetch", url, "--format", "pdf", "--json"}, 2, `"error_reason":"invalid_input"`, "format"},
		{[]string{"fetch"}, 2, "", "url is required"},
		{[]string{"fetch", "--no-such-flag"}, 2, "", "no-such-flag"},
		{[]string{"extract", "--html", "-", "--css-selector", "h1"}, 0, "A field guide to tide pools\n", ""},
		{[]string{"extract", url, "--schema", `{"properties": {"author": {"type": "string"}}}`}, 0, `"author": "Zoë Marsh"`, ""},
		{[]string{"settings"}, 0, "FORAGE_API_TOKEN", ""},
	} {
		command := harness.Command(binary, dir, nil, c.args...)
		command.Stdin = strings.NewReader(article)
		stdout, stderr, code := finish(t, command)
		if code != c.code || !strings.Contains(stdout, c.stdout) || !strings.Contains(stderr, c.stderr) || (c.stderr == "" && stderr != "") {
			t.Errorf("%v: exit %d\nstdout: %.400s\nstderr: %s", c.args, code, stdout, stderr)
		}
	}
}
