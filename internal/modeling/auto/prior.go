package auto

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/dataset"
)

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
	atNoise
	atLoud
	atOther
	atCurveLength
	atJointLength
	atJointValue
	atRough
	atTilt
	atNoiseTilt
	atNoisePattern
	atSteep
	atRegime
	atWarp
	atBend
	atBendSize
	atSharpness
	atRising
	atAxes
)

// distribution is normal or log-normal, as its coordinate is read. The width is the deviation, or that of the logarithm.
type distribution struct{ median, width float64 }

// priors is fitted to the development pairs that the manual lists. A coordinate with no entry only picks among kinds.
var priors = [atAxes]distribution{
	// The amplitudes of the terms, as multiples of the surface's spread. All of them grow with the first.
	atOverall:  {0.8, 0.6},
	atSlope:    {0.13, 0.7},
	atCurve:    {0.12, 0.85},
	atEffect:   {0.085, 1},
	atTrend:    {0.03, 1.2},
	atAdditive: {0.075, 1.3},
	atJoint:    {0.14, 0.9},
	atOther:    {0.15, 1.2},
	atSteep:    {0.02, 0.9},
	// What a point has to itself, and a run's noise, as multiples of the legacy data's roughness.
	atNugget: {0.3, 0.8},
	atNoise:  {0.35, 1.1},
	// Lengths: in spreads for the legacy value and its slopes, and in whole ranges for the parameters.
	atCurveLength: {2, 0.65},
	atJointLength: {0.9, 0.4},
	atJointValue:  {2.3, 0.7},
	atRegime:      {4, 0.8},
	atSharpness:   {1.5, 0.5},
	// These are normal, and the shares among them are cut off at 0 and 1.
	atRough:        {0.8, 0.5},
	atWarp:         {0.55, 0.4},
	atNoisePattern: {0.5, 0.5},
	atTilt:         {0, 0.28},
	atNoiseTilt:    {0, 0.25},
	atBendSize:     {0.3, 1},
}

const (
	// directChance is the prior chance that no legacy dataset is of use, and weakChance that
	// one is of use only in part. The share of its spread that is noise adds to the second.
	directChance, weakChance = 0.08, 0.1
	// bendChance is that of a bend in a legacy surface, and ceilingsChance that of ceilings in direct modeling.
	bendChance, ceilingsChance = 0.3, 0.5
	// utilisationChance is that of the demands giving the surface, where samples have them. It is halved beside legacy data.
	utilisationChance = 0.6
	// utilisationGain is as directGain. Limits that a kernel sets overlap more than resources in general, by utilisationSharpness.
	utilisationGain, utilisationSharpness = 0.7, 2
	// limitOnDemand is the weight of a limit on a rate in a model of a demand, beside 1 for other parameters.
	limitOnDemand = 0.15
	// cacheTilt and cacheTiltWidth are the normal prior of a hypothesis's cacheTilt.
	cacheTilt, cacheTiltWidth = 0.5, 1.5
	// directGain multiplies the amplitudes when they have the whole surface to explain, and ceilingsGain when they have what ceilings leave.
	directGain, ceilingsGain = 2.5, 1.2
	// The amplitudes grow a little less than the spread does, by sizePower.
	sizePower = 0.9
	// slideChance is the prior chance that the surface moved along a given axis, and
	// cacheSlideChance that along a cache's. slideWidth is the deviation of a move, in whole ranges.
	slideChance, cacheSlideChance, slideWidth = 0.25, 0.35, 0.35
	// inherited is how much an axis's weight grows with its importance in the legacy data.
	inherited = 5.5
	// repeatability is the relative noise that any measurement is expected to have, and directRoughness stands in for the legacy data's.
	repeatability, directRoughness = 0.015, 0.03
	// loudChance is the prior chance that the target's noise has nothing to do with the legacy data's. It is then
	// log-normal round loudNoise, or round half of the spread if that is less.
	loudChance, loudNoise, loudWidth = 0.2, 0.1, 0.7
	// A nugget is at least nuggetSize times the amplitudes' size, and nuggetRough times the roughness, before its own factor.
	nuggetSize, nuggetRough = 0.01, 0.5
)

// unknownSpread is assumed until samples or legacy data show a spread.
const unknownSpread = 0.5

// prior turns standard normal coordinates into a hypothesis.
type prior struct {
	*layout
	guides []*guide
	// demands is nil where the samples do not give them. ofDemand says that the surface is itself one.
	demands  *demands
	ofDemand bool
	// spread is the deviation of the target's surface, as far as it is known.
	spread float64
	// roughness is the deviation that the legacy data leads one to expect between a sample and a smooth surface.
	roughness float64
	// leastSlide is the value that a coordinate must pass in size for the surface to slide, by axis.
	leastSlide []float64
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
		p.roughness += g.roughness / float64(len(guides))
	}
	if len(guides) == 0 {
		p.roughness = directRoughness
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
	ordered := 0.0
	for _, a := range l.axes {
		if a.ordered() {
			ordered++
		}
	}
	for _, a := range l.axes {
		chance := slideChance * 3 / max(ordered, 3)
		if a.role == dataset.Cache {
			// A larger database needs a larger cache for the same throughput.
			chance = cacheSlideChance
		}
		p.leastSlide = append(p.leastSlide, distuv.UnitNormal.Quantile(1-chance/2))
	}
	return p
}

// dimensions has one more at the end where there are demands, which says whether to go by them.
func (p *prior) dimensions() int {
	if p.demands != nil {
		return atWeight(len(p.axes)) + 1
	}
	return atWeight(len(p.axes))
}

// coordinates are independent and standard normal under the prior.
type coordinates []float64

func (u coordinates) normal(at int) float64 { return priors[at].median + priors[at].width*u[at] }
func (u coordinates) logNormal(at int) float64 {
	return priors[at].median * math.Exp(priors[at].width*u[at])
}
func (u coordinates) share(at int) float64   { return min(max(u.normal(at), 0), 1) }
func (u coordinates) uniform(at int) float64 { return distuv.UnitNormal.CDF(u[at]) }

// atWeight and atMove are the two coordinates of an axis.
func atWeight(axis int) int { return atAxes + 2*axis }
func atMove(axis int) int   { return atAxes + 2*axis + 1 }

// decode overwrites h, reusing its memory.
func (p *prior) decode(h *hypothesis, u coordinates) {
	*h = hypothesis{prior: p, weights: h.weights[:0], shifts: h.shifts[:0], ceilings: ceilings{axes: h.ceilings.axes[:0], knees: h.ceilings.knees[:0]}}
	size := p.decodeMean(h, u)
	size = math.Pow(size/unknownSpread, sizePower) * unknownSpread * u.logNormal(atOverall)

	h.slope = size * u.logNormal(atSlope)
	h.effect = size * u.logNormal(atEffect)
	h.trend = size * u.logNormal(atTrend)
	h.steep = size * u.logNormal(atSteep)
	h.other = size * u.logNormal(atOther)
	h.curve = square(size * u.logNormal(atCurve))
	h.additive = square(size * u.logNormal(atAdditive))
	h.joint = square(size * u.logNormal(atJoint))
	h.regimeRate = 1 / u.logNormal(atRegime)
	h.curveRate = 1 / u.logNormal(atCurveLength)
	h.jointRate = 1 / square(u.logNormal(atJointLength))
	h.valueRate = 1 / square(u.logNormal(atJointValue))
	h.rough, h.tilt = u.share(atRough), u.normal(atTilt)
	if h.guide != nil {
		h.warp = u.share(atWarp)
	}

	roughness := p.roughness
	if p.ofDemand || h.utilisation.demands != nil {
		// These take nothing from the legacy data's scatter, so a noisy dataset must not blur them.
		roughness = directRoughness
	}
	h.nugget = square(u.logNormal(atNugget)) * (square(nuggetSize*size) + square(nuggetRough*roughness))
	h.noise = square(u.logNormal(atNoise)) * (square(min(repeatability, p.spread)) + square(min(roughness, p.spread)))
	if u.uniform(atLoud) < loudChance {
		h.noise = square(min(loudNoise, p.spread/2) * math.Exp(loudWidth*u[atNoise]))
	}
	h.noiseTilt, h.noisePattern = u.normal(atNoiseTilt), u.share(atNoisePattern)
	// A demand has no ceilings, so their direction's coordinate is free.
	h.cacheTilt = cacheTilt + cacheTiltWidth*u[atRising]
	p.decodeWeights(h, u)
}

// decodeMean returns the size that the terms need for what the mean leaves unexplained.
func (p *prior) decodeMean(h *hypothesis, u coordinates) float64 {
	if p.demands != nil && u.uniform(len(u)-1) < utilisationChance/float64(1+min(len(p.guides), 1)) {
		h.utilisation = p.decodeUtilisation(u)
		return utilisationGain * p.spread
	}
	pick := (u.uniform(atGuide) - directChance) / (1 - directChance)
	if pick <= 0 || len(p.guides) == 0 {
		if u.uniform(atBend) < ceilingsChance && !p.ofDemand {
			h.ceilings.decode(p.layout, u)
		}
		if len(h.ceilings.axes) > 0 {
			return ceilingsGain * p.spread
		}
		return directGain * p.spread
	}
	g := p.guides[min(int(pick*float64(len(p.guides))), len(p.guides)-1)]
	noise := min(1, math.Hypot(g.roughness, repeatability/2)/g.spread)
	h.guide, h.trust = g, min(1, u.uniform(atTrust)/(weakChance+noise))
	for _, s := range g.slides {
		// A coordinate inside the threshold means no move at all.
		x := u[atMove(s.axis)]
		h.shifts = append(h.shifts, math.Copysign(max(math.Abs(x)-p.leastSlide[s.axis], 0), x)*slideWidth)
	}
	if pick := u.uniform(atBend) / bendChance; pick < 1 {
		h.bend = g.decodeBend(pick, u)
	}
	return h.trust*math.Sqrt(g.spread*p.spread) + (1-h.trust)*directGain*p.spread
}

// decodeWeights leaves the weights free of each other, so that samples along
// some axes do not rule out a large effect of one that they never varied.
func (p *prior) decodeWeights(h *hypothesis, u coordinates) {
	var expected, total float64
	for k, a := range p.axes {
		usual := 1.0
		if p.ofDemand && a.role == dataset.Rate {
			usual = limitOnDemand
		}
		if h.guide != nil {
			usual += inherited * h.guide.importance[k]
		}
		// This factor is log-normal, with a mean of 1.
		own := usual * math.Exp(u[atWeight(k)]-0.5)
		h.weights, expected, total = append(h.weights, weight{own: own}), expected+square(usual), total+square(own)
	}
	for k, w := range h.weights {
		h.weights[k] = weight{own: w.own / math.Sqrt(expected), relevance: square(w.own) / total}
	}
}
