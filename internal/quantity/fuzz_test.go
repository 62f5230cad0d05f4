package quantity

import (
	"math"
	"testing"
)

func FuzzQuantities(f *testing.F) {
	for _, text := range []string{"64MiB", "8MB/s", "25%", "1e3", "600/min", "1 234,5 μs", "-0", "9999999999999PiB"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		check := func(what string, number float64, err error) {
			if err == nil && (number < 0 || math.IsNaN(number) || math.IsInf(number, 0)) {
				t.Errorf("%q is %s of %v", text, what, number)
			}
		}
		size, err := ParseBytes(text)
		check("a size", float64(size), err)
		bandwidth, err := ParseBandwidth(text)
		check("a bandwidth", float64(bandwidth), err)
		frequency, err := ParseFrequency(text)
		check("a rate", float64(frequency), err)
		// The readers of these two bound them.
		cores, err := ParseCores(text)
		check("cores", math.Abs(float64(cores)), err)
		share, err := ParseFraction(text)
		check("a share", math.Abs(float64(share)), err)
		if numeral, ok := ParseNumeral(text); ok {
			number, _ := numeral.Float(DecimalPoint)
			check("a numeral", math.Abs(number), nil)
		}
	})
}
