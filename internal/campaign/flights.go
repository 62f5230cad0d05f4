package campaign

import (
	"encoding/binary"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"harness/internal/dataset"
	"harness/internal/fleet"
)

// flights is the trials that have been started and have no stored result.
type flights struct {
	seeds map[string][]uint64
	count int
}

// known says whether a trial is stored or in flight.
func (s *strategist) known(key string, seed uint64) bool {
	t := s.ledger.byKey[key]
	return t != nil && t.seeds[seed] || slices.Contains(s.flights.seeds[key], seed)
}

// launch notes a trial as in flight, unless it is known already.
func (s *strategist) launch(t fleet.Trial) {
	if key := t.Config.Key(); !s.known(key, t.Seed) {
		s.flights.seeds[key] = append(s.flights.seeds[key], t.Seed)
		s.flights.count++
	}
}

// land says whether a result is the first of a trial in flight, and so the one to store.
func (s *strategist) land(t fleet.Trial) bool {
	key := t.Config.Key()
	i := slices.Index(s.flights.seeds[key], t.Seed)
	if i < 0 {
		return false
	}
	if s.flights.seeds[key] = slices.Delete(s.flights.seeds[key], i, i+1); len(s.flights.seeds[key]) == 0 {
		delete(s.flights.seeds, key)
	}
	s.flights.count--
	return true
}

// trialSeed differs for each repeat of each configuration. It fits a JSON number exactly.
func trialSeed(seed uint64, key string, repeat int) uint64 {
	hash := fnv.New64a()
	hash.Write(binary.BigEndian.AppendUint64([]byte(key), uint64(repeat)))
	return rand.NewPCG(seed, hash.Sum64()).Uint64() >> 11
}

// seedFor is the seed of a configuration's first repeat that is neither stored nor in flight.
func (s *strategist) seedFor(config dataset.Config) uint64 {
	for key, repeat := config.Key(), 0; ; repeat++ {
		if seed := trialSeed(s.experiment.Seed, key, repeat); !s.known(key, seed) {
			return seed
		}
	}
}
