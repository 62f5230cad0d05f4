package chart

import (
	"image/color"
	"slices"
	"testing"
)

func TestNumbers(t *testing.T) {
	for n, want := range map[float64][2]string{
		0: {"0", "0"}, 0.012345: {"0.0123", "0.0123"}, 999.7: {"1,000", "1,000"}, 1234.5: {"1,235", "1,235"},
		-123456: {"-123,456", "-123k"}, 15363: {"15,363", "15.4k"}, 2.5e9: {"2,500,000,000", "2.5G"}, 3e15: {"3e+15", "3e+15"},
	} {
		if got := [2]string{Number(n), Brief(n)}; got != want {
			t.Errorf("%v is written as %q, not %q", n, got, want)
		}
	}
}

func TestRampsDarkenInGrey(t *testing.T) {
	for _, ramp := range [][]Colour{Cool(), Warm()} {
		for i := 1; i < len(ramp); i++ {
			if color.Gray16Model.Convert(ramp[i]).(color.Gray16).Y >= color.Gray16Model.Convert(ramp[i-1]).(color.Gray16).Y {
				t.Errorf("%06x is no darker than %06x", ramp[i], ramp[i-1])
			}
		}
	}
}

func TestAScaleAcrossDecadesIsLogarithmic(t *testing.T) {
	scale := NewScale(Axis{}, Cool(), []float64{0, 1, 100, 10_000})
	if zero, middle, top := scale.Shade(0), scale.Shade(101), scale.Shade(10_000); zero != 0 || middle != shades/2 || top < shades-2 {
		t.Errorf("the shades are %d, %d and %d of %d", zero, middle, top, shades)
	}
	if NewScale(Axis{}, Cool(), []float64{-1, 1, 10_000}).Log {
		t.Error("a negative value is on a log scale")
	}
}

func TestAnAxisHasAFewRoundTicks(t *testing.T) {
	labels := func(a Axis) (texts []string) {
		for _, tick := range a.ticks() {
			texts = append(texts, tick.Label)
		}
		return texts
	}
	if got := labels(Axis{Min: 0.015, Max: 0.6, Log: true}); !slices.Equal(got, []string{"0.02", "0.05", "0.1", "0.2", "0.5"}) {
		t.Errorf("a log axis has %q", got)
	}
	for _, a := range []Axis{
		{Max: 100}, {Max: 1250}, {Min: -0.31, Max: 0.33}, {Min: 99.99, Max: 100.01}, {Max: 2.1, Whole: true}, {Max: 41, Whole: true},
		{Min: -60, Max: 200}, {Max: 3e-20}, {Min: -1e100, Max: 1e100}, {Min: 3, Max: 9, Log: true},
	} {
		got := labels(a)
		t.Log(a.Min, a.Max, got)
		if len(got) < 3 || len(got) > 9 || slices.ContainsFunc(got, func(label string) bool { return len(label) > 8 }) {
			t.Errorf("%v to %v has %q", a.Min, a.Max, got)
		}
	}
}
