package store

import (
	"database/sql"
	"errors"
	"strconv"
)

// ErrEnough ends Each early, without failing it.
var ErrEnough = errors.New("no more rows are needed")

// Each calls scan for each row of a query.
func (db *DB) Each(scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.Reader.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); errors.Is(err, ErrEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// Collect scans rows of one column into a slice.
func Collect[T any](into *[]T) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		*into = append(*into, value)
		return err
	}
}

// CollectByID scans rows of an id and a blob into a map.
func CollectByID[T ~[]byte](into map[int64]T) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var id int64
		var data any // Scan would copy a []byte once more
		err := rows.Scan(&id, &data)
		if blob, ok := data.([]byte); ok {
			into[id] = blob
		}
		return err
	}
}

// List writes ids as a JSON array, which is one argument for json_each however many there are.
func List(ids []int64) string {
	list := []byte{'['}
	for i, id := range ids {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, id, 10)
	}
	return string(append(list, ']'))
}

// Affected is how many rows a statement changed.
func Affected(result sql.Result, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	count, err := result.RowsAffected()
	return int(count), err
}
