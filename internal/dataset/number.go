package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"harness/internal/quantity"
)

// DecimalMark says how to read a number such as 1,234. The zero value leaves
// it to the other numbers in the table.
type DecimalMark string

// The values of --decimal.
const (
	DecimalPoint DecimalMark = "point"
	DecimalComma DecimalMark = "comma"
)

var (
	numberAndUnit = regexp.MustCompile(`^([+-]?[.,]?\d(?:[\d.,' ]*\d)?\.?)([eE][+-]?\d+)? ?([%a-zA-Z/]*)$`)
	withPoint     = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?$`)
	withComma     = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?$`)
	unitInName    = regexp.MustCompile(`[_(\[]([kmg]i?b)[)\]]?$`)
)

// numeral is a number as it was written. Each of point and comma is its
// digits in Go's syntax under that decimal mark, or "" if it cannot be read so.
type numeral struct {
	point, comma string
	unit         string
}

func parseNumeral(cell string) (numeral, bool) {
	// Most cells are plain, and three decimals are the only ones that could be thousands.
	whole, fraction, hasPoint := strings.Cut(cell, ".")
	if isDigits(whole) && !hasPoint {
		return numeral{point: cell, comma: cell}, true
	}
	if isDigits(whole) && isDigits(fraction) && len(fraction) != 3 {
		return numeral{point: cell}, true
	}
	// Compatibility forms cover no-break spaces and full-width digits.
	parts := numberAndUnit.FindStringSubmatch(strings.Replace(norm.NFKC.String(cell), "−", "-", 1))
	if parts == nil {
		return numeral{}, false
	}
	digits, exponent := parts[1], parts[2]
	n := numeral{unit: parts[3]}
	if withPoint.MatchString(digits) {
		n.point = without(digits, ",' ") + exponent
	}
	// Nobody groups the digits before an exponent.
	if withComma.MatchString(digits) && (exponent == "" || !strings.Contains(digits, ".")) {
		n.comma = strings.Replace(without(digits, ".' "), ",", ".", 1) + exponent
		if exponent != "" {
			n.point = n.comma
		}
	}
	return n, n.point != "" || n.comma != ""
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func without(text, marks string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(marks, r) {
			return -1
		}
		return r
	}, text)
}

func (n numeral) ambiguous() bool { return n.point != "" && n.comma != "" && n.point != n.comma }

// value converts to the unit in which the named column is stored.
func (n numeral) value(name string, mark DecimalMark) (float64, bool) {
	digits := n.point
	if digits == "" || mark == DecimalComma && n.comma != "" {
		digits = n.comma
	}
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || n.unit == "" {
		return number, err == nil
	}
	if n.unit == "%" {
		share, err := quantity.ParseFraction(FormatNumber(number) + "%")
		return float64(share), err == nil
	}
	if Resource(name) == "cpu" {
		// Kubernetes writes a quarter of a core as 250m.
		return number / 1000, n.unit == "m"
	}
	if size, err := quantity.ParseBytes("1" + n.unit); err == nil {
		return number * float64(size) / float64(sizeUnit(name)), true
	}
	rate, err := quantity.ParseBandwidth("1" + n.unit)
	return number * rate.MiBps(), err == nil
}

// sizeUnit is what a bare number counts in a column of sizes: MiB for the
// built-in resources, the unit that ends a name such as cache_mb, or else bytes.
func sizeUnit(name string) quantity.Bytes {
	name = fold(name)
	if isResource(name) {
		return quantity.MiB
	}
	if match := unitInName.FindStringSubmatch(name); match != nil {
		unit, _ := quantity.ParseBytes("1" + match[1]) // The pattern admits only units.
		return unit
	}
	return 1
}

// Resource is what a parameter would be called without its domain: cpu for db.cpu. A server's variable is no domain's.
func Resource(name string) string {
	if domain, own, found := strings.Cut(fold(name), "."); found && domain != "server" {
		return own
	}
	return fold(name)
}

func isResource(name string) bool {
	return slices.Contains([]string{"cpu", "io", "io_read", "io_write", "buffer_pool", "memory", "page_cache"}, Resource(name))
}

// UsesUpHost says whether a parameter is a built-in one of which a host has only so much.
func UsesUpHost(name string) bool {
	return isResource(name) || slices.Contains([]string{"iops", "vcpus"}, Resource(name))
}

func isNumber(cell string) bool {
	n, ok := parseNumeral(cell)
	if ok {
		_, ok = n.value("", "")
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

func parseBool(cell string) (on, ok bool) {
	switch strings.ToLower(cell) {
	case "enabled":
		return true, true
	case "disabled":
		return false, true
	default:
		return quantity.ParseBool(cell)
	}
}

// ParseLevel is what text stands for in the named column, with no other cells to go by.
func ParseLevel(name, text string) Value {
	if n, ok := parseNumeral(text); ok {
		if number, ok := n.value(name, DecimalPoint); ok {
			return Number(number)
		}
	}
	if on, ok := parseBool(text); ok {
		return Number(Bool(on).Float())
	}
	return Category(strings.ToLower(text))
}

// marksIn lists the decimal marks that some cell of the columns can only be read with.
func marksIn(columns ...*column) []DecimalMark {
	var point, comma bool
	for _, c := range columns {
		for _, cell := range c.cells {
			if !point && strings.Contains(cell, ".") || strings.Contains(cell, ",") {
				n, ok := parseNumeral(cell)
				point, comma = point || ok && n.comma == "", comma || ok && n.point == ""
			}
		}
	}
	var marks []DecimalMark
	if point {
		marks = append(marks, DecimalPoint)
	}
	if comma {
		marks = append(marks, DecimalComma)
	}
	return marks
}

// number reads a cell. It reports false for a word, and an error for digits
// that could be either of two numbers.
func (r *reader) number(c *column, row int) (float64, bool, error) {
	cell := c.cells[row]
	n, ok := parseNumeral(cell)
	if !ok {
		return 0, false, nil
	}
	mark := r.Decimal
	if mark == "" && n.ambiguous() {
		if mark = r.decimalMark(c, strings.Contains(cell, ".")); mark == "" {
			return 0, false, fmt.Errorf("line %d: %q in column %q could be %s or %s; say which with --decimal point or --decimal comma",
				r.lines[row], cell, c.name, n.point, n.comma)
		}
	}
	number, ok := n.value(c.name, mark)
	return number, ok, nil
}

// decimalMark goes by the column's other cells, and then by the whole table's.
// It returns "" if they do not settle it.
func (r *reader) decimalMark(c *column, hasPoint bool) DecimalMark {
	marks, known := r.marks[c]
	if !known {
		if marks = marksIn(c); len(marks) == 0 {
			marks = r.tableMarks()
			// Outside a file of semicolons, a "0,1" elsewhere is as likely a list.
			if hasPoint && r.separator != ';' && slices.Equal(marks, []DecimalMark{DecimalComma}) {
				marks = append(marks, DecimalPoint)
			}
		}
		r.marks[c] = marks
	}
	switch {
	case len(marks) == 1:
		return marks[0]
	case len(marks) == 0 && hasPoint:
		return DecimalPoint
	default:
		return ""
	}
}
