package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// OpenSQL opens a database that has the Migrations: one connection that writes, and a pool that reads.
type OpenSQL func() (writer, reader *sql.DB, err error)

// InMemory opens a database that ends with the process.
func InMemory() (writer, reader *sql.DB, err error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, nil, err
	}
	db.SetMaxOpenConns(1)
	_, err = db.Exec(strings.Join(Migrations, "\n"))
	return db, db, err
}

// database is opened on first use, and again after a failure.
type database struct {
	open    OpenSQL
	opening sync.Mutex
	opened  atomic.Pointer[pools]

	writing    sync.Mutex
	statements map[string]*sql.Stmt
}

type pools struct{ writer, reader *sql.DB }

func (d *database) pools() (*pools, error) {
	if p := d.opened.Load(); p != nil {
		return p, nil
	}
	d.opening.Lock()
	defer d.opening.Unlock()
	if d.opened.Load() == nil {
		writer, reader, err := d.open()
		if err != nil {
			return nil, sqliteError(err)
		}
		// What is deleted may be a caller's secret.
		if _, err := writer.Exec("PRAGMA secure_delete = ON"); err != nil {
			return nil, errors.Join(sqliteError(err), reader.Close(), writer.Close())
		}
		d.opened.Store(&pools{writer, reader})
	}
	return d.opened.Load(), nil
}

// Close closes the database, if it was opened.
func (d *database) Close() error {
	if p := d.opened.Load(); p != nil {
		return errors.Join(p.reader.Close(), p.writer.Close())
	}
	return nil
}

func sqliteError(err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch code := failure.Code(); {
	case code == codes.SQLITE_FULL, code == codes.SQLITE_IOERR_WRITE, code == codes.SQLITE_IOERR_SHMSIZE:
		return fmt.Errorf("%w: %w", ErrFull, err)
	case code&0xff == codes.SQLITE_BUSY, code&0xff == codes.SQLITE_IOERR, code&0xff == codes.SQLITE_CANTOPEN:
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

// read calls each for every row of a query.
func (d *database) read(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	p, err := d.pools()
	if err != nil {
		return err
	}
	// An interrupted connection is thrown away, and with it a database in memory.
	rows, err := p.reader.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err == nil {
		err = scan(rows, each)
	}
	return sqliteError(err)
}

func scan(rows *sql.Rows, each func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// transaction keeps its first error, after which its statements do nothing. It runs on the writer's
// pool, which is one connection, since a sql.Tx would prepare each statement anew.
type transaction struct {
	*database
	writer *sql.DB
	now    int64
	err    error
}

func (d *database) write(change func(*transaction)) error {
	p, err := d.pools()
	if err != nil {
		return err
	}
	d.writing.Lock()
	defer d.writing.Unlock()
	tx := &transaction{database: d, writer: p.writer}
	tx.exec("BEGIN IMMEDIATE")
	tx.now = time.Now().UnixMicro()
	change(tx)
	if tx.exec("COMMIT"); tx.err != nil {
		// This fails when SQLite has rolled back by itself.
		_, _ = p.writer.Exec("ROLLBACK")
	}
	return sqliteError(tx.err)
}

func (tx *transaction) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

// pragma runs even after an error, since a rollback does not undo it.
func (tx *transaction) pragma(setting string) {
	_, err := tx.writer.Exec("PRAGMA " + setting)
	tx.fail(err)
}

func (tx *transaction) prepare(query string) *sql.Stmt {
	if tx.err == nil && tx.statements[query] == nil {
		tx.statements[query], tx.err = tx.writer.Prepare(query)
	}
	return tx.statements[query]
}

// exec reports whether the statement changed a row.
func (tx *transaction) exec(query string, args ...any) bool {
	statement := tx.prepare(query)
	if tx.err != nil {
		return false
	}
	var result sql.Result
	var changed int64
	if result, tx.err = statement.Exec(args...); tx.err == nil {
		changed, tx.err = result.RowsAffected()
	}
	return changed > 0
}

func (tx *transaction) each(row func(*sql.Rows) error, query string, args ...any) {
	statement := tx.prepare(query)
	if tx.err != nil {
		return
	}
	var rows *sql.Rows
	if rows, tx.err = statement.Query(args...); tx.err == nil {
		tx.err = scan(rows, row)
	}
}

// one reports whether the query gave a row.
func (tx *transaction) one(into []any, query string, args ...any) (found bool) {
	tx.each(func(rows *sql.Rows) error {
		found = true
		return rows.Scan(into...)
	}, query, args...)
	return found && tx.err == nil
}
