package results

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/quantity"
	"harness/internal/record"
)

const (
	// leastDrift is the smallest change in a host's speed that is worth measuring again for. A change within the
	// target error, up to mostIgnored, is left to count as noise: a busy host wavers by that much, and comes back.
	leastDrift, mostIgnored = 0.05, 0.1
	// driftChance is the chance, at one look, that noise is taken for drift.
	driftChance = 0.002
	// leastWitnesses is how many configurations must have runs on both sides of a drift, as one may have had a wild run.
	leastWitnesses = 3
	// mostWitnesses ends a suspicion that so many configurations have not settled.
	mostWitnesses = 10
	// A change is suspected while the chance that noise made it is under suspicionChance over the number of
	// witnesses, and each repeat takes that chance down to strengthened times what it was.
	suspicionChance, strengthened = 0.2, 0.8
	// steadiest is the relative noise that is assumed beside what repeats show, with the weight of one repeat.
	steadiest = 0.02
	// maxVisits bounds the runs that are compared. The earliest are always among them.
	maxVisits = 256
)

// A visit is a sound run with a positive metric.
type visit struct {
	// number is the run's place in the campaign.
	number    int
	group     *Group
	logarithm float64
}

// A step is a change in a host's speed at one time, judged by the configurations with runs on both sides of it.
type step struct {
	// first is the index of the first visit after it.
	first     int
	size      float64
	witnesses int
	// chance is that of noise making so large a step.
	chance float64
}

// watch holds one host's visits since it last drifted.
type watch struct {
	visits []visit
	// least is the logarithm of the smallest step that counts.
	least float64
	// suspected is nil unless the repeats hint at a step that more of them could prove.
	suspected *step
	// chance is that of the likeliest step, as of the latest repeat. It is 0 before the first.
	chance float64
}

// note returns the step, if the new visit proves one.
func (w *watch) note(v visit) *step {
	isRepeat := slices.ContainsFunc(w.visits, func(earlier visit) bool { return earlier.group == v.group })
	if len(w.visits) == maxVisits {
		w.visits = slices.Delete(w.visits, maxVisits/2, maxVisits/2+1)
	}
	w.visits = append(w.visits, v)
	if !isRepeat {
		return nil
	}
	s, before := likeliestStep(w.visits), cmp.Or(w.chance, 1)
	w.suspected, w.chance = nil, s.chance
	switch {
	case math.Abs(s.size) < w.least:
	case s.chance < driftChance && s.witnesses >= leastWitnesses:
		w.chance = 0
		return &s
	case s.chance < min(suspicionChance/float64(s.witnesses), before*strengthened) && s.witnesses < mostWitnesses:
		w.suspected = &s
	}
	return nil
}

// sides is one configuration's logarithms before and after a time.
type sides struct{ count, sum, countBefore, sumBefore float64 }

// likeliestStep fits a level to each configuration, and one step to them all, by least squares.
// Of times that fit alike it takes the latest, as the runs between them may be from either side.
func likeliestStep(visits []visit) step {
	index, all, scatter := map[*Group]int{}, []sides(nil), 0.0
	for _, v := range visits {
		if _, seen := index[v.group]; !seen {
			index[v.group], all = len(all), append(all, sides{})
		}
		own := &all[index[v.group]]
		own.count, own.sum = own.count+1, own.sum+v.logarithm
	}
	for _, v := range visits {
		own := all[index[v.group]]
		miss := v.logarithm - own.sum/own.count
		scatter += miss * miss
	}
	freedom, best := float64(len(visits)-len(all)), step{chance: 1}
	for i, v := range visits[:len(visits)-1] {
		own := &all[index[v.group]]
		own.countBefore, own.sumBefore = own.countBefore+1, own.sumBefore+v.logarithm
		s, weight := step{first: i + 1}, 0.0
		for _, g := range all {
			if after := g.count - g.countBefore; g.countBefore > 0 && after > 0 {
				w := g.countBefore * after / g.count
				s.size += w * ((g.sum-g.sumBefore)/after - g.sumBefore/g.countBefore)
				s.witnesses, weight = s.witnesses+1, weight+w
			}
		}
		if weight == 0 {
			continue
		}
		s.size /= weight
		variance := (max(scatter-weight*s.size*s.size, 0) + steadiest*steadiest) / freedom
		s.chance = 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.CDF(-math.Abs(s.size)*math.Sqrt(weight/variance))
		if s.chance <= best.chance {
			best = s
		}
	}
	return best
}

// watchDrift takes the group's latest run, which is sound. If that proves that its host has
// drifted, it sets aside the host's runs from before.
func (s *Set) watchDrift(group *Group, run record.Run) {
	value, host := run.Metrics[s.rules.Metric], s.hostKey(run.Host)
	if !s.rules.Repeats.ByModel || value <= 0 {
		return
	}
	if s.watches[host] == nil {
		s.watches[host] = &watch{least: math.Log1p(float64(min(max(s.rules.TargetError, leastDrift), mostIgnored)))}
	}
	w := s.watches[host]
	proved := w.note(visit{s.totals.Runs, group, math.Log(value)})
	if proved == nil {
		return
	}
	w.visits = w.visits[proved.first:]
	drift := record.Drift{Host: host, Before: w.visits[0].number, Change: quantity.Fraction(math.Expm1(proved.size))}
	s.totals.Drifts = append(slices.Clip(s.totals.Drifts), drift)
	for _, g := range s.groups {
		g.setAside(drift)
	}
}

// Watch is what a scheduler needs to keep drift in view.
type Watch struct {
	// References are the configurations whose next run would best show a drift.
	References []*Group
	// Suspected says that the repeats hint at one, which more of them must settle.
	Suspected bool
	// Unchecked counts the runs since the last that repeated an early one.
	Unchecked int
	// Checked says that a campaign may end now. A pool cannot choose which worker takes a run, so any repeat counts there.
	Checked bool
}

// Watch is for the host that makes the next run or, if that is not known, the one that made the latest.
func (s *Set) Watch(host string) Watch {
	w := s.watches[cmp.Or(s.hostKey(host), s.latestHost)]
	if w == nil {
		return Watch{}
	}
	// The references are the first few configurations, so that nearly every drift falls between their runs.
	const references = 4
	report := Watch{Suspected: w.suspected != nil}
	var early []*Group
	witnessed := map[*Group]bool{}
	for i, v := range w.visits {
		report.Unchecked++
		switch {
		case slices.Contains(early[:min(len(early), references)], v.group):
			report.Unchecked = 0
		case slices.Contains(early, v.group), !v.group.Repeatable(), w.suspected != nil && i >= w.suspected.first:
		default:
			early = append(early, v.group)
		}
		witnessed[v.group] = w.suspected != nil && i >= w.suspected.first
	}
	// A suspicion needs new witnesses, for as long as there are any.
	if fresh := slices.DeleteFunc(slices.Clone(early), func(g *Group) bool { return witnessed[g] }); len(fresh) > 0 {
		early = fresh
	} else if w.suspected != nil && w.suspected.witnesses < leastWitnesses {
		report.Suspected = false
	}
	report.Checked = report.Unchecked == 0 || s.rules.OnPool && s.latestWasRepeat
	report.References = early[:min(len(early), references)]
	return report
}
