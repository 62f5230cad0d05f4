package dataset

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"harness/internal/quantity"
	"harness/internal/textfile"
)

// Limits on a table. MaxConfigurations also applies.
const (
	MaxFileSize   = 64 * quantity.MiB
	MaxRows       = 1_000_000
	MaxColumns    = 2_000
	MaxParameters = 100
)

// Table is named columns of cells, before it is known which are parameters.
type Table struct {
	name    string
	columns []*column
	// lines has each row's line in the file.
	lines     []int
	separator rune
	// samples has each row's sample if the table was made from a dataset.
	samples []Sample
}

type column struct {
	name  string
	cells []string
	// values is set if the table was made from a dataset, whose kinds are known.
	values []Value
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
func Tabulate(data Dataset) *Table {
	table := &Table{name: data.Name, samples: data.Samples}
	for _, name := range data.Params {
		c := &column{name: name, values: make([]Value, len(data.Samples))}
		for i, sample := range data.Samples {
			c.values[i] = sample.Config[name]
			c.cells = append(c.cells, c.values[i].String())
		}
		table.columns = append(table.columns, c)
	}
	metric := &column{name: data.Metric}
	for i, sample := range data.Samples {
		metric.cells = append(metric.cells, FormatNumber(sample.Mean))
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
func (t *Table) Has(name string) bool { return Index(t.Columns(), name) >= 0 }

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

// Index finds a name among names: as spelled, or else ignoring case and taking
// a space for an underscore. It returns -1 if there is none.
func Index(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	folded := fold(name)
	return slices.IndexFunc(names, func(other string) bool { return fold(other) == folded })
}

func fold(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(name)), "_")
}

func (t *Table) lookup(name string) *column {
	if i := Index(t.Columns(), name); i >= 0 {
		return t.columns[i]
	}
	return nil
}

// find is lookup for a column that has to exist, and only once.
func (t *Table) find(name string) (*column, error) {
	found := t.lookup(name)
	if found == nil {
		return nil, fmt.Errorf("there is no column %q among %s; if it has another name here, use --rename OLD=%s",
			name, List(t.Columns()), name)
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

// List quotes the first few of some names for a message.
func List(names []string) string {
	const shown = 12
	quoted := make([]string, min(len(names), shown))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.60q", names[i])
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
