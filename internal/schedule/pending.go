package schedule

import (
	"slices"

	"harness/internal/record"
)

// Pending is the trials that have been started and have no stored result. The zero value has none.
type Pending struct {
	// seeds is by configuration, and has no empty entry.
	seeds map[string][]uint64
	count int
}

// Len counts the trials.
func (p *Pending) Len() int { return p.count }

// Add notes a trial, unless it is pending already.
func (p *Pending) Add(trial record.Trial) {
	key := trial.Config.Key()
	if p.has(key, trial.Seed) {
		return
	}
	if p.seeds == nil {
		p.seeds = map[string][]uint64{}
	}
	p.seeds[key] = append(p.seeds[key], trial.Seed)
	p.count++
}

// Complete removes a trial whose result has come. It is false for one that was not
// pending, such as at a trial's second result, which must not be stored.
func (p *Pending) Complete(trial record.Trial) bool {
	key := trial.Config.Key()
	i := slices.Index(p.seeds[key], trial.Seed)
	if i < 0 {
		return false
	}
	p.seeds[key] = slices.Delete(p.seeds[key], i, i+1)
	if len(p.seeds[key]) == 0 {
		delete(p.seeds, key)
	}
	p.count--
	return true
}

func (p *Pending) has(key string, seed uint64) bool { return slices.Contains(p.seeds[key], seed) }

// includes says whether any trial of a configuration is pending.
func (p *Pending) includes(key string) bool { return len(p.seeds[key]) > 0 }
