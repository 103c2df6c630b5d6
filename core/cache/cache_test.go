package cache

import (
	"cmp"
	"errors"
	"log/slog"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"forage/core/cache/shelf"
	"forage/core/fault"
	"forage/core/metadata"
	"forage/core/page"
	"forage/core/store"
)

func openWith(t testing.TB, config Config) *Cache {
	t.Helper()
	config.Log, config.Budget = slog.New(slog.DiscardHandler), cmp.Or(config.Budget, 64<<20)
	if config.Dir == "" {
		config.Dir = t.TempDir()
	}
	c, err := Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func open(t *testing.T, dir string) *Cache {
	t.Helper()
	return openWith(t, Config{Dir: dir})
}

func newEntry(url, content string) *Entry {
	return &Entry{Key: Key{URL: url}, Shared: true, FetchedAt: time.Now(), Rendering: &page.Rendering{Content: content, Meta: &metadata.Metadata{}}}
}

func put(t testing.TB, c *Cache, entry *Entry, body []byte) {
	t.Helper()
	if err := c.Put(t.Context(), entry, body); err != nil {
		t.Fatal(err)
	}
}

func content(t *testing.T, c *Cache, key Key, origin Origin) string {
	t.Helper()
	entry, err := c.Get(key, origin)
	if err != nil {
		t.Fatal(err)
	}
	if entry == nil {
		return ""
	}
	return entry.Rendering.Content
}

func TestAnotherKeyGetsOnlyWhatTheSiteLetsBeShared(t *testing.T) {
	c := open(t, t.TempDir())
	public, private := newEntry("public", "for all"), newEntry("private", "for one")
	public.Owner, private.Owner, private.Shared = "ann", "ann", false
	put(t, c, public, nil)
	put(t, c, private, nil)
	for key, want := range map[Key]string{
		{URL: "public", Owner: "bob"}: "for all", {URL: "private", Owner: "bob"}: "", {URL: "private", Owner: "ann"}: "for one",
		{URL: "public", Owner: "ann", Variant: "mobile"}: "",
	} {
		if got := content(t, c, key, Any); got != want {
			t.Errorf("%+v got %q", key, got)
		}
	}
}

func TestAShellAnswersOnlyThoseWhoRefuseTheBrowser(t *testing.T) {
	c := open(t, t.TempDir())
	rendered, shell := newEntry("app", "rendered"), newEntry("app", "shell")
	rendered.Rendered, shell.Shell = true, true
	put(t, c, rendered, nil)
	put(t, c, shell, nil)
	for origin, want := range map[Origin]string{Any: "rendered", Rendered: "rendered", Unrendered: "shell"} {
		if got := content(t, c, shell.Key, origin); got != want {
			t.Errorf("origin %d got %q", origin, got)
		}
	}
}

func TestAWriteByAnotherProcessIsSeen(t *testing.T) {
	dir := t.TempDir()
	server, command := open(t, dir), open(t, dir)
	for _, version := range []string{"one", "two", "three"} {
		put(t, command, newEntry("page", version), []byte(version))
		time.Sleep(2 * watchInterval)
		entry, _ := server.Get(Key{URL: "page"}, Any)
		if body, err := server.Body(entry); err != nil || entry.Rendering.Content != version || string(body) != version {
			t.Errorf("got %q and %q, %v; want %s", entry.Rendering.Content, body, err, version)
		}
	}
}

func TestMigrationsKeepDataAndANewerFileIsRefused(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	put(t, c, newEntry("a", "kept"), nil)
	c.Close()
	future, err := store.Open(t.Context(), filepath.Join(dir, "cache.db"), append(slices.Clone(shelf.Migrations), `ALTER TABLE pages ADD COLUMN extra TEXT`))
	if err != nil {
		t.Fatal(err)
	}
	defer future.Close()
	var url string
	if err := future.Reader.QueryRow(`SELECT url FROM pages WHERE extra IS NULL`).Scan(&url); err != nil || url != "a" {
		t.Errorf("got %q, %v", url, err)
	}
	if _, err := Open(t.Context(), Config{Dir: dir, Budget: 1 << 20, Log: slog.Default()}); err == nil || !strings.Contains(err.Error(), "newer forage") {
		t.Errorf("got %v", err)
	}
}

func TestFilesAndValuesStayApart(t *testing.T) {
	c := open(t, t.TempDir())
	id, err := c.PutFile(t.Context(), "", "image/png", []byte("a\npicture"))
	if err = errors.Join(err, c.PutValue(t.Context(), "ann", "key", []byte("value"), time.Hour)); err != nil {
		t.Fatal(err)
	}
	if contentType, data, err := c.File(t.Context(), id); err != nil || contentType != "image/png" || string(data) != "a\npicture" {
		t.Errorf("got %s %q, %v", contentType, data, err)
	}
	if _, _, err := c.File(t.Context(), valueKey("ann", "key")); !fault.Is(err, fault.NotFound) {
		t.Errorf("got %v", err)
	}
	for asked, want := range map[[2]string]string{{"ann", "key"}: "value", {"bob", "key"}: "", {"an", "nkey"}: ""} {
		if got, err := c.Value(t.Context(), asked[0], asked[1]); string(got) != want || err != nil {
			t.Errorf("%v got %q, %v", asked, got, err)
		}
	}
}

func TestARenderingComesBackWhole(t *testing.T) {
	rendering := &page.Rendering{Kind: page.HTML, Content: "a <b> \"c\"", Links: []string{"x"}, Words: 3, Meta: &metadata.Metadata{Title: "T"}}
	packed, err := packRendering(rendering)
	if got, damage := unpackRendering(packed); err != nil || damage != nil || !reflect.DeepEqual(got, rendering) {
		t.Errorf("got %+v, %v, %v", got, err, damage)
	}
	if _, _, rest, _ := unpackText(packed); strings.Contains(string(rest), "<b>") {
		t.Errorf("the content is stored twice: %s", rest)
	}
	if _, err := unpackRendering(compress([]byte("\xff\xff\xff\xffshort"))); err == nil {
		t.Error("damage went unnoticed")
	}
}
