package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// levelSpreads is the prior deviation of the target's overall level, in
// spreads: wide enough that the samples alone decide it.
const levelSpreads = 30

// hypothesis is one account of how the target relates to the legacy data: the
// mean and kernel of a Gaussian process.
type hypothesis struct {
	*prior
	// guide is nil for direct modeling.
	guide *guide
	// trust is the prior slope of the target against the guide.
	trust float64
	// rough is the share of the guide's roughness that the target repeats.
	rough float64
	// shifts has a distance for each of the guide's slides.
	shifts []float64
	// relevance has a share for each axis.
	relevance []float64
	// own has a factor for each axis's linear terms, with squares that sum to 1.
	own []float64

	// Deviations of the linear terms: in the guide's value, its main effects and
	// its slopes, the parameters, and the other guides' values.
	slope, effect, steep, trend, other float64
	// Variances of the curved terms: in the guide's value, in each parameter
	// alone, and in all together.
	curve, additive, joint float64
	// Inverse lengths.
	curveRate, regimeRate float64
	// Inverse squared lengths.
	jointRate, valueRate float64
	// nugget is the variance that each point has to itself, and tilt how that
	// and the terms in the parameters change with the guide's value.
	nugget, tilt float64
}

// placedPoint is a point as one hypothesis sees it.
type placedPoint struct {
	point int
	mean  float64
	// value is the guide's, in spreads.
	value  float64
	nugget float64
	// gain multiplies the terms in the parameters.
	gain float64
	// regime is the guide's slopes, in lengths.
	regime    []float64
	positions []float64
	features  []float64
}

// place overwrites s, reusing its memory.
func (h *hypothesis) place(s *placedPoint, point int) {
	*s = placedPoint{point: point, nugget: h.nugget, gain: 1, regime: s.regime[:0], positions: s.positions[:0], features: s.features[:0]}
	for k, level := range h.levels[point] {
		position := h.axes[k].positions[level]
		s.positions = append(s.positions, position)
		if !h.axes[k].categorical {
			s.features = append(s.features, h.trend*h.own[k]*3*(position-0.5))
		}
	}
	g := h.guide
	if g == nil {
		return
	}
	value := g.values[point] - (1-h.rough)*g.rough[point]
	for i, shift := range h.shifts {
		if shift != 0 {
			along := g.slides[i]
			value += along.lines[point].at(s.positions[along.axis]+shift) - g.values[point]
		}
	}
	s.mean, s.value = h.trust*value, value/g.spread
	s.gain = math.Exp(h.tilt * min(max(s.value, -2), 2))
	floats.Scale(s.gain, s.features)
	s.nugget = h.nugget*square(s.gain) + square(h.trust)*g.doubt[point]
	s.features = append(s.features, h.slope*s.value)
	for _, t := range g.main {
		s.features = append(s.features, h.effect*t.at(point)/g.spread)
	}
	for _, along := range g.slides {
		slope := along.slopes[point] / g.spread
		s.features = append(s.features, h.steep*slope)
		s.regime = append(s.regime, h.regimeRate*slope)
	}
	for _, other := range h.guides {
		if other != g {
			s.features = append(s.features, h.other*(other.values[point]/other.spread-s.value))
		}
	}
}

func (h *hypothesis) placeAll(points []int) []placedPoint {
	placed := make([]placedPoint, len(points))
	axes := len(h.axes)
	width := 5*axes + len(h.guides)
	memory := make([]float64, len(points)*width)
	for i, point := range points {
		own := memory[i*width : (i+1)*width : (i+1)*width]
		placed[i] = placedPoint{positions: own[:axes:axes], regime: own[axes : 2*axes : 2*axes], features: own[2*axes:]}
		h.place(&placed[i], point)
	}
	return placed
}

// kernel is the prior covariance of the true values at two points.
func (h *hypothesis) kernel(a, b *placedPoint) float64 {
	var distance, additive float64
	for k, relevance := range h.relevance {
		// Categories are whole numbers apart, so the cap makes them equidistant.
		gap := square(a.positions[k] - b.positions[k])
		if gap > 1 {
			gap = 1
		}
		distance += relevance * gap
		additive += relevance / (1 + gap*(1/(additiveLength*additiveLength)))
	}
	gap, regime := a.value-b.value, 0.0
	for i, slope := range a.regime {
		regime += square(slope - b.regime[i])
	}
	sum := square(levelSpreads*h.spread) + floats.Dot(a.features, b.features) +
		a.gain*b.gain*(h.additive*additive+h.joint*matern(math.Sqrt(3*distance*h.jointRate+gap*gap*h.valueRate+regime))) +
		h.curve/(1+square(gap*h.curveRate))
	if a.point == b.point {
		sum += a.nugget
	}
	return sum
}

// matern is the Matérn 3/2 correlation at a distance given in lengths.
func matern(distance float64) float64 {
	const root3 = 1.7320508075688772
	return (1 + root3*distance) * math.Exp(-root3*distance)
}
