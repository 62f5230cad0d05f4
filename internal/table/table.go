// Package table turns users' tables into datasets, and holds the rules by which
// the tables that harnessctl writes read back. Of the project it imports only
// cause, dataset, quantity and textfile.
package table

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/textfile"
)

// Limits on a table. Those on a space also apply.
const (
	MaxFileSize = 64 * quantity.MiB
	MaxRows     = 1_000_000
	MaxColumns  = 2_000
)

// Table is named columns of cells, before it is known which are parameters.
type Table struct {
	name    string
	columns []*column
	// lines has each row's line in the file.
	lines     []int
	separator rune
	// samples has each row's sample if the table was made from a dataset.
	samples []dataset.Sample
}

type column struct {
	name  string
	cells []string
	// values is set if the table was made from a dataset, whose kinds are known.
	values []dataset.Value
}

// Open reads a file of separated values, or a dataset in JSON.
func Open(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, err := parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	table.name = path
	return table, nil
}

func parse(r io.Reader) (*Table, error) {
	text, err := textfile.Read(r, MaxFileSize)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, fmt.Errorf("%w; remove the columns or rows that are not needed", err)
	case errors.Is(err, textfile.ErrNotText):
		return nil, errors.New("the file is not UTF-8 text; save it as CSV UTF-8")
	case err != nil:
		return nil, err
	case jsonStart.MatchString(text):
		return parseJSON([]byte(text))
	default:
		return parseSeparated(text)
	}
}

// Tabulate makes a table of a dataset, so that it can be renamed, filtered and
// read as a file can.
func Tabulate(data dataset.Dataset) *Table {
	measured := len(data.Samples)
	for _, config := range data.Saturated {
		data.Samples = append(slices.Clip(data.Samples), dataset.Sample{Config: config})
	}
	table := &Table{name: data.Name, samples: data.Samples}
	for _, name := range data.Params {
		c := &column{name: name, values: make([]dataset.Value, len(data.Samples))}
		for i, sample := range data.Samples {
			c.values[i] = sample.Config[name]
			c.cells = append(c.cells, c.values[i].String())
		}
		table.columns = append(table.columns, c)
	}
	metric := &column{name: data.Metric}
	for i, sample := range data.Samples {
		metric.cells = append(metric.cells, dataset.FormatNumber(sample.Mean))
		if i >= measured {
			metric.cells[i] = Saturated
		}
		table.lines = append(table.lines, i+1)
	}
	table.columns = append(table.columns, metric)
	return table
}

// Name is the file's path, or the dataset's name.
func (t *Table) Name() string { return t.name }

// Columns lists the names in the header.
func (t *Table) Columns() []string { return namesOf(t.columns) }

// Has reports whether there is a column of that name, however it is cased.
func (t *Table) Has(name string) bool { return dataset.Index(t.Columns(), name) >= 0 }

// Rename gives a column another name.
func (t *Table) Rename(from, to string) error {
	c, err := t.find(from)
	if err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	if other := t.lookup(to); other != nil && other != c {
		return fmt.Errorf("%s: cannot rename %q to %q, which is another column; rename that one first", t.name, from, to)
	}
	c.name = to
	return nil
}

func (t *Table) lookup(name string) *column {
	if i := dataset.Index(t.Columns(), name); i >= 0 {
		return t.columns[i]
	}
	return nil
}

// find is lookup for a column that has to exist, and only once.
func (t *Table) find(name string) (*column, error) {
	found := t.lookup(name)
	if found == nil {
		return nil, cause.New(cause.NoColumn, "there is no column %q among %s",
			name, dataset.List(t.Columns())).About(name)
	}
	for _, c := range t.columns {
		if c != found && c.name == found.name {
			return nil, fmt.Errorf("two columns are named %q; rename or remove one in the file", c.name)
		}
	}
	return found, nil
}

// levels counts the different cells in some rows.
func (c *column) levels(rows []int) int {
	seen := make(map[string]bool)
	for _, row := range rows {
		seen[c.cells[row]] = true
	}
	return len(seen)
}

func namesOf(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}
