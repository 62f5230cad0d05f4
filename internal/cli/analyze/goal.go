package analyze

import (
	"cmp"
	"regexp"

	"harness/internal/dataset"
)

// goal is a metric, and what to do with it as far as that is known.
type goal struct {
	metric    string
	direction dataset.Direction
}

// goal goes by the campaign's word, and otherwise by the metric's name.
func (in *inputs) goal() goal {
	return goal{in.target.Metric, cmp.Or(in.stored.Direction, directionOf(in.target.Metric))}
}

var (
	rateWords = regexp.MustCompile(`(?i)(^|[^a-z])(tpmc?|throughput|bandwidth|tps|qps|rps|fps|iops|mi?bps)($|[^a-z])|(per[ _-]|/)([mun]?s|sec|second|min|minute)$`)
	costWords = regexp.MustCompile(`(?i)(^|[^a-z])(latency|(run)?time|duration|elapsed|(milli)?seconds|ms|us|ns|miss(es)?|errors?|aborts?|deadlocks?|peak_memory)($|[^a-z])`)
)

// directionOf is "" for a name that says nothing, or both.
func directionOf(metric string) dataset.Direction {
	switch rate, cost := rateWords.MatchString(metric), costWords.MatchString(metric); {
	case rate == cost:
		return ""
	case rate:
		return dataset.Higher
	default:
		return dataset.Lower
	}
}
