// Package quantity gives units their own types and parses them as people
// write them. It imports nothing else from the project.
package quantity

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	units "github.com/docker/go-units"
)

// Bytes is an amount of memory or disk.
type Bytes int64

// K, KB and KiB all mean 2^10, and so on up, as in MariaDB and Docker.
const (
	KiB Bytes = 1 << 10
	MiB Bytes = 1 << 20
	GiB Bytes = 1 << 30
)

// The cap of nine digits keeps every match inside an int64.
var sizePattern = regexp.MustCompile(`(?i)^\d{1,9}(\.\d+)? ?([kmg](i?b)?|b)$|^\d{1,6}(\.\d+)? ?t(i?b)?$`)

// ParseBytes reads a size such as 64MiB or 4K. The unit is required.
func ParseBytes(text string) (Bytes, error) {
	text = strings.TrimSpace(text)
	if !sizePattern.MatchString(text) {
		return 0, fmt.Errorf("%q is not a size; write it with a unit, such as 64MiB", text)
	}
	n, err := units.RAMInBytes(text)
	return Bytes(n), err
}

// FromMiB converts the unit in which datasets store sizes.
func FromMiB(mib float64) Bytes { return Bytes(math.Round(mib * float64(MiB))) }

// MiB returns the size in the unit in which datasets store it.
func (b Bytes) MiB() float64 { return float64(b) / float64(MiB) }

func (b Bytes) String() string { return units.BytesSize(float64(b)) }

// Bandwidth is in bytes a second.
type Bandwidth int64

// ParseBandwidth reads a rate such as 8MiB/s or 8MBps.
func ParseBandwidth(text string) (Bandwidth, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	b, err := ParseBytes(strings.TrimSuffix(strings.TrimSuffix(lower, "/s"), "ps"))
	// Mbps and Mb/s are bits to some readers and bytes to others.
	if err != nil || strings.HasSuffix(text, "bps") || strings.HasSuffix(text, "b/s") && text != lower {
		return 0, fmt.Errorf("%q is not a bandwidth in bytes; write it like 8MiB/s", text)
	}
	return Bandwidth(b), nil
}

// MiBps returns the rate in the unit in which datasets store it.
func (b Bandwidth) MiBps() float64 { return Bytes(b).MiB() }

func (b Bandwidth) String() string { return Bytes(b).String() + "/s" }

// Cores is CPU time per unit of wall time: 0.25 is a quarter of one core.
type Cores float64

// ParseCores reads 25% or 0.25.
func ParseCores(text string) (Cores, error) {
	if f, err := ParseFraction(text); err == nil {
		return Cores(f), nil
	}
	if n, ok := parseFinite(text); ok {
		return Cores(n), nil
	}
	return 0, fmt.Errorf("%q is not a CPU share; write it like 25%% or 0.25", text)
}

func (c Cores) String() string { return Fraction(c).String() }

// Fraction is a part of a whole: 0.1 is 10%.
type Fraction float64

// ParseFraction reads a percentage. The sign is required, because a bare 0.5
// could be half or half a percent.
func ParseFraction(text string) (Fraction, error) {
	digits, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	// Shifting the exponent gives the same float as writing 0.07; dividing 7 by 100 may not.
	if n, ok := parseFinite(strings.TrimSpace(digits) + "e-2"); isPercent && ok {
		return Fraction(n), nil
	}
	return 0, fmt.Errorf("%q is not a percentage; write it like 10%%", text)
}

// Percent returns 10 for a tenth.
func (f Fraction) Percent() float64 { return 100 * float64(f) }

func (f Fraction) String() string {
	return strconv.FormatFloat(math.Round(f.Percent()*100)/100, 'f', -1, 64) + "%"
}

func parseFinite(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}
