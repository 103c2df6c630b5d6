package shelf

// Migrations is the history of cache.db. Append to it; never edit what has been released.
var Migrations = []string{`
CREATE TABLE pages (
	id         INTEGER PRIMARY KEY, -- the seq of the change that added it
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
CREATE TABLE contents (id INTEGER PRIMARY KEY, rendering BLOB NOT NULL, body BLOB NOT NULL) STRICT;

-- Apart from each other, since all the signs are read at once.
CREATE TABLE signs (id INTEGER PRIMARY KEY, signs BLOB NOT NULL) STRICT;
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vectors BLOB NOT NULL) STRICT;

CREATE TABLE blobs (key TEXT PRIMARY KEY, expires_at INTEGER NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX blobs_by_expiry ON blobs (expires_at);

-- The newest row is never removed, so seq has no gaps and never repeats.
CREATE TABLE changes (seq INTEGER PRIMARY KEY, page_id INTEGER NOT NULL, text INTEGER NOT NULL) STRICT;

CREATE TABLE state (name TEXT NOT NULL, bytes INTEGER NOT NULL, indexed INTEGER NOT NULL) STRICT;
INSERT INTO state VALUES (lower(hex(randomblob(8))), 0, 0);

-- Pages that were added or removed, until the index has caught up with them.
CREATE VIEW unindexed AS SELECT seq, page_id FROM changes WHERE text AND seq > (SELECT indexed FROM state);

CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN
	UPDATE state SET bytes = bytes + new.size;
	INSERT INTO changes (page_id, text) VALUES (new.id, 1);
END;
CREATE TRIGGER page_confirmed AFTER UPDATE OF fetched_at ON pages BEGIN
	INSERT INTO changes (page_id, text) VALUES (new.id, 0);
END;
CREATE TRIGGER page_removed AFTER DELETE ON pages BEGIN
	UPDATE state SET bytes = bytes - old.size;
	DELETE FROM contents WHERE id = old.id;
	DELETE FROM vectors WHERE id = old.id;
	INSERT INTO changes (page_id, text) VALUES (old.id, 1);
END;
CREATE TRIGGER vectors_added AFTER INSERT ON vectors BEGIN
	UPDATE state SET bytes = bytes + length(new.vectors) + (SELECT length(signs) FROM signs WHERE id = new.id);
	INSERT INTO changes (page_id, text) VALUES (new.id, 0);
END;
CREATE TRIGGER vectors_removed AFTER DELETE ON vectors BEGIN
	UPDATE state SET bytes = bytes - length(old.vectors) - (SELECT length(signs) FROM signs WHERE id = old.id);
	DELETE FROM signs WHERE id = old.id;
END;
CREATE TRIGGER blob_added AFTER INSERT ON blobs BEGIN
	UPDATE state SET bytes = bytes + length(new.data);
END;
CREATE TRIGGER blob_removed AFTER DELETE ON blobs BEGIN
	UPDATE state SET bytes = bytes - length(old.data);
END;
`}
