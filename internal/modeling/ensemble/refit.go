package ensemble

import (
	"math"
	"slices"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/quantity"
)

// farApart is the mean change from old samples to new beyond which a refit is said to be stale.
const farApart quantity.Fraction = 0.15

// Refit is Chorus's incremental modeling (thesis, section 7.4.1): the samples join
// the legacy data, replace it where they overlap, and the templates are fitted to
// the whole. Chorus has no Gaussian process, and takes old values at their word.
func (e Ensemble) Refit(p modeling.Problem) (modeling.Surface, error) {
	f, fresh, err := e.refit(p)
	if err != nil {
		return modeling.Surface{}, err
	}
	// The templates' errors on old samples say nothing of how far the target has moved.
	isFresh := keysOf(fresh)
	var squares, change float64
	for i, each := range f.points {
		if isFresh[each.config.Key()] {
			gap := f.scale.forward(f.tests[i]) - f.scale.forward(each.value)
			squares, change = squares+gap*gap, change+f.scale.miss(f.tests[i], each.value)/float64(len(fresh))
		}
	}
	margin := student(0.95, len(fresh)) * math.Sqrt(squares/float64(len(fresh)))
	for region := range f.rankings {
		f.rankings[region].margin = max(f.rankings[region].margin, margin)
	}
	s, err := f.surface(fresh)
	if off := quantity.Fraction(change); off > farApart {
		s.Warnings = append(s.Warnings, cause.New(cause.StaleRefit, "the refitted model misses the new samples by %.0f%% on average, because the old ones outweigh them", off.Percent()))
	}
	return s, err
}

// RefitRegions is Regions for the model of Refit.
func (e Ensemble) RefitRegions(p modeling.Problem) ([]Region, error) {
	f, _, err := e.refit(p)
	if err != nil {
		return nil, err
	}
	return f.regions(), nil
}

// refit also returns the target's own samples. A later legacy dataset replaces an earlier one.
func (e Ensemble) refit(p modeling.Problem) (*fit, []dataset.Sample, error) {
	fresh := dataset.Dataset{Samples: p.Samples}.Measured().Samples
	if len(p.Legacy) == 0 || len(fresh) == 0 {
		return nil, nil, cause.New(cause.NothingToRefit, "a refit needs old samples and new ones")
	}
	p.Samples = fresh
	for _, legacy := range slices.Backward(p.Legacy) {
		// What is outside the space, as a clue may have put it, has no say.
		open := dataset.Keys(dataset.Without(p.Space, dataset.Dataset{Samples: p.Samples}.Configs()))
		p.Samples = slices.Concat(p.Samples, slices.DeleteFunc(legacy.Measured().Samples, func(s dataset.Sample) bool { return !open[s.Config.Key()] }))
	}
	p.Legacy = nil
	if i := dataset.Index(e.Members, gaussianProcess.Name); i >= 0 {
		// With no other member named, that leaves nil, for all.
		e.Members = slices.Concat(e.Members[:i], e.Members[i+1:])
	}
	f, err := e.fit(p)
	return f, fresh, err
}

func keysOf(samples []dataset.Sample) map[string]bool {
	return dataset.Keys(dataset.Dataset{Samples: samples}.Configs())
}
