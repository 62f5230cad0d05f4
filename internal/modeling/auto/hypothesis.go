package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"harness/internal/dataset"
)

// levelSpreads is the prior deviation of the target's overall level, in
// spreads: wide enough that the samples alone decide it.
const levelSpreads = 30

// additiveLength is the length of a parameter's own curve, in whole ranges.
const additiveLength = 0.6

// hypothesis is one account of how the target relates to the legacy data: the
// mean and kernel of a Gaussian process, and the noise of a run.
type hypothesis struct {
	*prior
	// guide is nil for direct modeling, which alone may have ceilings or go by utilisation.
	guide       *guide
	ceilings    ceilings
	utilisation utilisation
	// trust is the prior slope of the target against the guide.
	trust float64
	// rough is the share of the guide's roughness that the target repeats.
	rough float64
	// shifts has a distance for each of the guide's slides.
	shifts []float64
	bend   bend
	// weights has an entry for each axis.
	weights []weight
	// warp is how far levels lie apart by their effects in the guide, and not by their own places.
	warp float64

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
	// noise is the variance of one run. It changes by noiseTilt with the guide's
	// value, and follows a share noisePattern of the changes in the guide's own noise.
	noise, noiseTilt, noisePattern float64
	// cacheTilt is the logarithm of how many times a demand's own deviation and noise grow over a cache's range.
	cacheTilt float64
}

// weight is how much an axis matters: in its own terms, and as its share of the distance between points.
type weight struct{ own, relevance float64 }

// placedLevel is a level as one hypothesis sees it.
type placedLevel struct {
	place
	// effect is the level's position among the guide's main effects.
	effect float64
	level  int32
}

// placedPoint is a point as one hypothesis sees it.
type placedPoint struct {
	point int
	mean  float64
	// value is the guide's or the ceilings', in spreads.
	value         float64
	nugget, noise float64
	// shared is the deviation that the point has in common with the others of its region.
	shared float64
	region int32
	// hindsight is what a sample here would gain in log likelihood from a mean that has seen later samples.
	hindsight float64
	// gain multiplies the terms in the parameters.
	gain float64
	// regime tells which resources are the limit, in lengths.
	regime   []float64
	levels   []placedLevel
	features []float64
}

// place overwrites s, reusing its memory.
func (h *hypothesis) place(s *placedPoint, point int) {
	*s = placedPoint{point: point, nugget: h.nugget, noise: h.noise, gain: 1, regime: s.regime[:0], levels: s.levels[:0], features: s.features[:0]}
	for k, level := range h.levels[point] {
		at := h.axes[k].places[level]
		s.levels = append(s.levels, placedLevel{place: at, level: level})
		s.features = append(s.features, h.trend*h.weights[k].own*3*(at.position-0.5))
	}
	switch {
	case h.guide != nil:
		h.placeOnGuide(s)
	case h.utilisation.demands != nil:
		h.placeByUtilisation(s)
	case len(h.ceilings.axes) > 0:
		s.mean, s.regime = h.ceilings.at(h.layout, point, s.regime)
		s.value = s.mean / h.spread
		for i, share := range s.regime {
			s.features = append(s.features, 2*h.steep*share)
			s.regime[i] = 2 * h.regimeRate * share
		}
		s.features = append(s.features, h.slope*s.value)
	}
	if h.ofDemand {
		h.tiltByCaches(s)
	}
}

// tiltByCaches lets a demand be erratic at one end of a cache's range alone. A large cache defers writes, which then come in bursts.
func (h *hypothesis) tiltByCaches(s *placedPoint) {
	for k, a := range h.axes {
		if a.role == dataset.Cache {
			factor := math.Exp(2 * h.cacheTilt * (s.levels[k].position - 0.5))
			s.nugget, s.noise = factor*s.nugget, factor*s.noise
		}
	}
}

func (h *hypothesis) placeOnGuide(s *placedPoint) {
	g, point := h.guide, s.point
	value := g.smooth[point]
	for i, shift := range h.shifts {
		if shift != 0 {
			along := g.slides[i]
			value += along.lines[point].at(s.levels[along.axis].position+shift) - g.smooth[point]
		}
	}
	value = h.bend.apply(h.layout, point, value+h.rough*g.rough[point])
	s.mean, s.value = h.trust*value, value/g.spread
	size := min(max(s.value, -2), 2)
	s.gain = math.Exp(h.tilt * size)
	s.nugget = h.nugget*square(s.gain) + square(h.trust)*g.doubt[point]
	s.noise *= math.Exp(2 * (h.noiseTilt*size + h.noisePattern*g.noisiness[point]))
	for k, t := range g.main {
		cell := t.cells[point]
		s.levels[k].effect = g.positions[k][cell]
		s.features = append(s.features, h.effect*h.weights[k].own*g.standardized[k][cell])
	}
	floats.Scale(s.gain, s.features[:len(h.axes)])
	s.features = append(s.features, h.slope*s.value)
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
	width := 4*axes + 1 + len(h.guides)
	numbers, levels := make([]float64, len(points)*width), make([]placedLevel, len(points)*axes)
	for i, point := range points {
		own := numbers[i*width : (i+1)*width : (i+1)*width]
		placed[i] = placedPoint{regime: own[:axes:axes], features: own[axes:], levels: levels[i*axes : (i+1)*axes : (i+1)*axes]}
		h.place(&placed[i], point)
	}
	return placed
}

// kernel is the prior covariance of the true values at two points. Its curved terms are rational quadratics.
func (h *hypothesis) kernel(a, b *placedPoint) float64 {
	var distance, additive float64
	others := b.levels[:len(a.levels)]
	for k, w := range h.weights[:len(a.levels)] {
		x, y, own := &a.levels[k], &others[k], w.own*w.own
		if x.level == y.level {
			additive += own
			continue
		}
		gap := (1-h.warp)*(square(x.position-y.position)+x.apart+y.apart) + h.warp*square(x.effect-y.effect)
		distance += w.relevance * gap
		additive += own / (1 + gap*(1/(additiveLength*additiveLength)))
	}
	gap := square(a.value - b.value)
	distance = 3*distance*h.jointRate + gap*h.valueRate
	for i, slope := range a.regime {
		distance += square(slope - b.regime[i])
	}
	sum := square(levelSpreads*h.spread) + floats.Dot(a.features, b.features) +
		a.gain*b.gain*(h.additive*additive+h.joint/square(1+distance/2)) +
		h.curve/(1+gap*square(h.curveRate))
	if a.region == b.region {
		sum += a.shared * b.shared
	}
	if a.point == b.point {
		sum += a.nugget
	}
	return sum
}
