package tpcc

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	"strings"

	"github.com/go-sql-driver/mysql"
	"golang.org/x/sync/errgroup"
)

// unfinished is the comment on every table until the whole load has been counted.
const unfinished = "harness: load not finished"

// LoadOptions says what to load.
type LoadOptions struct {
	Warehouses int
	Seed       uint64
	// Replace allows dropping tables that are already there.
	Replace bool
}

// Load creates the database if need be, then the nine tables and their rows.
// It returns the number of rows.
func Load(ctx context.Context, database Database, options LoadOptions) (int64, error) {
	if err := checkWarehouses(options.Warehouses); err != nil {
		return 0, err
	}
	db, err := database.openOrCreate(ctx)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := createTables(ctx, db, options.Replace); err != nil {
		return 0, err
	}
	var streams bool
	if err := db.QueryRowContext(ctx, "SELECT @@local_infile").Scan(&streams); err != nil {
		return 0, err
	}
	counts := make([]int64, len(tables()))
	group, groupCtx := errgroup.WithContext(ctx)
	for i, t := range tables() {
		group.Go(func() (err error) {
			counts[i], err = fill(groupCtx, db, t, population{options.Warehouses, options.Seed}, streams)
			if err != nil {
				return fmt.Errorf("loading %s: %w", t.name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	var total int64
	for i, t := range tables() {
		// Statistics gathered now give every later run the same query plans.
		if _, err := db.ExecContext(ctx, "ALTER TABLE "+t.name+" COMMENT ''; ANALYZE TABLE "+t.name); err != nil {
			return 0, err
		}
		total += counts[i]
	}
	return total, nil
}

func checkWarehouses(n int) error {
	if n < 1 || n > MaxWarehouses {
		return fmt.Errorf("%d warehouses is outside 1 to %d", n, MaxWarehouses)
	}
	return nil
}

func tableComments(ctx context.Context, db *sql.DB) (map[string]string, error) {
	return QueryPairs(ctx, db, "SELECT table_name, table_comment FROM information_schema.tables WHERE table_schema = DATABASE()")
}

func createTables(ctx context.Context, db *sql.DB, replace bool) error {
	comments, err := tableComments(ctx, db)
	if err != nil {
		return err
	}
	var statements []string
	for _, t := range tables() {
		if comment, exists := comments[t.name]; exists && comment != unfinished && !replace {
			return fmt.Errorf("the database already has a table %s; load into an empty database, or pass --replace to drop the nine tables", t.name)
		}
		statements = append(statements, "DROP TABLE IF EXISTS "+t.name, fmt.Sprintf(
			"CREATE TABLE %s (%s) ENGINE InnoDB CHARACTER SET latin1 COLLATE latin1_bin COMMENT '%s'", t.name, t.columns, unfinished))
	}
	_, err = db.ExecContext(ctx, strings.Join(statements, ";"))
	return err
}

// Warehouses counts a loaded database's warehouses.
func Warehouses(ctx context.Context, database Database) (count int, err error) {
	db, err := database.open(ctx)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := requireLoaded(ctx, db, 1); err != nil {
		return 0, err
	}
	err = db.QueryRowContext(ctx, "SELECT COUNT(*) FROM warehouse").Scan(&count)
	return count, err
}

// requireLoaded refuses a database that is not a whole load of so many warehouses.
func requireLoaded(ctx context.Context, db *sql.DB, warehouses int) error {
	if err := checkWarehouses(warehouses); err != nil {
		return err
	}
	comments, err := tableComments(ctx, db)
	if err != nil {
		return err
	}
	for _, t := range tables() {
		if comment, exists := comments[t.name]; !exists {
			return fmt.Errorf("the database has no table %s; run `harnessctl tpcc load` first", t.name)
		} else if comment == unfinished {
			return fmt.Errorf("the load of table %s did not finish; run `harnessctl tpcc load --replace`", t.name)
		}
	}
	var loaded int
	if err := db.QueryRowContext(ctx, "SELECT COUNT(*) FROM warehouse").Scan(&loaded); err != nil {
		return err
	}
	if loaded < warehouses {
		return fmt.Errorf("the database has %d warehouses, not %d; pass --warehouses %d", loaded, warehouses, loaded)
	}
	return nil
}

// fill generates a table's rows while the server takes them in.
func fill(ctx context.Context, db *sql.DB, t table, p population, streams bool) (int64, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	send := insertRows
	if streams {
		send = streamRows
	}
	reader, writer := io.Pipe()
	out := &rowWriter{out: bufio.NewWriterSize(writer, 64<<10)}
	generated := make(chan struct{})
	go func() {
		defer close(generated)
		t.populate(p, out)
		writer.CloseWithError(cmp.Or(out.err, out.out.Flush()))
	}()
	err = send(ctx, conn, t.name, reader)
	reader.Close()
	<-generated
	if err != nil {
		return 0, err
	}
	// LOAD DATA LOCAL skips a bad row with only a warning.
	var stored int64
	if err := conn.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+t.name).Scan(&stored); err != nil {
		return 0, err
	}
	if stored != out.rows {
		return 0, fmt.Errorf("the server kept %d of %d rows", stored, out.rows)
	}
	return stored, nil
}

func streamRows(ctx context.Context, conn *sql.Conn, name string, rows io.Reader) error {
	handler := rand.Text()
	mysql.RegisterReaderHandler(handler, func() io.Reader { return rows })
	defer mysql.DeregisterReaderHandler(handler)
	// With both checks off, MariaDB builds an empty table in bulk, without undo records.
	if _, err := conn.ExecContext(ctx, "SET unique_checks = 0, foreign_key_checks = 0, sql_mode = ''"); err != nil {
		return err
	}
	_, err := conn.ExecContext(ctx, "LOAD DATA LOCAL INFILE 'Reader::"+handler+"' INTO TABLE "+name+" CHARACTER SET latin1")
	return err
}

// insertRows serves a server with local_infile off, which is MySQL's default.
func insertRows(ctx context.Context, conn *sql.Conn, name string, rows io.Reader) error {
	const statementBytes = 512 << 10
	lines := bufio.NewScanner(rows)
	for {
		var values strings.Builder
		for values.Len() < statementBytes && lines.Scan() {
			row := ",('" + strings.ReplaceAll(lines.Text(), "\t", "','") + "')"
			values.WriteString(strings.ReplaceAll(row, "'"+null+"'", "NULL"))
		}
		if values.Len() == 0 {
			return lines.Err()
		}
		if _, err := conn.ExecContext(ctx, "INSERT INTO "+name+" VALUES "+values.String()[1:]); err != nil {
			return err
		}
	}
}
