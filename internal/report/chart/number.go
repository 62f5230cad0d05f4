package chart

import (
	"math"
	"strconv"
	"strings"
)

// Number writes a measurement with its whole part in full, and otherwise three figures.
func Number(n float64) string {
	if size := math.Abs(n); size >= 1000 && size < 1e12 {
		return grouped(math.Round(n))
	}
	return figures(n, 3)
}

// Within is like Number, with up to seven figures where those are needed to reach the first figure of its margin.
func Within(n, margin float64) string {
	needed := min(math.Floor(math.Log10(math.Abs(n)))-math.Floor(math.Log10(margin))+1, 7)
	if margin > 0 && needed > max(3, math.Log10(math.Abs(n))+1) {
		return figures(n, int(needed))
	}
	return Number(n)
}

// Brief writes three figures in about five characters.
func Brief(n float64) string {
	for i, prefix := range []string{"G", "M", "k"} {
		if unit := math.Pow(1000, float64(3-i)); math.Abs(n) >= max(unit, 10_000) && math.Abs(n) < 1e12 {
			return figures(n/unit, 3) + prefix
		}
	}
	return Number(n)
}

// Percent writes a share, 0.123 as 12.3%.
func Percent(share float64) string {
	if percent := 100 * share; math.Abs(percent) < 99.95 {
		return strconv.FormatFloat(percent, 'f', 1, 64) + "%"
	}
	return Number(100*share) + "%"
}

func figures(n float64, count int) string {
	text := strconv.FormatFloat(n+0, 'g', count, 64)
	if rounded, _ := strconv.ParseFloat(text, 64); math.Abs(rounded) >= 1000 && math.Abs(rounded) < 1e12 {
		return grouped(rounded)
	}
	return text
}

func grouped(n float64) string {
	text := strconv.FormatFloat(n, 'f', -1, 64)
	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// RoundUp returns the first number at or above n that makes a tidy end for an axis.
func RoundUp(n float64) float64 {
	if n <= 0 {
		return 0
	}
	decade := math.Pow(10, math.Floor(math.Log10(n)))
	for _, lead := range []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10} {
		if lead*decade >= n*(1-1e-9) {
			return lead * decade
		}
	}
	return n
}
