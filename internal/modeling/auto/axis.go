package auto

import (
	"math"
	"slices"
	"strconv"

	"harness/internal/dataset"
)

// logarithmicSpan is the ratio of largest to smallest level from which a
// parameter is taken to act by its ratios.
const logarithmicSpan = 8

// noLevel stands for a level that an axis does not have.
const noLevel = -1

// axis is a parameter that varies, or a set of one-hot parameters.
type axis struct {
	// settings names each level, as in "cpu=2".
	settings []string
	role     dataset.Role
	places   []place
	// numeric says that every level is a number, in rising order.
	numeric bool
	// binary says that the levels are 0 and 1.
	binary bool
	// logarithms is of each level over the geometric middle of their range, and nil unless all are positive numbers.
	logarithms []float64
	// absent is the level that says that another parameter has switched this one off.
	absent int32
	name   string
}

// place is where a level lies. The squared distance between two levels is that
// of their positions, plus what each has apart.
type place struct {
	// position runs from 0 to 1.
	position float64
	apart    float64
}

// category is as far from any other as the ends of a range are from each other.
func category() place { return place{position: 0.5, apart: 0.5} }

// newAxis takes sorted levels. A text among numbers, such as "auto", is a category, and the numbers keep their order.
func newAxis(name string, levels []dataset.Value) axis {
	a := axis{name: name, role: dataset.RoleOf(name), places: slices.Repeat([]place{category()}, len(levels)), absent: noLevel}
	var numbers []float64
	var numbered []int
	for i, level := range levels {
		a.settings = append(a.settings, name+"="+level.String())
		if number, ok := asNumber(level); ok {
			numbers, numbered = append(numbers, number), append(numbered, i)
		}
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(numbers)))
	if len(sorted) < 2 || len(sorted) < len(numbers) {
		return a
	}
	position := positioner(sorted)
	for i, level := range numbered {
		a.places[level] = place{position: position(numbers[i])}
	}
	a.numeric = len(numbers) == len(levels) && slices.IsSorted(numbers)
	a.binary = a.numeric && slices.Equal(numbers, []float64{0, 1})
	if a.numeric && numbers[0] > 0 {
		for _, number := range numbers {
			a.logarithms = append(a.logarithms, math.Log(number)-(math.Log(numbers[0])+math.Log(numbers[len(numbers)-1]))/2)
		}
	}
	return a
}

// asNumber also reads a number that is held as a text, as all are in a column with one word in it.
func asNumber(level dataset.Value) (float64, bool) {
	if level.Kind() != dataset.Categorical {
		return level.Float(), true
	}
	number, err := strconv.ParseFloat(level.String(), 64)
	return number, err == nil && finite(number)
}

// positioner takes two or more rising numbers.
func positioner(numbers []float64) func(float64) float64 {
	lowest, second, highest := numbers[0], numbers[1], numbers[len(numbers)-1]
	warp := func(x float64) float64 { return x }
	switch {
	case lowest > 0 && highest >= logarithmicSpan*lowest:
		warp = math.Log
	case lowest == 0 && highest >= float64(max(logarithmicSpan, 2*len(numbers)))*second:
		// Levels such as 0, 1, 4, 16, but not a count from 0 to 9.
		warp = func(x float64) float64 { return math.Asinh(x / second) }
	}
	return func(x float64) float64 { return (warp(x) - warp(lowest)) / (warp(highest) - warp(lowest)) }
}

// ordered reports whether a surface can slide along the axis.
func (a axis) ordered() bool { return a.numeric && len(a.places) > 2 }
