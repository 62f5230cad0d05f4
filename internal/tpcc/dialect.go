package tpcc

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"harness/internal/engine"
)

//go:embed sql
var sqlFiles embed.FS

// A dialect is the SQL for one engine: the templates in sql/common, and those in
// the engine's own folder, which replace any of the same name. docs/tpcc.md lists them.
type dialect struct{ templates *template.Template }

func loadDialect(name engine.Dialect) (dialect, error) {
	templates, err := template.New("").Funcs(template.FuncMap{
		"each": each, "upTo": upTo, "join": strings.Join,
		"syllables": func() string { return "'" + strings.Join(syllables[:], "','") + "'" },
	}).ParseFS(sqlFiles, "sql/common/*.sql", "sql/"+string(name)+"/*.sql")
	if err != nil {
		return dialect{}, fmt.Errorf("TPC-C has no SQL for the dialect %s: %w", name, err)
	}
	return dialect{templates}, nil
}

// upTo lists the numbers from 1 to n.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}

// each writes a pattern once for each number from 1 to n, with the number in place of #.
func each(n int, pattern, separator string) string {
	var parts []string
	for _, number := range upTo(n) {
		parts = append(parts, strings.ReplaceAll(pattern, "#", strconv.Itoa(number)))
	}
	return strings.Join(parts, separator)
}

var commentPattern = regexp.MustCompile(`[ \t]*--.*`)

// statements executes a template. A statement ends with a semicolon at the end
// of a line. Comments and layout are removed, since a server would parse them each time.
func (d dialect) statements(name string, data any) ([]string, error) {
	var text strings.Builder
	if err := d.templates.ExecuteTemplate(&text, name, data); err != nil {
		return nil, err
	}
	var statements []string
	for statement := range strings.SplitSeq(commentPattern.ReplaceAllString(text.String(), ""), ";\n") {
		if words := strings.Fields(statement); len(words) > 0 {
			statements = append(statements, strings.Join(words, " "))
		}
	}
	return statements, nil
}

// text is a template's statements as one message.
func (d dialect) text(name string, data any) (string, error) {
	statements, err := d.statements(name, data)
	return strings.Join(statements, ";"), err
}

// A pool is an open database with its dialect, for all the work but the transactions.
type pool struct {
	*sql.DB
	dialect
}

func openPool(ctx context.Context, database engine.Database) (pool, error) {
	dialect, err := loadDialect(database.Syntax().Dialect)
	if err != nil {
		return pool{}, err
	}
	db, err := database.Open(ctx)
	return pool{db, dialect}, err
}

// pairs runs a template that is a query of two text columns.
func (p pool) pairs(ctx context.Context, name string) (map[string]string, error) {
	query, err := p.text(name, nil)
	if err != nil {
		return nil, err
	}
	return engine.QueryPairs(ctx, p.DB, query)
}

func (p pool) count(ctx context.Context, query string) (n int64, err error) {
	err = p.QueryRowContext(ctx, query).Scan(&n)
	return n, err
}
