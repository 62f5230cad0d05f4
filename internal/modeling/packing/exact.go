package packing

import (
	"context"
	"math"
	"slices"
)

const (
	// exactSteps and maxStates bound the search's time and memory.
	exactSteps = 30_000_000
	// A first try, which settles a small problem, gets one step in quickShare.
	quickShare = 100
	maxStates  = 1 << 19
	// storingSteps is what storing a state costs, beside trying an item.
	storingSteps = 4
	// tolerance is the share of a total that counts as rounding.
	tolerance = 1e-10
)

// state is the best way found to fill the slots so far with a given use.
type state struct {
	use           usage
	score, regret float64
}

// link leads from a state to the one before it.
type link struct{ parent, item int32 }

// searcher is dynamic programming over the slots. It keeps only the states
// whose regret and headroom leave them a chance to beat the best selection known.
type searcher struct {
	*knapsack
	steps int
	// goal is the score to beat.
	goal float64
	// links has an entry for each slot that is filled.
	links [][]link
}

// search returns the best selection, or nil if none fits, and true. If it runs
// out of steps it returns the one that it was given, which may be nil, and false.
func (k *knapsack) search(ctx context.Context, known selection, steps int) (selection, bool) {
	margin := func(score float64) float64 {
		return max(tolerance*(math.Abs(k.bound)+math.Abs(score)), math.SmallestNonzeroFloat64)
	}
	s := searcher{knapsack: k, steps: steps, goal: k.worst - margin(k.worst)}
	if known != nil {
		s.goal = known.score() + margin(known.score())
	}
	states := []state{{}}
	for _, kind := range k.kinds {
		for left := len(kind.tenants); left > 0; left-- {
			var finished bool
			states, finished = s.fill(states, kind.items, left)
			if !finished || ctx.Err() != nil {
				return known, false
			}
			if len(states) == 0 {
				return known, true
			}
		}
	}
	best := make(selection, len(k.slots))
	at := int32(len(states) - 1)
	for slot, links := range slices.Backward(s.links) {
		best[slot], at = k.slots[slot].items[links[at].item], links[at].parent
	}
	return best, true
}

// fill extends each state by each item of the next slot, whose kind has left
// slots to fill. After the last slot, each state is better than the one before.
func (s *searcher) fill(states []state, items []item, left int) ([]state, bool) {
	var next []state
	var links []link
	last := len(s.links)+1 == len(s.slots)
	limit := s.capacity.plus(s.reserve(len(s.links)+1), -1)
	index := map[usage]int{}
	for parent, from := range states {
		room := limit.plus(from.use, -1)
		for i := range items {
			it := &items[i]
			// Tenants that are alike may be taken in order of regret, so those left have at least this much each.
			if s.bound-from.regret-float64(left)*it.regret <= s.goal {
				break
			}
			s.steps--
			if !it.use.within(&room) {
				continue
			}
			to, via := state{from.use.plus(it.use, 1), from.score + it.score, from.regret + it.regret}, link{int32(parent), int32(i)}
			if last {
				if to.score > s.goal {
					s.goal, next, links = to.score, append(next, to), append(links, via)
				}
				continue
			}
			if spare := s.capacity.plus(to.use, -1); to.score+s.headroom(len(s.links)+1, &spare) <= s.goal {
				continue
			}
			s.steps -= storingSteps
			if at, found := index[to.use]; !found {
				index[to.use], next, links = len(next), append(next, to), append(links, via)
			} else if to.score > next[at].score {
				next[at], links[at] = to, via
			}
		}
		if s.steps < 0 || len(next) > maxStates {
			return nil, false
		}
	}
	s.links = append(s.links, links)
	return next, true
}
