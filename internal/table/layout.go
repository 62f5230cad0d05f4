package table

import (
	"fmt"
	"slices"
)

// A layout is what a tool's format says of its columns, so that nothing need be inferred.
type layout struct {
	params []*column
	metric *column
	// alias is the tool's own name for the metric's column, where that says nothing of its unit.
	alias string
	// spread, if set, gives a row's standard error and count of runs. Either is 0 where it is unknown.
	spread func(r *reader, metric *column, row int) (stdErr, runs float64, err error)
}

func (t *Table) startsWith(names ...string) bool {
	return len(t.columns) >= len(names) && slices.Equal(t.Columns()[:len(names)], names)
}

// A field is a cell with the name of its column.
type field struct{ name, cell string }

// absent is the level of a parameter that only other rows have.
const absent = "none"

// A builder makes a table of records, which need not all have the same fields.
type builder struct {
	table  Table
	byName map[string]int
	params []*column
}

func newBuilder() *builder { return &builder{table: Table{separator: '\t'}, byName: map[string]int{}} }

// add takes a record's parameters apart from the rest.
func (b *builder) add(line int, params, rest []field) error {
	for i, f := range slices.Concat(params, rest) {
		if _, known := b.byName[f.name]; known {
			continue
		}
		if len(b.byName) == MaxColumns {
			return fmt.Errorf("line %d is above the limit of %d columns; remove those that are not needed", line, MaxColumns)
		}
		c, earlier := &column{name: f.name}, ""
		if i < len(params) {
			b.params, earlier = append(b.params, c), absent
		}
		for range b.table.lines {
			c.add(earlier)
		}
		b.byName[f.name], b.table.columns = len(b.table.columns), append(b.table.columns, c)
	}
	cells := make([]string, len(b.table.columns))
	for _, f := range slices.Concat(params, rest) {
		cells[b.byName[f.name]] = f.cell
	}
	for _, c := range b.params {
		if i := b.byName[c.name]; cells[i] == "" {
			cells[i] = absent
		}
	}
	return b.table.addRow(fileRow{line, cells})
}

// laidOut is the table, with the first of some columns that it has as its metric.
func (b *builder) laidOut(tool string, metrics ...string) (*Table, error) {
	for _, name := range metrics {
		if i, found := b.byName[name]; found {
			b.table.layout = &layout{params: b.params, metric: b.table.columns[i]}
			return &b.table, nil
		}
	}
	return nil, fmt.Errorf("it is the output of %s, and has no result; run that again", tool)
}

// leaveOutConstant drops from the parameters those of some names that do not vary.
func (l *layout) leaveOutConstant(names ...string) {
	l.params = slices.DeleteFunc(l.params, func(c *column) bool { return slices.Contains(names, c.name) && !c.varies() })
}

// The status of a run that its tool marks as failed, and of any other.
const failed, accepted = "failed", "ok"

func statusField(ok bool) field {
	if ok {
		return field{"status", accepted}
	}
	return field{"status", failed}
}
