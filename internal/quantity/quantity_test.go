package quantity

import (
	"strings"
	"testing"
)

func checkParse[T comparable](t *testing.T, parse func(string) (T, error), accepted map[string]T, refused ...string) {
	t.Helper()
	for text, want := range accepted {
		if got, err := parse(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range refused {
		if got, err := parse(text); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%q: got %v, %v; want an error that quotes it", text, got, err)
		}
	}
}

func TestParseBytes(t *testing.T) {
	checkParse(t, ParseBytes, map[string]Bytes{"4K": 4096, "64M": 64 << 20, "64MB": 64 << 20, "64 MiB": 64 << 20, "1.5g": 3 << 29, "512b": 512},
		"", "64", "-1M", "1e3M", "9999999999G", "64 apples")
}

func TestParseBandwidth(t *testing.T) {
	checkParse(t, ParseBandwidth, map[string]Bandwidth{"8MiB/s": 8 << 20, "8MBps": 8 << 20, "512K/s": 512 << 10}, "8", "8Mbps", "8Mb/s", "fast")
}

func TestParseShares(t *testing.T) {
	checkParse(t, ParseCores, map[string]Cores{"25%": 0.25, "0.25": 0.25, "200%": 2}, "", "NaN", "Inf", "half")
	checkParse(t, ParseFraction, map[string]Fraction{"7%": 0.07, "10 %": 0.1, "0.5%": 0.005}, "0.5", "%", "NaN%")
}

func TestStringsAndStoredUnits(t *testing.T) {
	for got, want := range map[string]string{
		FromMiB(64).String(): "64MiB", Bandwidth(8 * MiB).String(): "8MiB/s", Cores(0.07).String(): "7%", Fraction(0.12345).String(): "12.35%",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if GiB.MiB() != 1024 || Bandwidth(512*KiB).MiBps() != 0.5 {
		t.Errorf("1GiB is %v MiB, and 512KiB/s is %v MiB/s", GiB.MiB(), Bandwidth(512*KiB).MiBps())
	}
}

func TestParseBool(t *testing.T) {
	for text, want := range map[string][2]bool{"ON": {true, true}, "yes": {true, true}, "False": {false, true}, "1": {}, "": {}} {
		if on, ok := ParseBool(text); on != want[0] || ok != want[1] {
			t.Errorf("%q: got %v, %v", text, on, ok)
		}
	}
}
