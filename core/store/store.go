// Package store opens the SQLite files of the data folder, which several processes may share.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const busyTimeout = 10 * time.Second

// DB is one file: a single connection that writes, beside a pool that reads.
type DB struct {
	Writer, Reader *sql.DB
}

// Open opens or creates the file at path and brings its schema up to date. The schema version is the
// number of migrations applied, so a migration that has been released is never changed.
func Open(ctx context.Context, path string, migrations []string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	// The page size must be set before the journal mode makes the file. A commit writes every page that it touched
	// whole, so 8 KB weighs large rows against small ones.
	writer, err := sql.Open("sqlite", dataSource(path, "_txlock=immediate&_pragma=page_size(8192)&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(1)"))
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	reader, err := sql.Open("sqlite", dataSource(path, "_pragma=query_only(1)"))
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(2 + runtime.GOMAXPROCS(0))
	reader.SetMaxIdleConns(2 + runtime.GOMAXPROCS(0))
	db := &DB{Writer: writer, Reader: reader}
	if err = db.useWAL(ctx); err == nil {
		err = db.migrate(ctx, migrations)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// createPrivate makes the file readable by its owner alone; SQLite gives its side files the same mode.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Closing a file that exists would drop the locks that this process holds on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func dataSource(path, options string) string {
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return fmt.Sprintf("%s?_pragma=busy_timeout(%d)&%s", file.String(), busyTimeout.Milliseconds(), options)
}

// useWAL retries, because SQLite does not wait for the lock when two processes create a file at once.
func (db *DB) useWAL(ctx context.Context) error {
	for deadline := time.Now().Add(busyTimeout); ; time.Sleep(5 * time.Millisecond) {
		_, err := db.Writer.ExecContext(ctx, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864")
		failure, ok := errors.AsType[*sqlite.Error](err)
		if !ok || failure.Code()&0xff != codes.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

func (db *DB) migrate(ctx context.Context, migrations []string) error {
	var version int
	if err := db.Writer.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	return db.Write(ctx, func(tx *sql.Tx) error {
		// Another process may have migrated while this one waited for the lock.
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version > len(migrations) {
			return fmt.Errorf("a newer forage wrote this file (format %d; this one reads up to %d): upgrade, or choose another folder", version, len(migrations))
		}
		for i, migration := range migrations[version:] {
			if _, err := tx.Exec(migration); err != nil {
				return fmt.Errorf("migration %d: %w", version+i+1, err)
			}
		}
		_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

// Write runs change in a transaction. Once begun it is not cancelled, so finished work is not lost
// to a caller who leaves.
func (db *DB) Write(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := db.Writer.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails harmlessly after a commit, and when SQLite has rolled back itself
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// IsFull reports whether err says that the disk has no room.
func IsFull(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == codes.SQLITE_FULL
}

// Close closes the readers first, so that the writer can fold the log into the file.
func (db *DB) Close() error { return errors.Join(db.Reader.Close(), db.Writer.Close()) }
