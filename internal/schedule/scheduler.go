// Package schedule says which trial comes next, or why to stop. It decides from the
// results and the pending trials alone, so a resumed campaign goes on exactly as an
// unbroken one would. It does no I/O, and of the project it imports only dataset,
// record, results and the modeling packages.
package schedule

import (
	"encoding/binary"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/results"
)

// Scheduler chooses the trials of one spec. It never changes.
type Scheduler struct {
	spec Spec
	// order has the configurations in the strategy's order, and keys their keys.
	order []dataset.Config
	keys  []string
}

// New fixes the order in which a spec's configurations are considered.
func New(spec Spec) *Scheduler {
	s := &Scheduler{spec: spec, order: order(spec)}
	if spec.Clues != nil {
		s.order = spec.Clues.Distinct(s.order)
	}
	for _, config := range s.order {
		s.keys = append(s.keys, config.Key())
	}
	return s
}

// Decision is a trial to start, or a reason to stop. With neither, the caller must wait for a pending trial.
type Decision struct {
	Trial *record.Trial
	Stop  record.StopReason
	// Model is nil unless the decision took one.
	Model *record.Model
	// Findings is for the compare strategy.
	Findings []record.Finding
}

// Next decides on one trial. If a free host is named, it prefers what that host has not measured.
// It never stops while a trial is pending, as that trial's result may call for more.
func (s *Scheduler) Next(done *results.Set, pending *Pending, freeHost string) (Decision, error) {
	c := chooser{Scheduler: s, done: done, pending: pending, freeHost: freeHost}
	decision, err := c.decide()
	if decision.Trial != nil && c.overTime() {
		decision.Trial, decision.Stop = nil, record.TimeBudget
	}
	if pending.Len() > 0 {
		decision.Stop = ""
	}
	return decision, err
}

// A chooser has all that one decision rests on.
type chooser struct {
	*Scheduler
	done     *results.Set
	pending  *Pending
	freeHost string
}

func (c chooser) decide() (Decision, error) {
	if c.spec.Strategy == record.Compare {
		return c.nextInPairs()
	}
	if c.done.Rules().Repeats.ByModel {
		return c.nextRun()
	}
	if InSequence(c.spec.Strategy, c.spec.Goal) {
		return c.nextInSequence()
	}
	return c.nextInterleaved(), nil
}

// overTime says whether one more trial would pass the budget. Until a trial's length is known, a second might.
func (c chooser) overTime() bool {
	switch {
	case c.spec.Goal.Time == 0:
		return false
	case c.done.Runs() == 0:
		return c.pending.Len() > 0
	}
	each := c.done.Spent() / time.Duration(c.done.Runs())
	return c.done.Spent()+each*time.Duration(1+c.pending.Len()) > c.spec.Goal.Time
}

// runCounts is how far a configuration has come, with its pending trials counted as made.
type runCounts struct {
	begun        bool
	made, wanted int
	onFreeHost   int
}

func (c chooser) counts(key string) runCounts {
	pending, group := len(c.pending.seeds[key]), c.done.Group(key)
	if group == nil || group.Forgotten() {
		return runCounts{begun: pending > 0, made: pending, wanted: c.done.Rules().Repeats.Min - pending}
	}
	return runCounts{begun: true, made: group.Runs() + pending, wanted: group.Wanted() - pending, onFreeHost: group.RunsOn(c.freeHost)}
}

// samplesLeft is the budget, less the configurations that have used a sample of it or may yet.
func (c chooser) samplesLeft() int {
	left := c.spec.MaxSamples() - len(c.pending.seeds)
	for _, group := range c.done.Groups() {
		if !c.pending.includes(group.Key()) && !group.Abandoned() && !group.Forgotten() {
			left--
		}
	}
	return left
}

// trialOf is a configuration's first repeat that is neither done nor pending.
func (c chooser) trialOf(config dataset.Config) *record.Trial {
	key := config.Key()
	group := c.done.Group(key)
	for repeat := 0; ; repeat++ {
		seed := trialSeed(c.spec.Seed, key, repeat)
		done := group != nil && group.HasSeed(seed)
		if !done && !c.pending.has(key, seed) {
			return &record.Trial{Config: config, Seed: seed}
		}
	}
}

// trialSeed differs for each repeat of each configuration. It fits a JSON number exactly.
func trialSeed(seed uint64, key string, repeat int) uint64 {
	hash := fnv.New64a()
	hash.Write(binary.BigEndian.AppendUint64([]byte(key), uint64(repeat)))
	return rand.NewPCG(seed, hash.Sum64()).Uint64() >> 11
}
