package sampling

import (
	"fmt"

	"harness/internal/dataset"
)

// unknowns is the members of a space that have no sample, in the model's random order.
type unknowns struct {
	// pending are being measured, and the rest are not.
	pending, rest []int
	// candidates are those of the rest that may be chosen.
	candidates []int
	// repeatable are sampled, and may have another run.
	repeatable []int
	references []int
}

func divide(space []dataset.Config, sampled, unsampled []int, r Request) (unknowns, error) {
	if r.Candidates == nil && len(r.Pending) == 0 && len(r.Repeatable)+len(r.References) == 0 {
		return unknowns{rest: unsampled, candidates: unsampled}, nil
	}
	keys := make([]string, len(space))
	roles := make(map[string]*role, len(space))
	for member, config := range space {
		keys[member] = config.Key()
		roles[keys[member]] = &role{candidate: r.Candidates == nil}
	}
	for _, config := range r.Candidates {
		found := roles[config.Key()]
		if found == nil {
			return unknowns{}, fmt.Errorf("candidate %s is not in the space: add it there, or drop it", config)
		}
		found.candidate = true
	}
	for _, config := range r.Pending {
		found := roles[config.Key()]
		if found == nil {
			return unknowns{}, fmt.Errorf("pending configuration %s is not in the space: add it there, or drop it", config)
		}
		found.pending = true
	}
	var u unknowns
	repeatable, references := dataset.Keys(r.Repeatable), dataset.Keys(r.References)
	for _, member := range sampled {
		if repeatable[keys[member]] {
			u.repeatable = append(u.repeatable, member)
		}
		if references[keys[member]] {
			u.references = append(u.references, member)
		}
	}
	for _, member := range unsampled {
		switch role := roles[keys[member]]; {
		case role.pending:
			u.pending = append(u.pending, member)
		case role.candidate:
			u.rest, u.candidates = append(u.rest, member), append(u.candidates, member)
		default:
			u.rest = append(u.rest, member)
		}
	}
	return u, nil
}

type role struct{ candidate, pending bool }

func first(members []int, limit int) []int { return members[:min(len(members), limit)] }
