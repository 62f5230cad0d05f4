package sampling

import (
	"encoding/json"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
)

// PackingGoal is a packing of tenants that are alike, for which samples are wanted.
type PackingGoal struct {
	Tenants   int                `json:"tenants"`
	Capacity  []packing.Resource `json:"capacity"`
	Direction dataset.Direction  `json:"direction"`
}

// goalFields has the fields without the methods, which would otherwise call themselves.
type goalFields PackingGoal

// MarshalJSON writes the direction as maximize or minimize, as the API has it for a packing.
func (g PackingGoal) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		goalFields
		Direction string `json:"direction"`
	}{goalFields(g), g.Direction.Verb()})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (g *PackingGoal) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*goalFields)(g))
	if string(g.Direction) == dataset.Lower.Verb() {
		g.Direction = dataset.Lower
	} else {
		g.Direction = dataset.Higher
	}
	return err
}

// Check says why no allocation of a space's configurations fits the host, if none does.
func (g PackingGoal) Check(space []dataset.Config) error {
	options := make([]modeling.Option, len(space))
	for i, config := range space {
		options[i].Config = config
	}
	_, err := packing.Sketch(packing.Problem{Tenants: packing.Alike(g.Tenants, options), Capacity: g.Capacity, Direction: g.Direction})
	return err
}

// pack returns a member for each tenant.
func (g PackingGoal) pack(p modeling.Problem, members []int, predictions []modeling.Prediction) ([]int, error) {
	options := make([]modeling.Option, len(members))
	for i, member := range members {
		options[i] = modeling.Option{Config: p.Space[member], Prediction: predictions[i]}
	}
	chosen, err := packing.Sketch(packing.Problem{Tenants: packing.Alike(g.Tenants, options), Capacity: g.Capacity, Direction: g.Direction, Seed: p.Seed})
	for tenant, option := range chosen {
		chosen[tenant] = members[option]
	}
	return chosen, err
}
