package table

import (
	"fmt"
	"slices"
	"strings"
)

// A layout is what a tool's format says of its columns, so that nothing need be inferred.
type layout struct {
	params []*column
	metric *column
	// optional is those of the parameters that count only where they vary.
	optional []*column
	// spread is nil for a tool that gives each run, or none.
	spread toolSpread
}

// A toolSpread gives a row's standard error and count of runs. Either is 0 where it is unknown.
type toolSpread func(r *reader, metric *column, row int) (stdErr, runs float64, err error)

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

func newBuilder() *builder {
	return &builder{table: Table{separator: '\t', byProgram: true}, byName: map[string]int{}}
}

// newBuilderFrom is for the rows of a file that is a table already.
func newBuilderFrom(file *Table) *builder {
	return &builder{table: Table{separator: file.separator, byProgram: file.byProgram}, byName: map[string]int{}}
}

// add takes a record's parameters apart from the rest. The tool's own come first, and a later one of the same name gets a prefix.
func (b *builder) add(line int, params, rest []field) error {
	params = slices.Clone(params)
	for i, p := range params {
		same := func(f field) bool { return f.name == p.name }
		if slices.ContainsFunc(params[:i], same) || slices.ContainsFunc(rest, same) {
			params[i].name = "param_" + p.name
		}
	}
	for i, f := range slices.Concat(params, rest) {
		if _, known := b.byName[f.name]; known {
			continue
		}
		if len(b.byName) == MaxColumns {
			return fmt.Errorf("line %d is above the limit of %d columns; remove those that are not needed", line, MaxColumns)
		}
		if len(b.table.lines)*len(b.byName) > maxCells {
			return errTooManyCells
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

// leaveOutConstant makes the parameters of some names optional.
func (l *layout) leaveOutConstant(names ...string) {
	for _, c := range l.params {
		if slices.Contains(names, c.name) {
			l.optional = append(l.optional, c)
		}
	}
}

func (l *layout) paramsOf(rows []int) []*column {
	return slices.DeleteFunc(slices.Clone(l.params), func(c *column) bool { return slices.Contains(l.optional, c) && c.levels(rows) <= 1 })
}

// alias lets the user name the columns as the tool's file does.
func (l *layout) alias(metric, paramPrefix string) {
	l.metric.alias = metric
	for _, c := range l.params {
		c.alias = paramPrefix + strings.TrimPrefix(c.name, "param_")
	}
}

// spreadColumns finds, for each column, the one that is named after it. It is called before any can be renamed.
func (t *Table) spreadColumns(suffix string) map[*column]*column {
	found := map[*column]*column{}
	for _, c := range t.columns {
		if of, isSpread := strings.CutSuffix(c.name, suffix); isSpread {
			found[t.lookup(of)] = c
		}
	}
	return found
}

// The status of a run that its tool marks as failed, and of any other.
const failed, accepted = "failed", "ok"

func statusField(ok bool) field {
	if ok {
		return field{"status", accepted}
	}
	return field{"status", failed}
}
