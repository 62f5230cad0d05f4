package table

import (
	"slices"
	"strings"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/quantity"
)

func isNumber(cell string) bool {
	n, ok := quantity.ParseNumeral(cell)
	if ok {
		_, ok = dataset.Amount("", n, "")
	}
	return ok
}

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—", "?":
		return true
	default:
		return false
	}
}

// marksIn lists the decimal marks that some cell of the columns can only be read with.
func marksIn(columns ...*column) []quantity.DecimalMark {
	var point, comma bool
	for _, c := range columns {
		for cell := range c.cells() {
			if !point && strings.Contains(cell, ".") || strings.Contains(cell, ",") {
				n, ok := quantity.ParseNumeral(cell)
				point, comma = point || ok && n.Comma == "", comma || ok && n.Point == ""
			}
		}
	}
	var marks []quantity.DecimalMark
	if point {
		marks = append(marks, quantity.DecimalPoint)
	}
	if comma {
		marks = append(marks, quantity.DecimalComma)
	}
	return marks
}

// number reads a cell. It reports false for a word, and an error for digits
// that could be either of two numbers.
func (r *reader) number(c *column, row int) (float64, bool, error) {
	n, ok := quantity.ParseNumeral(c.cell(row))
	if !ok {
		return 0, false, nil
	}
	mark, err := r.markOf(c, row, n)
	number, ok := dataset.Amount(c.name, n, mark)
	return number, ok && err == nil, err
}

func (r *reader) markOf(c *column, row int, n quantity.Numeral) (quantity.DecimalMark, error) {
	cell := c.cell(row)
	if r.byProgram && !strings.Contains(cell, ",") {
		return quantity.DecimalPoint, nil
	}
	if r.Decimal != "" || !n.Ambiguous() {
		return r.Decimal, nil
	}
	if mark := r.decimalMark(c, strings.Contains(cell, ".")); mark != "" {
		return mark, nil
	}
	return "", cause.New(cause.AmbiguousNumber, "line %d: %q in column %q could be %s or %s", r.lines[row], cell, c.name, n.Point, n.Comma)
}

// decimalMark goes by the column's other cells, and then by the whole table's.
// It returns "" if they do not settle it.
func (r *reader) decimalMark(c *column, hasPoint bool) quantity.DecimalMark {
	marks, known := r.marks[c]
	if !known {
		marks = marksIn(c)
		if len(marks) == 0 {
			marks = r.tableMarks()
			// Outside a file of semicolons, a "0,1" elsewhere is as likely a list.
			if hasPoint && r.separator != ';' && slices.Equal(marks, []quantity.DecimalMark{quantity.DecimalComma}) {
				marks = append(marks, quantity.DecimalPoint)
			}
		}
		r.marks[c] = marks
	}
	switch {
	case len(marks) == 1:
		return marks[0]
	case len(marks) == 0 && hasPoint:
		return quantity.DecimalPoint
	default:
		return ""
	}
}
