package auto

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// maxBins keeps an effect of a finely divided number from fitting noise.
	maxBins = 16
	// pairedAxes is how many of the strongest axes have their interactions fitted.
	pairedAxes = 6
	sweeps     = 8
)

// effects splits a surface into a main effect for each axis, interactions of
// pairs of axes, and a remainder (a functional analysis of variance).
type effects struct {
	main []term // by axis
	// positions and standardized have each main effect again, from 0 to 1 and with a deviation of 1.
	positions, standardized [][]float64
	// importance is the deviation of each axis's terms, with a mean square of 1.
	importance []float64
}

// term is a table of effects, and the cell that each point falls in.
type term struct {
	cells  []uint16
	values []float64
	// absent is the cell that has no effect, as its axis is switched off there.
	absent int32
}

// newEffects decomposes centred values, which has an entry for each point.
func newEffects(l *layout, values []float64) (e effects, rest []float64) {
	rest, e.importance = slices.Clone(values), make([]float64, len(l.axes))
	for k := range l.axes {
		e.main = append(e.main, mainTerm(l, k))
	}
	// Small steps share an effect among axes that say the same, as an option and its parent do.
	for sweep := range 2 * sweeps {
		for _, t := range e.main {
			t.absorb(rest, min(1, float64(sweep+1)/sweeps))
		}
	}
	strongest := make([]int, len(l.axes))
	for k, t := range e.main {
		strongest[k], e.importance[k] = k, t.variance()
		positions, standardized := slices.Clone(t.values), slices.Clone(t.values)
		floats.Scale(1/max(floats.Max(t.values)-floats.Min(t.values), leastSpread), positions)
		floats.Scale(1/max(math.Sqrt(t.variance()), leastSpread), standardized)
		e.positions, e.standardized = append(e.positions, positions), append(e.standardized, standardized)
	}
	total := floats.Sum(e.importance) + math.SmallestNonzeroFloat64
	rank := func(k int) float64 { return math.Round(1e9 * e.importance[k] / total) }
	slices.SortStableFunc(strongest, func(a, b int) int { return cmp.Compare(rank(b), rank(a)) })
	strongest = strongest[:min(len(strongest), pairedAxes)]
	for i, a := range strongest {
		for _, b := range strongest[:i] {
			t := pairTerm(e.main[a], e.main[b])
			if 2*len(t.values) > len(values) {
				continue
			}
			t.absorb(rest, 1)
			e.importance[a] += t.variance()
			e.importance[b] += t.variance()
		}
	}
	mean := stat.Mean(e.importance, nil)
	for k, variance := range e.importance {
		e.importance[k] = 1
		if mean > square(leastSpread) {
			e.importance[k] = math.Sqrt(variance / mean)
		}
	}
	return e, rest
}

func mainTerm(l *layout, k int) term {
	levels := len(l.axes[k].places)
	bins := min(levels, maxBins)
	if !l.axes[k].numeric {
		bins = min(levels, math.MaxUint8)
	}
	t := term{cells: make([]uint16, len(l.levels)), values: make([]float64, bins), absent: l.axes[k].absent}
	for point, row := range l.levels {
		t.cells[point] = uint16(int(row[k]) * bins / levels)
	}
	return t
}

func pairTerm(a, b term) term {
	t := term{cells: make([]uint16, len(a.cells)), values: make([]float64, len(a.values)*len(b.values)), absent: noLevel}
	for point := range t.cells {
		t.cells[point] = a.cells[point]*uint16(len(b.values)) + b.cells[point]
	}
	return t
}

// absorb moves a share of each cell's mean from rest into the term: one step
// of backfitting.
func (t term) absorb(rest []float64, share float64) {
	steps, counts := make([]float64, len(t.values)), make([]float64, len(t.values))
	for point, cell := range t.cells {
		steps[cell] += rest[point]
		counts[cell]++
	}
	var mean float64
	if t.absent != noLevel {
		// What the other levels have in common is the parent's effect.
		steps[t.absent], counts[t.absent] = 0, 0
		mean = floats.Sum(steps) / floats.Sum(counts)
	}
	for cell, count := range counts {
		steps[cell] = share * (steps[cell] - mean*count) / max(count, 1)
	}
	floats.Add(t.values, steps)
	for point, cell := range t.cells {
		rest[point] -= steps[cell]
	}
}

func (t term) variance() float64 {
	sum := 0.0
	for _, cell := range t.cells {
		sum += square(t.values[cell])
	}
	return sum / float64(len(t.cells))
}
