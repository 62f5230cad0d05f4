package quantity

import (
	"fmt"
	"strconv"
	"strings"
)

// Frequency is events a second.
type Frequency float64

// ParseFrequency reads 200/s, 600/min or 90/h. A plain number is so many a second.
func ParseFrequency(text string) (Frequency, error) {
	count, unit, _ := strings.Cut(text, "/")
	seconds := map[string]float64{"": 1, "s": 1, "sec": 1, "min": 60, "h": 3600}[strings.ToLower(strings.TrimSpace(unit))]
	number, ok := parseFinite(strings.TrimSpace(count))
	if !ok || seconds == 0 || number <= 0 {
		return 0, fmt.Errorf("%q is not a rate; write it like 200/s or 600/min", text)
	}
	return Frequency(number / seconds), nil
}

func (f Frequency) String() string { return strconv.FormatFloat(float64(f), 'g', 6, 64) + "/s" }
