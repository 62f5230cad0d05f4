// Package auto is the default model: an average of Gaussian processes, each
// one account of how the target relates to the legacy data, or does not. Of the
// project it imports only dataset and modeling.
package auto

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

const (
	// fewSamples is the count under which intervals rest mostly on the prior.
	fewSamples = 4
	// unhelpful is the total legacy weight under which the user is told.
	unhelpful = 0.4
)

// Predict fits the default model and predicts the whole space.
func Predict(p modeling.Problem) (modeling.Surface, error) {
	if len(p.Samples) == 0 {
		return modeling.Surface{}, errors.New("the target has no samples: measure at least one configuration, and five for a useful prediction")
	}
	m, err := Fit(p)
	if err != nil {
		return modeling.Surface{}, err
	}
	members := make([]int, len(p.Space))
	for i := range members {
		members[i] = i
	}
	return modeling.Surface{Predictions: m.Predict(members), LegacyWeights: m.LegacyWeights(), Warnings: m.Warnings(), Denoised: true}, nil
}

// Model is the default model fitted to a problem. Its methods name a
// configuration by its index in the problem's Space, called a member.
type Model struct {
	problem modeling.Problem
	layout  *layout
	guides  []*guide
	// members and samples hold the point of each member and of each sample.
	members, samples []int
	// legacy holds the points of each legacy dataset's samples.
	legacy [][]int
	// distinct is the members' points, in order.
	distinct []int

	scale    scale
	observed []observation
	prior    *prior
	mixture  *mixture
	// critics are more hypotheses, which only judge the mixture's predictions.
	critics []*process
	gaps    []gap
	repeats int
	// complete says that every member is sampled.
	complete bool
}

// Fit accepts a problem with no samples, whose model can say what to measure
// but not what will be found.
func Fit(p modeling.Problem) (*Model, error) {
	groups := [][]dataset.Config{p.Space}
	for _, d := range append([]dataset.Dataset{{Name: "the target", Samples: p.Samples}}, p.Legacy...) {
		for _, s := range d.Samples {
			if !finite(s.Mean) || !finite(s.StdErr) {
				return nil, fmt.Errorf("%s has %v ± %v at %s: remove that sample or measure it again", d.Name, s.Mean, s.StdErr, s.Config)
			}
		}
		groups = append(groups, d.Configs())
	}
	l, points, err := newLayout(p.Params, groups)
	if err != nil {
		return nil, err
	}
	m := &Model{problem: p, layout: l, members: points[0], samples: points[1], legacy: points[2:], distinct: slices.Compact(slices.Sorted(slices.Values(points[0])))}
	for i, d := range p.Legacy {
		if len(d.Samples) < 2 {
			continue
		}
		g, err := newGuide(l, d.Samples, m.legacy[i], p.Seed)
		if err != nil {
			return nil, fmt.Errorf("interpolating %s: %w", d.Name, err)
		}
		g.legacy = i
		m.guides = append(m.guides, g)
	}
	return m.Earlier(len(p.Samples))
}

// Earlier fits the model again to the first count samples alone.
func (m *Model) Earlier(count int) (*Model, error) {
	fitted := *m
	fitted.problem.Samples, fitted.samples = m.problem.Samples[:count], m.samples[:count]
	fitted.scale = newScale(fitted.problem.Samples)
	fitted.observed = observe(fitted.scale, fitted.problem.Samples, fitted.samples)
	fitted.repeats = 0
	for _, o := range fitted.observed {
		fitted.repeats += o.repeats()
	}
	fitted.complete = !slices.ContainsFunc(m.distinct, func(point int) bool {
		_, sampled := fitted.observation(point)
		return !sampled
	})
	fitted.gaps = findGaps(m.layout, m.distinct, fitted.observed)
	fitted.prior, fitted.critics = newPrior(m.layout, m.guides, fitted.observed), nil
	var err error
	if fitted.prior.demands, err = fitted.newDemands(); err != nil {
		return nil, err
	}
	fitted.mixture, err = newMixture(fitted.prior, fitted.observed, len(m.members), m.problem.Seed)
	return &fitted, err
}

func (m *Model) points(members []int) []int {
	points := make([]int, len(members))
	for i, member := range members {
		points[i] = m.members[member]
	}
	return points
}

func (m *Model) observation(point int) (observation, bool) {
	i, found := slices.BinarySearchFunc(m.observed, point, func(o observation, point int) int { return o.point - point })
	if !found {
		return observation{}, false
	}
	return m.observed[i], true
}

// Nonzero counts the sampled configurations whose value is not zero, as only those show a relative error.
func (m *Model) Nonzero() (count int) {
	for _, o := range m.observed {
		if o.value != 0 {
			count++
		}
	}
	return count
}

// LegacyValues is the most helpful legacy dataset's value for each member,
// interpolated where it has none, or nil if there is no legacy data.
func (m *Model) LegacyValues(members []int) []float64 {
	if len(m.guides) == 0 {
		return nil
	}
	best := slices.MaxFunc(m.guides, func(a, b *guide) int { return cmp.Compare(m.mixture.shares[a], m.mixture.shares[b]) })
	values := make([]float64, len(members))
	for i, point := range m.points(members) {
		values[i] = best.scale.back(best.level + best.values[point])
	}
	return values
}

// LegacyWeights is as in modeling.Surface.
func (m *Model) LegacyWeights() []float64 {
	if len(m.problem.Legacy) == 0 {
		return nil
	}
	weights := make([]float64, len(m.problem.Legacy))
	for _, g := range m.guides {
		weight := m.mixture.shares[g]
		if d := m.prior.demands; d != nil {
			for _, each := range d.meters {
				weight += m.mixture.byUtilisation * each.legacyShares[g.legacy] / float64(len(d.meters))
			}
		}
		weights[g.legacy] = min(weight, 1)
	}
	return weights
}

// Warnings each say what to do.
func (m *Model) Warnings() []error {
	var warnings []error
	if count := len(m.observed); count > 0 && count < fewSamples {
		warnings = append(warnings, fmt.Errorf("with fewer than %d samples the intervals rest mostly on assumptions: measure more configurations", fewSamples))
	}
	if len(m.observed) > 0 && m.Nonzero() == 0 {
		warnings = append(warnings, errors.New("every sample is zero, so the metric's size is unknown: measure a configuration with more resources"))
	}
	if m.HasGap() {
		warnings = append(warnings, fmt.Errorf("no sample has %s, so nothing can be claimed for that part of the space: measure a configuration there", m.gaps[0].words))
	}
	if i, found := m.firstWild(); found && !m.complete {
		warnings = append(warnings, fmt.Errorf("the sample at %s is far from what the others say, and is kept from bending the surface: measure it again", m.problem.Samples[i].Config))
	}
	for i, d := range m.problem.Legacy {
		if !slices.ContainsFunc(m.guides, func(g *guide) bool { return g.legacy == i }) {
			warnings = append(warnings, fmt.Errorf("legacy dataset %s has fewer than 2 samples and was not used: leave it out", d.Name))
		}
	}
	total := m.mixture.byUtilisation
	for _, g := range m.guides {
		total += m.mixture.shares[g]
	}
	if len(m.guides) > 0 && total < unhelpful {
		warnings = append(warnings, errors.New("the legacy data says little about this target: expect to need more samples, or use data from a closer environment"))
	}
	return warnings
}
