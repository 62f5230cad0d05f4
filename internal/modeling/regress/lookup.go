package regress

import "slices"

// Lookup is the regressor that does not interpolate: it knows its points and nothing else.
type Lookup struct{ points []Point }

// NewLookup takes points whose features all differ.
func NewLookup(points []Point) Lookup {
	return Lookup{slices.SortedFunc(slices.Values(points), func(a, b Point) int { return slices.Compare(a.X, b.X) })}
}

// At returns the observation at x, if there is one.
func (l Lookup) At(x []float64) (float64, bool) {
	i, found := slices.BinarySearchFunc(l.points, x, func(p Point, x []float64) int { return slices.Compare(p.X, x) })
	if !found {
		return 0, false
	}
	return l.points[i].Y, true
}
