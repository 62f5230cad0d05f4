package analyze

import (
	"cmp"

	"harness/internal/dataset"
)

// goal is a metric, and what to do with it as far as that is known.
type goal struct {
	metric    string
	direction dataset.Direction
}

// goal goes by the campaign's word, and otherwise by the metric's name.
func (in *inputs) goal() goal {
	return goal{in.target.Metric, cmp.Or(in.stored.Direction, dataset.DirectionOf(in.target.Metric))}
}
