package cache

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"forage/core/fault"
	"forage/core/metadata"
	"forage/core/page"
	"forage/core/store"
)

func open(t *testing.T, dir string, budget int64) *Cache {
	t.Helper()
	c, err := Open(t.Context(), dir, budget, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func newEntry(url, content string) *Entry {
	return &Entry{Key: Key{URL: url}, Shared: true, FetchedAt: time.Now(), Rendering: &page.Rendering{Content: content, Meta: &metadata.Metadata{}}}
}

func put(t *testing.T, c *Cache, entry *Entry, body []byte) {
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
	c := open(t, t.TempDir(), 1<<20)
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
	c := open(t, t.TempDir(), 1<<20)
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
	server, command := open(t, dir, 1<<20), open(t, dir, 1<<20)
	for _, version := range []string{"one", "two", "three"} {
		put(t, command, newEntry("page", version), []byte(version))
		time.Sleep(2 * watchInterval)
		entry, _ := server.Get(Key{URL: "page"}, Any)
		if body, err := server.Body(entry); err != nil || entry.Rendering.Content != version || string(body) != version {
			t.Errorf("got %q and %q, %v; want %s", entry.Rendering.Content, body, err, version)
		}
	}
}

func TestTheBudgetHoldsAndAPageInUseStays(t *testing.T) {
	const budget = 200 << 10
	c := open(t, t.TempDir(), budget)
	source := rand.NewChaCha8([32]byte{9})
	random := rand.New(source)
	put(t, c, newEntry("favourite", "kept"), nil)
	for i := range 100 {
		noise := make([]byte, random.IntN(30<<10))
		_, _ = source.Read(noise)
		put(t, c, newEntry(fmt.Sprint(random.IntN(60)), "filler"), noise)
		time.Sleep(time.Millisecond)
		var counted, sum int64
		if err := c.db.Reader.QueryRow(`SELECT bytes, (SELECT sum(size) FROM pages) FROM usage`).Scan(&counted, &sum); err != nil {
			t.Fatal(err)
		}
		if counted != sum || sum > budget || content(t, c, Key{URL: "favourite"}, Any) != "kept" {
			t.Fatalf("after %d pages: counted %d of %d bytes, or the favourite is gone", i, counted, sum)
		}
	}
}

func search(t *testing.T, c *Cache, query string) (urls []string) {
	t.Helper()
	index, err := c.index()
	if err == nil {
		err = c.CatchUp(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	rows, err := index.Reader.Query(`SELECT rowid FROM documents WHERE documents MATCH ?`, `"`+searchable(query)+`"`)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		id, url := 0, "an evicted page"
		_ = rows.Scan(&id)
		_ = c.db.Reader.QueryRow(`SELECT url FROM pages WHERE id = ?`, id).Scan(&url)
		urls = append(urls, url)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return urls
}

func TestTheIndexCatchesUpWithWhatAnEarlierProcessLeft(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir, 1<<20)
	put(t, first, newEntry("a", "Old walrus"), nil)
	put(t, first, newEntry("b", "今日は東京タワーへ行った"), nil)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	c := open(t, dir, 1<<20)
	if got := search(t, c, "walrus"); !slices.Equal(got, []string{"a"}) {
		t.Errorf("walrus is in %v", got)
	}
	put(t, c, newEntry("a", "A [café](https://example.com/walrus) opens"), nil)
	for query, want := range map[string][]string{"walrus": nil, "cafe opens": {"a"}, "東京": {"b"}, "京都": nil} {
		if got := search(t, c, query); !slices.Equal(got, want) {
			t.Errorf("%s is in %v, want %v", query, got, want)
		}
	}
}

func TestMigrationsKeepDataAndANewerFileIsRefused(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir, 1<<20)
	put(t, c, newEntry("a", "kept"), nil)
	c.Close()
	future, err := store.Open(t.Context(), filepath.Join(dir, "cache.db"), append(slices.Clone(pageMigrations), `ALTER TABLE pages ADD COLUMN extra TEXT`))
	if err != nil {
		t.Fatal(err)
	}
	defer future.Close()
	var url string
	if err := future.Reader.QueryRow(`SELECT url FROM pages WHERE extra IS NULL`).Scan(&url); err != nil || url != "a" {
		t.Errorf("got %q, %v", url, err)
	}
	if _, err := Open(t.Context(), dir, 1<<20, slog.Default()); err == nil || !strings.Contains(err.Error(), "newer forage") {
		t.Errorf("got %v", err)
	}
}

func TestFilesExpire(t *testing.T) {
	c := open(t, t.TempDir(), 1<<20)
	id, err := c.PutFile(t.Context(), "", "image/png", []byte("picture"))
	if err != nil {
		t.Fatal(err)
	}
	if _, data, err := c.File(t.Context(), id); err != nil || string(data) != "picture" {
		t.Errorf("got %q, %v", data, err)
	}
	if _, err := c.db.Writer.Exec(`UPDATE files SET expires_at = 1`); err != nil {
		t.Fatal(err)
	}
	if _, _, err := c.File(t.Context(), id); !fault.Is(err, fault.NotFound) {
		t.Errorf("got %v", err)
	}
}
