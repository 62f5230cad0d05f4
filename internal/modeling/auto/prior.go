package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Amplitudes are log-normal, as multiples of the surface's spread. Each has a
// median and a width, the deviation of its logarithm.
const (
	overallWidth = 0.67

	slopeMedian, slopeWidth       = 0.1, 0.4
	curveMedian, curveWidth       = 0.12, 0.88
	effectMedian, effectWidth     = 0.062, 1.3
	trendMedian, trendWidth       = 0.035, 1.6
	additiveMedian, additiveWidth = 0.093, 1.3
	jointMedian, jointWidth       = 0.11, 0.94
	nuggetMedian, nuggetWidth     = 0.0076, 0.95
	steepMedian, steepWidth       = 0.02, 0.91
	otherMedian, otherWidth       = 0.15, 1.2
)

// Lengths are log-normal too: in spreads for the legacy value, and in whole
// ranges for the parameters.
const (
	curveLength, curveLengthWidth   = 2.0, 0.66
	jointLength, jointLengthWidth   = 0.84, 0.38
	jointValue, jointValueWidth     = 1.5, 0.81
	regimeLength, regimeLengthWidth = 2.2, 1.2
	additiveLength                  = 0.65
	relevanceWidth                  = 0.65
)

const (
	// directChance is the prior chance that no legacy dataset is of use, and
	// weakChance that one is of use only in part.
	directChance, weakChance = 0.1, 0.12
	// directGain multiplies the amplitudes when they have the whole surface to explain.
	directGain = 2.8
	// slideChance is the prior chance that the surface moved along a given
	// axis, and slideWidth the deviation of such a move, in whole ranges.
	slideChance, slideWidth = 0.21, 0.42
	// inherited is how much an axis's relevance grows with its
	// importance in the legacy data.
	inherited = 2.6
	// roughKept and roughWidth are the mean and deviation of the share of the
	// legacy data's roughness that the target repeats.
	roughKept, roughWidth = 1.0, 0.4
	// roughNugget is how much of that roughness the target has of its own.
	roughNugget = 0.16
	// repeatability is the relative noise that any measurement is expected to have.
	repeatability = 0.008
	// noisyWeak raises weakChance by the share of the legacy data's spread that is noise.
	noisyWeak = 1.0
	// tiltWidth is the deviation of the change in the curved terms' logarithm
	// for one spread of legacy value.
	tiltWidth = 0.31
	// ownWidth is the width of an axis's share of the linear terms.
	ownWidth = 0.98
	// directNugget multiplies the nugget of direct modeling.
	directNugget = 1.7
	// unknownSpread is assumed until samples or legacy data show a spread.
	unknownSpread = 0.5
)

// prior turns standard normal coordinates into a hypothesis.
type prior struct {
	*layout
	guides []*guide
	// spread is the deviation of the target's surface, as far as it is known.
	spread float64
	// roughness is the deviation of each guide's remainder.
	roughness []float64
}

func newPrior(l *layout, guides []*guide, observed []observation) *prior {
	p := &prior{layout: l, guides: guides, spread: unknownSpread}
	values := make([]float64, len(observed))
	for i, o := range observed {
		values[i] = o.value
	}
	expected := 0.0
	for _, g := range guides {
		expected += g.spread / float64(len(guides))
		p.roughness = append(p.roughness, math.Sqrt(stat.MomentAbout(2, g.rough, 0, nil)))
	}
	if expected > leastSpread {
		p.spread = expected
	}
	if len(values) > 1 {
		// What was expected counts as one more sample, on a logarithmic scale.
		count, seen := float64(len(values)), max(stat.StdDev(values, nil), p.spread/100)
		if !finite(seen) {
			seen = p.spread
		}
		p.spread = math.Pow(seen, 1-1/count) * math.Pow(p.spread, 1/count)
	}
	return p
}

// The coordinates of a hypothesis. Two for each axis follow these.
const (
	atGuide = iota
	atTrust
	atOverall
	atSlope
	atCurve
	atEffect
	atTrend
	atAdditive
	atJoint
	atNugget
	atOther
	atCurveLength
	atJointLength
	atJointValue
	atRough
	atTilt
	atSteep
	atRegime
	atAxes
)

func (p *prior) dimensions() int { return atAxes + 2*len(p.axes) }

// decode overwrites h, reusing its memory.
func (p *prior) decode(h *hypothesis, u []float64) {
	logNormal := func(at int, median, width float64) float64 { return median * math.Exp(width*u[at]) }
	*h = hypothesis{prior: p, relevance: h.relevance[:0], own: h.own[:0], shifts: h.shifts[:0]}
	size, roughness := p.spread*directGain, 0.0
	if pick := (distuv.UnitNormal.CDF(u[atGuide]) - directChance) / (1 - directChance); pick > 0 && len(p.guides) > 0 {
		chosen := min(int(pick*float64(len(p.guides))), len(p.guides)-1)
		h.guide, roughness = p.guides[chosen], p.roughness[chosen]
		noise := min(1, math.Hypot(roughness, repeatability)/h.guide.spread)
		h.trust = min(1, distuv.UnitNormal.CDF(u[atTrust])/(weakChance+noisyWeak*noise))
		size = h.trust*math.Sqrt(h.guide.spread*p.spread) + (1-h.trust)*size
	}
	size *= logNormal(atOverall, 1, overallWidth)

	h.slope = size * logNormal(atSlope, slopeMedian, slopeWidth)
	h.effect = size * logNormal(atEffect, effectMedian, effectWidth)
	h.trend = size * logNormal(atTrend, trendMedian, trendWidth)
	h.steep = size * logNormal(atSteep, steepMedian, steepWidth)
	h.regimeRate = 1 / logNormal(atRegime, regimeLength, regimeLengthWidth)
	h.other = size * logNormal(atOther, otherMedian, otherWidth)
	h.curve = square(size * logNormal(atCurve, curveMedian, curveWidth))
	h.additive = square(size * logNormal(atAdditive, additiveMedian, additiveWidth))
	h.joint = square(size * logNormal(atJoint, jointMedian, jointWidth))
	h.nugget = square(logNormal(atNugget, 1, nuggetWidth)) * (square(size*nuggetMedian*(h.trust+(1-h.trust)*directNugget)) + square(roughNugget*roughness) + square(min(repeatability, p.spread)))
	h.curveRate = 1 / logNormal(atCurveLength, curveLength, curveLengthWidth)
	h.jointRate = 1 / square(logNormal(atJointLength, jointLength, jointLengthWidth))
	h.valueRate = 1 / square(logNormal(atJointValue, jointValue, jointValueWidth))
	h.rough = min(max(roughKept+roughWidth*u[atRough], 0), 1)
	h.tilt = tiltWidth * u[atTilt]

	total := 0.0
	for k := range p.axes {
		relevance := logNormal(atAxes+2*k, 1, relevanceWidth)
		h.own = append(h.own, logNormal(atAxes+2*k, 1, ownWidth))
		if h.guide != nil {
			relevance *= 1 + inherited*h.guide.importance[k]
		}
		h.relevance = append(h.relevance, square(relevance))
		total += square(relevance)
	}
	for k := range h.relevance {
		h.relevance[k] /= total
	}
	floats.Scale(1/floats.Norm(h.own, 2), h.own)
	if h.guide == nil {
		return
	}
	// A normal coordinate inside the threshold means no move at all.
	threshold := distuv.UnitNormal.Quantile(1 - min(slideChance*3/float64(max(len(h.guide.slides), 3)), 1)/2)
	for _, s := range h.guide.slides {
		x := u[atAxes+2*s.axis+1]
		h.shifts = append(h.shifts, math.Copysign(max(math.Abs(x)-threshold, 0), x)*slideWidth)
	}
}
