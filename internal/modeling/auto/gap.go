package auto

import (
	"fmt"
	"math"
)

const (
	// gapChance is the chance that random samples are taken to leave a gap, by each of the two kinds of test.
	gapChance = 0.02
	// maxSurveyed members, spread evenly, stand for the space in the search for a gap.
	maxSurveyed = 1024
	// In a gap, a prediction may be off by gapSpreads times the surface's spread, or by leastGapDoubt.
	gapSpreads, leastGapDoubt = 0.7, 0.15
)

// A gap is a part of the space with no sample, so large that random samples would hardly have missed
// it. The samples may agree with the model perfectly and still say nothing of what happens there.
type gap struct {
	holds func(point int) bool
	// words completes "no sample has".
	words string
}

// findGaps tries the levels beyond the sampled ones of each axis, and the corners of each pair of ordered axes.
func findGaps(l *layout, members []int, observed []observation) []gap {
	if len(observed) == 0 {
		return nil
	}
	var singles, pairs []gap
	var ordered []int
	for k, a := range l.axes {
		singles = append(singles, l.beyondSampled(k, observed)...)
		if a.ordered() {
			for _, other := range ordered {
				pairs = append(pairs, l.emptyCorners(other, k, observed))
			}
			ordered = append(ordered, k)
		}
	}
	surveyed := spreadEvenly(members, maxSurveyed)
	unlikely := func(tried []gap, tests int) (found []gap) {
		for _, g := range tried {
			outside := 0.0
			for _, point := range surveyed {
				if !g.holds(point) {
					outside++
				}
			}
			if math.Pow(outside/float64(len(surveyed)), float64(len(observed))) < gapChance/float64(tests) {
				found = append(found, g)
			}
		}
		return found
	}
	if gaps := unlikely(singles, len(l.axes)); len(gaps) > 0 {
		return gaps
	}
	return unlikely(pairs, 4*len(pairs))
}

// spreadEvenly takes up to limit of some sorted points, at steps of the golden ratio, which fall in with no grid.
func spreadEvenly(points []int, limit int) []int {
	if len(points) <= limit {
		return points
	}
	chosen := make([]int, limit)
	for i := range chosen {
		chosen[i] = points[int(math.Mod(float64(i)*math.Phi, 1)*float64(len(points)))]
	}
	return chosen
}

// beyondSampled is the numbers outside the sampled range, or each category with no sample.
func (l *layout) beyondSampled(k int, observed []observation) (gaps []gap) {
	a, sampled := l.axes[k], map[int32]bool{}
	lowest, highest := int32(math.MaxInt32), int32(0)
	for _, o := range observed {
		level := l.levels[o.point][k]
		sampled[level], lowest, highest = true, min(lowest, level), max(highest, level)
	}
	if a.numeric {
		words := fmt.Sprintf("a level outside %s to %s", a.settings[lowest], a.settings[highest])
		if lowest == highest {
			words = "another level than " + a.settings[lowest]
		}
		return []gap{{func(point int) bool { return l.levels[point][k] < lowest || l.levels[point][k] > highest }, words}}
	}
	if len(sampled) == 1 {
		return []gap{{func(point int) bool { return l.levels[point][k] != lowest }, "another level than " + a.settings[lowest]}}
	}
	for level := range int32(min(len(a.places), math.MaxUint8)) {
		if !sampled[level] {
			gaps = append(gaps, gap{func(point int) bool { return l.levels[point][k] == level }, a.settings[level]})
		}
	}
	return gaps
}

// emptyCorners cuts two axes in half, and is the quarters with no sample.
func (l *layout) emptyCorners(first, second int, observed []observation) gap {
	half := func(point, k int) int { return 2 * int(l.levels[point][k]) / len(l.axes[k].places) }
	var sampled [2][2]bool
	for _, o := range observed {
		sampled[half(o.point, first)][half(o.point, second)] = true
	}
	g := gap{holds: func(point int) bool { return !sampled[half(point, first)][half(point, second)] }}
	halves := [2]string{"low", "high"}
	for i, row := range sampled {
		for j, found := range row {
			if !found {
				g.words = fmt.Sprintf("a %s %s with a %s %s", halves[i], l.axes[first].name, halves[j], l.axes[second].name)
			}
		}
	}
	return g
}

func (m *Model) inGap(point int) bool {
	for _, g := range m.gaps {
		if g.holds(point) {
			return true
		}
	}
	return false
}

// HasGap reports whether the samples leave out so large a part of the space that they cannot speak for it.
func (m *Model) HasGap() bool { return len(m.gaps) > 0 }

// InGap reports whether a member lies in such a part.
func (m *Model) InGap(member int) bool { return m.inGap(m.members[member]) }
