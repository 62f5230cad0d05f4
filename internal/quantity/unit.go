package quantity

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// Dimension is what a unit measures.
type Dimension string

// The dimensions of the units that programs print.
const (
	Count Dimension = "count"
	Time  Dimension = "time"
	Size  Dimension = "size"
)

// Unit is what a program prints after a number, such as k, ms or MiB/s.
type Unit struct {
	Dimension Dimension
	// Scale is in ones, nanoseconds or bytes.
	Scale float64
	// Per is what follows the slash, such as s or op.
	Per string
	// sizeScale is a lone prefix's scale as a size: ls and du print 4K for 4 KiB.
	sizeScale float64
}

var (
	nanoseconds = map[string]float64{
		"ns": 1, "nsec": 1, "nanosecond": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "usec": 1e3, "microsecond": 1e3,
		"ms": 1e6, "msec": 1e6, "millisecond": 1e6, "s": 1e9, "sec": 1e9, "second": 1e9,
		"m": 60e9, "min": 60e9, "minute": 60e9, "h": 3600e9, "hr": 3600e9, "hour": 3600e9,
	}
	prefixedUnit = regexp.MustCompile(`^(?:([kKMGTP])(i?))?(B|[Bb]ytes?|b|bits?|ops?|req|IOPS|)(ps)?$`)
)

// ParseUnit reads a unit. Unlike in an experiment's sizes, kB and MB are powers of 1000, as dd and fio print them.
func ParseUnit(text string) (Unit, error) {
	name, per, _ := strings.Cut(text, "/")
	if timeScale(per) == nanoseconds["s"] {
		per = "s"
	}
	if scale := timeScale(name); scale > 0 {
		return Unit{Dimension: Time, Scale: scale, Per: per}, nil
	}
	parts := prefixedUnit.FindStringSubmatch(name)
	if parts == nil || text == "" || name == "ps" {
		return Unit{}, fmt.Errorf("%q is not a known unit; use one such as ms, s, MiB, MB/s, Mbit/s or k", text)
	}
	prefix, binary, base, perSecond := parts[1], parts[2] != "", parts[3], parts[4] != ""
	power := float64(strings.Index("KMGTP", strings.ToUpper(prefix)) + 1)
	if prefix == "" {
		power = 0
	}
	u := Unit{Dimension: Count, Scale: math.Pow(1000, power), Per: per}
	if binary {
		u.Scale = math.Pow(1024, power)
	}
	if perSecond {
		u.Per = "s"
	}
	switch strings.TrimSuffix(base, "s") {
	case "B", "Byte", "byte":
		u.Dimension = Size
	case "b", "bit":
		u.Dimension, u.Scale = Size, u.Scale/8
	case "":
		u.sizeScale = math.Pow(1024, power)
	}
	return u, nil
}

func timeScale(name string) float64 {
	if scale, known := nanoseconds[name]; known || len(name) <= len("ms") {
		return scale
	}
	return nanoseconds[strings.TrimSuffix(name, "s")]
}

// Convert gives an amount of this unit in another. A target with nothing after a slash takes any, so ns/op converts to ms.
func (u Unit) Convert(amount float64, to Unit) (_ float64, ok bool) {
	if to.Dimension == Size && u.sizeScale > 0 {
		u.Dimension, u.Scale = Size, u.sizeScale
	}
	// A count's rate is often named apart from its number, as in IOPS=19.8k.
	samePer := to.Per == "" || u.Per == to.Per || u.Dimension == Count && u.Per == ""
	return amount * u.Scale / to.Scale, u.Dimension == to.Dimension && samePer
}
