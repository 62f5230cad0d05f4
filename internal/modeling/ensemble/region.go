package ensemble

import (
	"cmp"
	"slices"
	"strings"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

// Region is a part of the space, with the ranking of the templates in it.
type Region struct {
	// Levels has the region's levels of each parameter that is divided.
	Levels         dataset.Space `json:"levels"`
	Configurations int           `json:"configurations"`
	Samples        int           `json:"samples"`
	// Winner is the best template that has an answer for any of the region.
	Winner string `json:"winner"`
	// Ranking is best first, and leaves out the templates whose context misses the region.
	Ranking []Score `json:"ranking"`
}

// Score is how a template did in a region.
type Score struct {
	Template string `json:"template"`
	// Error is the mean relative error on the Tested samples, each predicted without itself. It is nil if there are none.
	Error  *quantity.Fraction `json:"error"`
	Tested int                `json:"tested"`
	// Fitted shows the coefficients, where one set of them serves the whole region.
	Fitted string `json:"fitted"`
}

func (r Region) String() string { return r.Describe(nil) }

// Describe writes the range of each parameter that is divided.
func (r Region) Describe(spellings dataset.Spellings) string {
	var ranges []string
	for _, p := range r.Levels {
		text := p.Name + "=" + spellings.Level(p.Name, p.Levels[0])
		if len(p.Levels) > 1 {
			text += ".." + spellings.Level(p.Name, p.Levels[len(p.Levels)-1])
		}
		ranges = append(ranges, text)
	}
	return cmp.Or(strings.Join(ranges, " "), "all")
}

// Contains reports whether a configuration has only levels of the region.
func (r Region) Contains(config dataset.Config) bool {
	return !slices.ContainsFunc(r.Levels, func(p dataset.Parameter) bool {
		_, found := slices.BinarySearchFunc(p.Levels, config[p.Name], dataset.Value.Compare)
		return !found
	})
}

// regions leaves out those that hold none of the space.
func (f *fit) regions() []Region {
	var regions []Region
	for region, locations := range f.locationsByRegion() {
		if len(locations) == 0 {
			continue
		}
		t := f.rankings[region]
		r := Region{Levels: f.grid.levels(region), Configurations: len(locations), Samples: t.count()}
		for _, j := range t.order {
			e := f.entries[j]
			covered := slices.DeleteFunc(slices.Clone(locations), func(at location) bool { return !e.covers(at.config) })
			if len(covered) == 0 || e.lastResort && r.Winner != "" || slices.ContainsFunc(r.Ranking, func(s Score) bool { return s.Template == e.Name }) {
				continue
			}
			terms, answers := f.terms(e, covered)
			if r.Winner == "" && answers {
				r.Winner = e.Name
			}
			r.Ranking = append(r.Ranking, f.score(j, t, terms))
		}
		regions = append(regions, r)
	}
	return regions
}

func (f *fit) locationsByRegion() [][]location {
	locations := make([][]location, f.grid.regions)
	for _, at := range f.locations {
		locations[at.region] = append(locations[at.region], at)
	}
	return locations
}

func (f *fit) score(j int, t regionRanking, terms string) Score {
	s := Score{Template: f.entries[j].Name, Fitted: terms}
	sum := 0.0
	for i := t.first; i < t.end; i++ {
		if finite(f.forecasts[j][i]) {
			sum, s.Tested = sum+f.misses[j][i], s.Tested+1
		}
	}
	if s.Tested > 0 && finite(sum) {
		s.Error = new(quantity.Fraction(sum / float64(s.Tested)))
	}
	return s
}

// terms shows an entry's coefficients at some locations, and reports whether it has any there.
func (f *fit) terms(e entry, locations []location) (string, bool) {
	if e.isProcess() {
		return "", true
	}
	var first *curve
	for _, at := range locations {
		c := f.trained.curve(e, at)
		first = cmp.Or(first, c)
		if c != nil && c != first {
			return "by level of " + strings.Join(e.Sensitive, ", "), true
		}
	}
	if first == nil {
		return "", false
	}
	return first.terms, true
}

// Verdict says whether a template holds in a region.
type Verdict string

// Untested means too few samples, and Outside that the region is not in the template's context.
const (
	Holds    Verdict = "holds"
	Fails    Verdict = "fails"
	Untested Verdict = "untested"
	Outside  Verdict = "outside"
)

// Judge says whether a template's error is within a tolerance, whether or not it won.
func (r Region) Judge(name string, tolerance quantity.Fraction) (Score, Verdict) {
	i := slices.IndexFunc(r.Ranking, func(s Score) bool { return dataset.Index([]string{s.Template}, name) == 0 })
	switch {
	case i < 0:
		return Score{Template: name}, Outside
	case r.Ranking[i].Tested < MinSamples:
		return r.Ranking[i], Untested
	case r.Ranking[i].Error != nil && *r.Ranking[i].Error <= tolerance:
		return r.Ranking[i], Holds
	}
	return r.Ranking[i], Fails
}
