package quantity

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// DecimalMark says how to read a number such as 1,234. The zero value leaves
// it to the other numbers in the table.
type DecimalMark string

// The two marks.
const (
	DecimalPoint DecimalMark = "point"
	DecimalComma DecimalMark = "comma"
)

var (
	numberAndUnit = regexp.MustCompile(`^([+-]?[.,]?\d(?:[\d.,' ]*\d)?\.?)([eE][+-]?\d+)? ?([%a-zA-Zμ/]*)$`)
	withPoint     = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?$`)
	withComma     = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?$`)
)

// Numeral is a number as it was written. Each of Point and Comma is its
// digits in Go's syntax under that decimal mark, or "" if it cannot be read so.
type Numeral struct {
	Point, Comma string
	Unit         string
}

// ParseNumeral reads digits in any locale's grouping, and the unit after them.
func ParseNumeral(text string) (Numeral, bool) {
	// Most numbers are plain, and three decimals are the only ones that could be thousands.
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if isDigits(whole) && !hasPoint {
		return Numeral{Point: text, Comma: text}, true
	}
	if isDigits(whole) && isDigits(fraction) && len(fraction) != 3 {
		return Numeral{Point: text}, true
	}
	// Compatibility forms cover no-break spaces and full-width digits.
	parts := numberAndUnit.FindStringSubmatch(strings.Replace(norm.NFKC.String(text), "−", "-", 1))
	if parts == nil {
		return Numeral{}, false
	}
	digits, exponent := parts[1], parts[2]
	n := Numeral{Unit: parts[3]}
	if withPoint.MatchString(digits) {
		n.Point = without(digits, ",' ") + exponent
	}
	// Nobody groups the digits before an exponent.
	if withComma.MatchString(digits) && (exponent == "" || !strings.Contains(digits, ".")) {
		n.Comma = strings.Replace(without(digits, ".' "), ",", ".", 1) + exponent
		if exponent != "" {
			n.Point = n.Comma
		}
	}
	return n, n.Point != "" || n.Comma != ""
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

// Ambiguous reports whether the decimal mark changes the number.
func (n Numeral) Ambiguous() bool { return n.Point != "" && n.Comma != "" && n.Point != n.Comma }

// Float is the number without its unit. The mark matters only where it is ambiguous.
func (n Numeral) Float(mark DecimalMark) (float64, bool) {
	digits := n.Point
	if digits == "" || mark == DecimalComma && n.Comma != "" {
		digits = n.Comma
	}
	number, err := strconv.ParseFloat(digits, 64)
	return number, err == nil
}
