// Package table turns users' tables into datasets, and holds the rules by which
// the tables that harnessctl writes read back. Of the project it imports only
// cause, dataset, quantity and textfile.
package table

import (
	"fmt"
	"os"
	"slices"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/quantity"
)

// Limits on a table. Those on a space also apply.
const (
	MaxFileSize = 64 * quantity.MiB
	MaxRows     = 1_000_000
	MaxColumns  = 2_000
	// maxCells is what a CSV file of that size can hold.
	maxCells = int(MaxFileSize)
	// maxText bounds the cells of a file that names a text once for many rows.
	maxText = 2 * MaxFileSize
)

// Table is named columns of cells, before it is known which are parameters.
type Table struct {
	name    string
	columns []*column
	// lines has each row's line in the file.
	lines     []int
	separator rune
	// text is the size of all the cells.
	text quantity.Bytes
	// byProgram says that a point is a decimal mark, whatever the user's own is.
	byProgram bool
	// samples has each row's sample if the table was made from a dataset.
	samples []dataset.Sample
	// layout is nil for a table whose columns must be told apart by their names and cells.
	layout *layout
	// note is a warning about the file as a whole, or nil.
	note error
}

// Open reads a table, a dataset in JSON, or the results of another tool.
func Open(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	table, err := parse(file, quantity.Bytes(info.Size()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	table.name = path
	return table, nil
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
			c.add(c.values[i].String())
		}
		table.columns = append(table.columns, c)
	}
	metric := &column{name: data.Metric}
	for i, sample := range data.Samples {
		if i < measured {
			metric.add(dataset.FormatNumber(sample.Mean))
		} else {
			metric.add(Saturated)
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
func (t *Table) Has(name string) bool { return t.lookup(name) != nil }

// Rename gives a column another name.
func (t *Table) Rename(from, to string) error {
	c, err := t.find(from)
	if err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	if other := t.lookup(to); other != nil && other != c {
		return fmt.Errorf("%s: cannot rename %q to %q, which is another column; rename that one first", t.name, from, to)
	}
	c.name, c.formerUnit = to, c.namedUnit()
	return nil
}

func (t *Table) lookup(name string) *column {
	if i := dataset.Index(t.Columns(), name); i >= 0 {
		return t.columns[i]
	}
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.alias != "" && dataset.Fold(c.alias) == dataset.Fold(name) }); i >= 0 {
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
