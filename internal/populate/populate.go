// Package populate generates a built-in workload's rows from a seed, and streams
// them into a database. Of the project it imports only engine.
package populate

import (
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"hash/crc32"
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"harness/internal/engine"
)

// Table has its rows written with the columns in the order of its definition.
type Table struct {
	Name string
	Rows func(*Rows)
}

// Numbered is a table that has the rows of each number from 1 to a count. Its random numbers depend on its name alone.
func Numbered(name string, count int, rows func(r Random, number int, out *Rows)) Table {
	return Table{name, func(out *Rows) {
		r := NewRandom(1, uint64(crc32.ChecksumIEEE([]byte(name))))
		for number := 1; number <= count && out.Wanted(); number++ {
			rows(r, number, out)
		}
	}}
}

// Write returns the number of rows.
func (t Table) Write(to io.Writer) (int64, error) {
	out := &Rows{out: bufio.NewWriterSize(to, 64<<10)}
	t.Rows(out)
	return out.count, cmp.Or(out.err, out.out.Flush())
}

// Fill loads empty tables side by side, and returns the number of rows.
func Fill(ctx context.Context, database engine.Database, db *sql.DB, tables []Table) (int64, error) {
	var total atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, t := range tables {
		group.Go(func() error {
			rows, err := t.fill(ctx, database, db)
			if err != nil {
				return fmt.Errorf("loading %s: %w", t.Name, err)
			}
			total.Add(rows)
			return nil
		})
	}
	err := group.Wait()
	return total.Load(), err
}

// fill generates the rows while the server takes them in.
func (t Table) fill(ctx context.Context, database engine.Database, db *sql.DB) (int64, error) {
	reader, writer := io.Pipe()
	generated := make(chan int64)
	go func() {
		rows, err := t.Write(writer)
		writer.CloseWithError(err)
		generated <- rows
	}()
	err := database.BulkLoad(ctx, db, t.Name, reader)
	reader.Close()
	rows := <-generated
	if err != nil {
		return 0, err
	}
	var stored int64
	if err := db.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+t.Name).Scan(&stored); err != nil {
		return 0, err
	}
	if stored != rows {
		return 0, fmt.Errorf("the server kept %d of %d rows", stored, rows)
	}
	return stored, nil
}
