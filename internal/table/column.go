package table

import (
	"iter"
	"strings"

	"harness/internal/dataset"
)

// A column keeps its cells end to end, as a string for each would take many times the file's size.
type column struct {
	name string
	// alias is a tool's own name for it, if that is another.
	alias string
	// formerUnit is the one that its name had before it was renamed.
	formerUnit unit
	text       strings.Builder
	ends       []uint32
	// values is set if the table was made from a dataset, whose kinds are known.
	values []dataset.Value
}

func (c *column) add(cell string) {
	c.text.WriteString(cell)
	c.ends = append(c.ends, uint32(c.text.Len()))
}

func (c *column) cell(row int) string {
	var start uint32
	if row > 0 {
		start = c.ends[row-1]
	}
	return c.text.String()[start:c.ends[row]]
}

// rewrite changes each cell.
func (c *column) rewrite(change func(cell string) string) {
	old := column{ends: c.ends}
	old.text.WriteString(c.text.String())
	c.text.Reset()
	c.ends = nil
	for cell := range old.cells() {
		c.add(change(cell))
	}
}

func (c *column) cells() iter.Seq[string] {
	return func(yield func(string) bool) {
		for row := 0; row < len(c.ends) && yield(c.cell(row)); row++ {
		}
	}
}

// first is the first row whose cell matches, or -1.
func (c *column) first(matches func(cell string) bool) int {
	for row := range c.ends {
		if matches(c.cell(row)) {
			return row
		}
	}
	return -1
}

func (c *column) has(matches func(cell string) bool) bool { return c.first(matches) >= 0 }

func (c *column) varies() bool {
	return c.has(func(cell string) bool { return cell != c.cell(0) })
}

// levels counts the different cells in some rows.
func (c *column) levels(rows []int) int {
	seen := make(map[string]bool)
	for _, row := range rows {
		seen[c.cell(row)] = true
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

func is(text string) func(string) bool { return func(cell string) bool { return cell == text } }
