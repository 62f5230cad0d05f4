package ensemble

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/modeling/regress"
)

// folds is the k of k-fold cross-validation.
const folds = 5

// training fits members to some points, each curve when it is first needed.
type training struct {
	grid   *grid
	points []point
	groups map[entry]map[string]*group
}

// group is the points that share a curve.
type group struct {
	points []regress.Point
	fitted bool
	curve  *curve
}

func (f *fit) train(points []point) *training {
	return &training{grid: f.grid, points: points, groups: map[entry]map[string]*group{}}
}

func (m *member) covers(config dataset.Config) bool { return m.Context == nil || m.Context(config) }

// predict is NaN outside an entry's context, and where it has too few points.
func (t *training) predict(e entry, at location) float64 {
	if c := t.curve(e, at); c != nil {
		return c.at(e.relation.features.of(at.config))
	}
	return math.NaN()
}

// curve widens the entry's reach until there are points enough.
func (t *training) curve(e entry, at location) *curve {
	if !e.covers(at.config) {
		return nil
	}
	if g := t.groupsOf(e)[t.groupKey(e, at.config)]; g != nil {
		if !g.fitted && g.suffices(e) {
			g.curve = e.relation.fit(g.points)
		}
		g.fitted = true
		if g.curve != nil {
			return g.curve
		}
	}
	if e.reach == everywhere {
		return nil
	}
	return t.curve(entry{e.member, e.reach.wider()}, at)
}

// suffices asks for points enough and, while a wider reach is left, for two levels of each input that has them.
func (g *group) suffices(e entry) bool {
	if len(g.points) < e.relation.least {
		return false
	}
	if e.reach == everywhere || len(e.Inputs) == 0 {
		return true
	}
	for j, f := range e.relation.features {
		if f.high > f.low && !slices.ContainsFunc(g.points, func(p regress.Point) bool { return p.X[j] != g.points[0].X[j] }) {
			return false
		}
	}
	return true
}

func (t *training) groupsOf(e entry) map[string]*group {
	if t.groups[e] != nil {
		return t.groups[e]
	}
	groups := map[string]*group{}
	for _, p := range t.points {
		if e.covers(p.config) {
			key := t.groupKey(e, p.config)
			groups[key] = cmp.Or(groups[key], &group{})
			groups[key].points = append(groups[key].points, regress.Point{X: e.relation.features.of(p.config), Y: p.value})
		}
	}
	// A formula with no coefficient needs no point.
	groups[""] = cmp.Or(groups[""], &group{})
	t.groups[e] = groups
	return groups
}

func (t *training) groupKey(e entry, config dataset.Config) string {
	var key []byte
	for _, a := range t.grid.axes {
		switch {
		case e.reach&byLevel != 0 && slices.Contains(e.Sensitive, a.Name):
			key = binary.AppendUvarint(key, uint64(a.level(config)))
		// A curve along a parameter cannot be fitted to one level of it.
		case e.reach&byRegion != 0 && (len(a.Levels) >= 2*a.parts || !slices.Contains(e.Inputs, a.Name)):
			key = binary.AppendUvarint(key, uint64(a.part(a.level(config))))
		}
	}
	return string(key)
}

// place orders the samples by region, and within one at random. Dealing them
// out in that order spreads each region over the folds, whatever a file's order.
func (f *fit) place() {
	for _, config := range f.problem.Space {
		f.locations = append(f.locations, f.grid.locate(config))
	}
	type placed struct {
		dataset.Sample
		location location
		draw     uint64
	}
	samples := make([]placed, len(f.problem.Samples))
	for i, sample := range f.problem.Samples {
		hash := fnv.New64a()
		hash.Write([]byte(sample.Config.Key()))
		samples[i] = placed{sample, f.grid.locate(sample.Config), rand.NewPCG(f.problem.Seed, hash.Sum64()).Uint64()}
	}
	slices.SortFunc(samples, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.location.region, b.location.region), cmp.Compare(a.draw, b.draw))
	})
	for i, s := range samples {
		f.problem.Samples[i], f.points = s.Sample, append(f.points, point{s.location, s.Mean})
	}
}

// crossValidate is lines 9 to 17 of Algorithm 1.
func (f *fit) crossValidate() error {
	f.forecasts = make([][]float64, len(f.entries))
	for i := range f.forecasts {
		f.forecasts[i] = make([]float64, len(f.points))
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for fold := range min(folds, len(f.points)) {
		workers.Go(func() error { return f.validate(fold) })
	}
	return workers.Wait()
}

// validate forecasts one fold from the others.
func (f *fit) validate(fold int) error {
	var held []int
	var kept []point
	p := f.problem
	p.Space, p.Samples = slices.Clip(p.Space), nil
	var asked []int
	for i, each := range f.points {
		if i%folds == fold {
			held, asked, p.Space = append(held, i), append(asked, len(p.Space)), append(p.Space, each.config)
		} else {
			kept, p.Samples = append(kept, each), append(p.Samples, f.problem.Samples[i])
		}
	}
	trained := f.train(kept)
	for j, e := range f.entries {
		if !e.isProcess() {
			for _, i := range held {
				f.forecasts[j][i] = trained.predict(e, f.points[i].location)
			}
			continue
		}
		process, err := auto.Fit(p)
		if err != nil {
			return err
		}
		for k, prediction := range process.Predict(asked) {
			f.forecasts[j][held[k]] = prediction.Value
		}
	}
	return nil
}

// predictByProcess fills in some of a surface from the default model, which has intervals of its own.
// The doubtful members keep their values, and get intervals at least as wide as its.
func (f *fit) predictByProcess(s *modeling.Surface, members, doubtful []int) error {
	process, err := auto.Fit(f.problem)
	if err != nil {
		return err
	}
	for k, prediction := range process.Predict(members) {
		s.Predictions[members[k]] = prediction
	}
	for k, prediction := range process.Predict(doubtful) {
		own := &s.Predictions[doubtful[k]]
		own.Low, own.High = min(own.Low, prediction.Low), max(own.High, prediction.High)
	}
	s.LegacyWeights, s.Warnings = process.LegacyWeights(), append(s.Warnings, process.Warnings()...)
	return nil
}
