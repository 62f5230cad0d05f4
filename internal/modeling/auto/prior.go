package auto

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Amplitudes are log-normal, as multiples of the surface's spread. Each has a
// median and a width, the deviation of its logarithm.
const (
	overallWidth = 0.7

	slopeMedian, slopeWidth       = 0.15, 0.7
	curveMedian, curveWidth       = 0.08, 1.0
	effectMedian, effectWidth     = 0.1, 1.0
	trendMedian, trendWidth       = 0.06, 1.0
	additiveMedian, additiveWidth = 0.05, 1.0
	jointMedian, jointWidth       = 0.12, 1.0
	nuggetMedian, nuggetWidth     = 0.035, 0.8
	otherMedian, otherWidth       = 0.15, 1.2
)

// Lengths are log-normal too: in spreads for the legacy value, and in whole
// ranges for the parameters.
const (
	curveLength, curveLengthWidth = 1.5, 0.6
	jointLength, jointLengthWidth = 0.8, 0.6
	jointValue, jointValueWidth   = 2.0, 1.0
	additiveLength                = 0.4
	relevanceWidth                = 0.8
)

const (
	// directChance is the prior chance that no legacy dataset is of use, and
	// weakChance that one is of use only in part.
	directChance, weakChance = 0.1, 0.15
	// directGain multiplies the amplitudes when they have the whole surface to explain.
	directGain = 5.0
	// slideChance is the prior chance that the surface moved along a given
	// axis, and slideWidth the deviation of such a move, in whole ranges.
	slideChance, slideWidth = 0.5, 0.2
	// inherited is the share of an axis's relevance that follows from its
	// importance in the legacy data.
	inherited = 0.6
	// roughKept and roughWidth are the mean and deviation of the share of the
	// legacy data's roughness that the target repeats.
	roughKept, roughWidth = 0.7, 0.35
	// roughNugget is how much of that roughness the target has of its own.
	roughNugget = 0.3
	// tiltWidth is the deviation of the change in the nugget's logarithm for
	// one spread of legacy value.
	tiltWidth = 0.3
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
	atAxes
)

func (p *prior) dimensions() int { return atAxes + 2*len(p.axes) }

// decode overwrites h, reusing its memory.
func (p *prior) decode(h *hypothesis, u []float64) {
	logNormal := func(at int, median, width float64) float64 { return median * math.Exp(width*u[at]) }
	*h = hypothesis{prior: p, relevance: h.relevance[:0], shifts: h.shifts[:0]}
	size, roughness := p.spread*directGain, 0.0
	if pick := (distuv.UnitNormal.CDF(u[atGuide]) - directChance) / (1 - directChance); pick > 0 && len(p.guides) > 0 {
		chosen := min(int(pick*float64(len(p.guides))), len(p.guides)-1)
		h.guide, roughness = p.guides[chosen], p.roughness[chosen]
		h.trust = min(1, distuv.UnitNormal.CDF(u[atTrust])/weakChance)
		size = h.trust*math.Sqrt(h.guide.spread*p.spread) + (1-h.trust)*size
	}
	size *= logNormal(atOverall, 1, overallWidth)

	h.slope = size * logNormal(atSlope, slopeMedian, slopeWidth)
	h.effect = size * logNormal(atEffect, effectMedian, effectWidth)
	h.trend = size * logNormal(atTrend, trendMedian, trendWidth)
	h.other = size * logNormal(atOther, otherMedian, otherWidth)
	h.curve = square(size * logNormal(atCurve, curveMedian, curveWidth))
	h.additive = square(size * logNormal(atAdditive, additiveMedian, additiveWidth))
	h.joint = square(size * logNormal(atJoint, jointMedian, jointWidth))
	h.nugget = square(logNormal(atNugget, 1, nuggetWidth)) * (square(size*nuggetMedian) + square(roughNugget*roughness))
	h.curveRate = 1 / logNormal(atCurveLength, curveLength, curveLengthWidth)
	h.jointRate = 1 / square(logNormal(atJointLength, jointLength, jointLengthWidth))
	h.valueRate = 1 / square(logNormal(atJointValue, jointValue, jointValueWidth))
	h.rough = min(max(roughKept+roughWidth*u[atRough], 0), 1)
	h.tilt = tiltWidth * u[atTilt]

	total := 0.0
	for k := range p.axes {
		relevance := logNormal(atAxes+2*k, 1, relevanceWidth)
		if h.guide != nil {
			relevance *= 1 - inherited + inherited*h.guide.importance[k]
		}
		h.relevance = append(h.relevance, square(relevance))
		total += square(relevance)
	}
	for k := range h.relevance {
		h.relevance[k] /= total
	}
	if h.guide == nil {
		return
	}
	// A normal coordinate inside the threshold means no move at all.
	threshold := distuv.UnitNormal.Quantile(1 - min(slideChance, 1.5/float64(len(h.guide.slides)+1))/2)
	for _, s := range h.guide.slides {
		x := u[atAxes+2*s.axis+1]
		h.shifts = append(h.shifts, math.Copysign(max(math.Abs(x)-threshold, 0), x)*slideWidth/0.75)
	}
}
