package cache

// pageMigrations is the history of cache.db. Append to it; never edit what has been released.
var pageMigrations = []string{`
CREATE TABLE pages (
	id         INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: a new copy of a page is a new row
	url        TEXT NOT NULL,
	variant    TEXT NOT NULL,    -- the device and locale asked for
	rendered   INTEGER NOT NULL, -- came from the browser
	owner      TEXT NOT NULL,    -- the API key that fetched it
	shared     INTEGER NOT NULL, -- other keys may get it by its URL
	shell      INTEGER NOT NULL, -- its content needs scripts that were not run
	fetched_at INTEGER NOT NULL, -- Unix milliseconds, as are all times
	used_at    INTEGER NOT NULL,
	size       INTEGER NOT NULL,
	facts      TEXT NOT NULL,    -- JSON
	UNIQUE (url, variant, rendered, owner)
) STRICT;
CREATE INDEX pages_by_use ON pages (used_at);

-- Apart from pages, so that noting a use does not rewrite them. Both are compressed.
CREATE TABLE contents (
	id        INTEGER PRIMARY KEY,
	rendering BLOB NOT NULL,
	body      BLOB NOT NULL
) STRICT;

-- Pages that were added or removed, until the index has caught up with them.
CREATE TABLE unindexed (
	seq     INTEGER PRIMARY KEY AUTOINCREMENT,
	page_id INTEGER NOT NULL
) STRICT;

CREATE TABLE files (
	id           TEXT PRIMARY KEY,
	owner        TEXT NOT NULL,
	content_type TEXT NOT NULL,
	expires_at   INTEGER NOT NULL,
	data         BLOB NOT NULL
) STRICT;
CREATE INDEX files_by_expiry ON files (expires_at);

CREATE TABLE usage (bytes INTEGER NOT NULL) STRICT;
INSERT INTO usage VALUES (0);

CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN
	UPDATE usage SET bytes = bytes + new.size;
	INSERT INTO unindexed (page_id) VALUES (new.id);
END;
CREATE TRIGGER page_removed AFTER DELETE ON pages BEGIN
	UPDATE usage SET bytes = bytes - old.size;
	DELETE FROM contents WHERE id = old.id;
	INSERT INTO unindexed (page_id) VALUES (old.id);
END;
CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
	UPDATE usage SET bytes = bytes + length(new.data);
END;
CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
	UPDATE usage SET bytes = bytes - length(old.data);
END;
`}

// indexMigrations is the history of index.db, a file of its own so that a scrape never waits for a
// batch of indexing. Its rowid is the id of the page.
var indexMigrations = []string{`
CREATE VIRTUAL TABLE documents USING fts5(
	title, body, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
`}
