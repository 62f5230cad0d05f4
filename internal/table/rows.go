package table

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

// headRows is how many rows are looked at to find the separator and the header.
const headRows = 200

var (
	errTooManyRows  = fmt.Errorf("the file is above the limit of %d rows; average its repeats or split it", MaxRows)
	errTooManyCells = fmt.Errorf("the table is above the limit of %d cells; remove the columns that are not needed", maxCells)
)

type fileRow struct {
	line  int
	cells []string
}

// fileRows leaves out blank ones, and may be read more than once.
type fileRows = iter.Seq2[fileRow, error]

// head also returns the rows before an error.
func head(rows fileRows) (first []fileRow, _ error) {
	for row, err := range rows {
		if err != nil {
			return first, err
		}
		if first = append(first, row); len(first) == headRows {
			break
		}
	}
	return first, nil
}

// tabulateRows makes a table of the rows below the header, holding only one at a time.
func tabulateRows(rows fileRows, separator rune) (*Table, error) {
	first, err := head(rows)
	if err != nil {
		return nil, err
	}
	if len(first) == 0 {
		return nil, errors.New("the file is empty; it needs at least a header that names the columns")
	}
	at := findHeader(first)
	if at < 0 {
		return nil, errors.New("no row names the columns; add a header above the numbers")
	}
	header := first[at]
	// Files joined end to end repeat their header.
	skipped := func(r fileRow) bool { return r.line <= header.line || slices.Equal(r.cells, header.cells) }
	names, rowNames := header.cells, hasRowNames(len(header.cells), slices.DeleteFunc(first, skipped))
	if rowNames {
		names = slices.Insert(slices.Clone(names), 0, "")
	}
	table := &Table{separator: separator}
	for _, name := range names {
		table.columns = append(table.columns, &column{name: UnescapeCell(name)})
	}
	for r, err := range rows {
		switch {
		case err != nil:
			return nil, err
		case skipped(r):
		case len(r.cells) > len(names) && filled(r.cells[len(names):]) > 0, rowNames && len(r.cells) < len(names):
			return nil, fmt.Errorf("line %d has %d cells, but the header on line %d has %d; name every column, and quote any cell that holds the separator, such as a decimal comma",
				r.line, len(r.cells), header.line, len(names))
		default:
			if err := table.addRow(r); err != nil {
				return nil, err
			}
		}
	}
	return table, table.dropUnnamed(header)
}

func (t *Table) addRow(r fileRow) error {
	t.lines = append(t.lines, r.line)
	switch {
	case len(t.lines) > MaxRows:
		return errTooManyRows
	case len(t.lines)*len(t.columns) > maxCells:
		return errTooManyCells
	case t.text > maxText:
		return fmt.Errorf("the cells are above the limit of %v of text; remove the columns that are not needed", maxText)
	}
	for i, c := range t.columns {
		cell := ""
		if i < len(r.cells) {
			cell = r.cells[i]
		}
		c.add(cell)
		t.text += quantity.Bytes(len(cell))
	}
	return nil
}

func (t *Table) dropUnnamed(header fileRow) error {
	// pandas writes "Unnamed: 0" for an index that it has read and saved again.
	unnamed := func(c *column) bool { return c.name == "" || strings.HasPrefix(dataset.Fold(c.name), "unnamed:") }
	last := len(t.columns) - 1
	if c := t.columns[last]; unnamed(c) && last > 0 && len(t.lines) > 1 && t.separator == ',' && !c.has(is("")) {
		// An unquoted decimal comma in every row would look just like this.
		return fmt.Errorf("column %d has values but no name on line %d; name it or remove it", last+1, header.line)
	}
	t.columns = slices.DeleteFunc(t.columns, unnamed)
	return nil
}

// findHeader returns the first row that is as full as the body of the table,
// which passes over titles and notes, or -1 if only numbers are.
func findHeader(records []fileRow) int {
	cellsByWidth := make(map[int]int)
	body := 0
	for _, r := range records {
		width := filled(r.cells)
		cellsByWidth[width] += width
		if cellsByWidth[width] >= cellsByWidth[body] {
			body = width
		}
	}
	at := slices.IndexFunc(records, func(r fileRow) bool {
		unnamedIndex := r.cells[0] == ""
		return filled(r.cells) >= body || unnamedIndex && filled(r.cells) == body-1
	})
	// The body is wider than its header if it has unnamed columns.
	for at >= 0 && isBody(records[at].cells, records[min(at+1, len(records)-1)].cells, at == len(records)-1) {
		at--
	}
	return at
}

// isBody reports whether a row has numbers wherever the next one does. Some
// numbers prove nothing, because a flag such as -9 can name a column.
func isBody(cells, next []string, last bool) bool {
	if last {
		return isNumber(cells[len(cells)-1]) && isNumber(cells[0])
	}
	numbers := 0
	for i, cell := range cells[:min(len(cells), len(next))] {
		switch {
		case isMissing(cell) || !isNumber(next[i]):
		case isNumber(cell):
			numbers++
		default:
			return false
		}
	}
	return numbers > 0
}

func filled(cells []string) int {
	count := 0
	for _, cell := range cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// hasRowNames recognises R's write.table, which numbers the rows from 1 and
// leaves that column out of the header.
func hasRowNames(width int, body []fileRow) bool {
	for i, r := range body {
		if len(r.cells) != width+1 || r.cells[width] == "" || r.cells[0] != dataset.FormatNumber(float64(i+1)) {
			return false
		}
	}
	return len(body) > 1
}
