package auto

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// edgeSlope is how much of its last slope a line keeps beyond its last level.
	edgeSlope = 0.63
	// leastStep keeps a slope between close levels from being mostly noise.
	leastStep = 1.0 / 10
)

// slide reads a surface at a distance along one axis. A faster disk or a larger
// database moves a surface along an axis, which no map of values can express.
type slide struct {
	axis int
	// lines holds, for each point, the line of points that differ from it only
	// on this axis.
	lines []*line
	// slopes holds the surface's slope along the axis at each point, centred.
	// It tells where the axis is the bottleneck.
	slopes []float64
}

// line is a surface's values at rising positions.
type line struct{ positions, values []float64 }

// newSlides returns a slide for each ordered axis along which most points have
// a neighbour.
func newSlides(l *layout, values []float64) []slide {
	// A point's signature is the sum of a random code for each of its levels,
	// so taking one code away names its line.
	random := rand.New(rand.NewPCG(0, 0))
	codes := make([][]uint64, len(l.axes))
	signatures := make([]uint64, len(l.levels))
	for k, a := range l.axes {
		for range a.places {
			codes[k] = append(codes[k], random.Uint64())
		}
		for point, row := range l.levels {
			signatures[point] += codes[k][row[k]]
		}
	}
	var slides []slide
	for k, a := range l.axes {
		if !a.ordered() {
			continue
		}
		s := slide{axis: k, lines: make([]*line, len(l.levels))}
		named := map[uint64]*line{}
		for point, row := range l.levels {
			name := signatures[point] - codes[k][row[k]]
			if named[name] == nil {
				named[name] = &line{}
			}
			through := named[name]
			through.positions = append(through.positions, a.places[row[k]].position)
			through.values = append(through.values, values[point])
			s.lines[point] = through
		}
		if 2*len(named) <= len(l.levels) {
			s.measureSlopes(l)
			slides = append(slides, s)
		}
	}
	return slides
}

func (s *slide) measureSlopes(l *layout) {
	places := l.axes[s.axis].places
	step := max(1/float64(len(places)-1), leastStep)
	s.slopes = make([]float64, len(s.lines))
	for point, through := range s.lines {
		position := places[l.levels[point][s.axis]].position
		below, above := max(position-step, 0), min(position+step, 1)
		s.slopes[point] = (through.at(above) - through.at(below)) / (above - below)
	}
	floats.AddConst(-stat.Mean(s.slopes, nil), s.slopes)
}

func (l *line) at(position float64) float64 {
	last := len(l.positions) - 1
	if last == 0 {
		return l.values[0]
	}
	inside := min(max(position, l.positions[0]), l.positions[last])
	above, _ := slices.BinarySearch(l.positions, inside)
	above = max(above, 1)
	slope := (l.values[above] - l.values[above-1]) / (l.positions[above] - l.positions[above-1])
	// One step is as far as the slope between two noisy values can be trusted.
	step := l.positions[above] - l.positions[above-1]
	beyond := min(max(position-inside, -step), step)
	return l.values[above] + slope*(inside-l.positions[above]+edgeSlope*beyond)
}
