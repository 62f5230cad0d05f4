package ensemble

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// The lowest error on a region's few samples is often luck. So an entry is ranked
// by n·log(mean error), which is its negative log likelihood under Laplace errors,
// plus handicaps in the same unit.
const (
	// perCoefficient lets the simpler of two equal fits win.
	perCoefficient = 1.5
	// ownBonus lets an analyst's template win over a built-in one that says the same.
	ownBonus = 0.5
	// leadBonus, over the square of a region's samples, goes to the entry that is best over the whole space.
	leadBonus = 500.0
	// In choosing that entry, processBonus goes to the Gaussian process, and half of it to an analyst's template.
	processBonus = 12.0
)

// exact is the error below which fits count as equal.
const exact = 1e-4

// standings is the ranking of the entries.
type standings struct {
	// misses has an error for each entry and point. Where an entry has no forecast, it has the leader's.
	misses [][]float64
	// rankings has one for each region.
	rankings []regionRanking
	// tests has the ensemble's forecast of each point, by a ranking that did not count that point.
	tests []float64
}

// regionRanking is a region's part of the standings.
type regionRanking struct {
	// The region's points are those from first up to end.
	first, end int
	// order lists the entries, best first.
	order []int
	// margin is the half-width of a 90% interval, in the units of scale.forward.
	margin float64
}

func (t regionRanking) count() int { return t.end - t.first }

// rank is lines 18 to 20 of Algorithm 1.
func (f *fit) rank() {
	plain := f.missesWith(len(f.entries) - 1)
	totals := make([]float64, len(f.entries))
	for j := range totals {
		totals[j] = floats.Sum(plain[j])
	}
	overall := f.overall(len(f.points), func(j int) float64 { return totals[j] })
	f.misses = f.missesWith(overall[0])
	f.rankings, f.tests = make([]regionRanking, f.grid.regions), make([]float64, len(f.points))
	for i, p := range f.points {
		if t := &f.rankings[p.region]; t.end == 0 {
			t.first = i
		}
		f.rankings[p.region].end = i + 1
	}
	for region := range f.rankings {
		t := &f.rankings[region]
		sums := make([]float64, len(f.entries))
		for j := range sums {
			sums[j] = floats.Sum(f.misses[j][t.first:t.end])
		}
		t.order = f.order(overall, *t, t.count(), func(j int) float64 { return sums[j] })
		for i := t.first; i < t.end; i++ {
			without := f.overall(len(f.points)-1, func(j int) float64 { return max(totals[j]-plain[j][i], 0) })
			order := f.order(without, *t, t.count()-1, func(j int) float64 { return max(sums[j]-f.misses[j][i], 0) })
			f.tests[i] = f.firstForecast(order, i)
		}
	}
	f.setMargins()
}

// missesWith takes one entry's forecast where another has none.
func (f *fit) missesWith(standIn int) [][]float64 {
	misses := make([][]float64, len(f.entries))
	for j := range f.entries {
		misses[j] = make([]float64, len(f.points))
		for i, p := range f.points {
			forecast := f.forecasts[j][i]
			if !finite(forecast) {
				forecast = f.firstForecast([]int{standIn}, i)
			}
			misses[j][i] = f.scale.miss(forecast, p.value)
		}
	}
	return misses
}

// overall ranks the entries on count points of the whole space. The first is the leader.
func (f *fit) overall(count int, misses func(entry int) float64) []int {
	order, costs := make([]int, len(f.entries)), make([]float64, len(f.entries))
	for j, e := range f.entries {
		order[j], costs[j] = j, e.cost(misses(j), count)
		if e.isProcess() {
			costs[j] -= processBonus
		} else if e.own {
			costs[j] -= processBonus / 2
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	return order
}

func (e entry) cost(misses float64, count int) float64 {
	if e.lastResort {
		return math.Inf(1)
	}
	freedom := blackBoxFreedom
	if !e.isProcess() {
		freedom = e.relation.freedom
	}
	if e.reach&byLevel != 0 {
		freedom *= 2
	}
	cost := float64(count)*math.Log(misses/float64(count)+exact) + perCoefficient*float64(freedom)
	if e.own {
		cost -= ownBonus
	}
	return cost
}

// order ranks the entries on count points of a region. Those with no forecast there keep their overall order, at the end.
func (f *fit) order(overall []int, t regionRanking, count int, misses func(entry int) float64) []int {
	if count == 0 {
		return overall
	}
	costs := make([]float64, len(f.entries))
	for j, e := range f.entries {
		costs[j] = e.cost(misses(j), count)
		switch {
		case j == overall[0]:
			costs[j] -= leadBonus / float64(count*count)
		case !slices.ContainsFunc(f.forecasts[j][t.first:t.end], finite):
			costs[j] = math.Inf(1)
		}
	}
	return slices.SortedStableFunc(slices.Values(overall), func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
}

// firstForecast falls back as a prediction does, in the end to the last resort.
func (f *fit) firstForecast(order []int, point int) float64 {
	for _, j := range order {
		if f.scale.admits(f.forecasts[j][point]) {
			return f.forecasts[j][point]
		}
	}
	return f.forecasts[len(f.entries)-1][point]
}

// pooled is the mean of some figure over a region's points. The fewer they are,
// the nearer it is to the mean over all points.
func (t regionRanking) pooled(figures []float64) float64 {
	const say = 4
	weight := say / float64(t.count()+1)
	return (floats.Sum(figures[t.first:t.end]) + weight*floats.Sum(figures)/float64(len(figures))) / (float64(t.count()) + weight)
}

func (f *fit) setMargins() {
	squares := make([]float64, len(f.points))
	for i, p := range f.points {
		gap := f.scale.forward(f.tests[i]) - f.scale.forward(p.value)
		squares[i] = gap * gap
	}
	for region, t := range f.rankings {
		f.rankings[region].margin = student(0.95, min(t.count()+4, len(f.points)-1)) * math.Sqrt(t.pooled(squares))
	}
}

func student(probability float64, freedom int) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}.Quantile(probability)
}
