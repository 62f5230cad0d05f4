package dataset

import (
	"regexp"
	"strings"
	"time"

	"harness/internal/quantity"
)

var unitInName = regexp.MustCompile(`[_(\[]([kmg]i?b)[)\]]?$`)

// ParseLevel is what text stands for as a level of the named parameter, with no other levels to go by.
func ParseLevel(name, text string) Value {
	if numeral, ok := quantity.ParseNumeral(text); ok {
		if number, ok := Amount(name, numeral, quantity.DecimalPoint); ok {
			return Number(number)
		}
	}
	if on, ok := ParseSwitch(text); ok {
		return Number(Bool(on).Float())
	}
	return Category(strings.ToLower(text))
}

// ParseSwitch reads a boolean, or one of the two more words that tables have for one.
func ParseSwitch(text string) (on, ok bool) {
	switch strings.ToLower(text) {
	case "enabled":
		return true, true
	case "disabled":
		return false, true
	}
	return quantity.ParseBool(text)
}

// Amount converts a numeral to the unit in which the named parameter or metric is stored.
func Amount(name string, numeral quantity.Numeral, mark quantity.DecimalMark) (float64, bool) {
	number, ok := numeral.Float(mark)
	if !ok || numeral.Unit == "" {
		return number, ok
	}
	if numeral.Unit == "%" {
		share, err := quantity.ParseFraction(FormatNumber(number) + "%")
		return float64(share), err == nil
	}
	if UnitOf(name) == Cores {
		// Kubernetes writes a quarter of a core as 250m.
		return number / 1000, numeral.Unit == "m"
	}
	if UnitOf(name) == Milliseconds {
		each, err := time.ParseDuration("1" + numeral.Unit)
		return number * float64(each) / float64(time.Millisecond), err == nil
	}
	if each, err := quantity.ParseFrequency("1" + numeral.Unit); err == nil && Resource(name) == ArrivalRate {
		return number * float64(each), true
	}
	if size, err := quantity.ParseBytes("1" + numeral.Unit); err == nil {
		return number * float64(size) / float64(SizeUnit(name)), true
	}
	rate, err := quantity.ParseBandwidth("1" + numeral.Unit)
	return number * rate.MiBps(), err == nil
}

// SizeUnit is what a bare number counts among sizes of that name: MiB for a
// built-in parameter, the unit that ends a name such as cache_mb, or else bytes.
func SizeUnit(name string) quantity.Bytes {
	if UnitOf(name).Physical() {
		return quantity.MiB
	}
	if match := unitInName.FindStringSubmatch(Fold(name)); match != nil {
		unit, _ := quantity.ParseBytes("1" + match[1]) // The pattern admits only units.
		return unit
	}
	return 1
}
