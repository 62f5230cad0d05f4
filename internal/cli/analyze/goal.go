package analyze

import (
	"regexp"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

// goal is a metric, and what to do with it as far as that is known.
type goal struct {
	metric    string
	direction modeling.Direction
}

// goal goes by the campaign's word, and otherwise by the metric's name.
func (in *inputs) goal() goal {
	switch in.stored.Direction {
	case dataset.Higher:
		return goal{in.target.Metric, modeling.Maximize}
	case dataset.Lower:
		return goal{in.target.Metric, modeling.Minimize}
	}
	return goal{in.target.Metric, directionOf(in.target.Metric)}
}

var (
	rateWords = regexp.MustCompile(`(?i)(^|[^a-z])(tpmc?|throughput|bandwidth|tps|qps|rps|fps|iops|mi?bps)($|[^a-z])|(per[ _-]|/)([mun]?s|sec|second|min|minute)$`)
	costWords = regexp.MustCompile(`(?i)(^|[^a-z])(latency|(run)?time|duration|elapsed|(milli)?seconds|ms|us|ns|miss(es)?|errors?|aborts?|deadlocks?|peak_memory)($|[^a-z])`)
)

// directionOf is "" for a name that says nothing, or both.
func directionOf(metric string) modeling.Direction {
	switch rate, cost := rateWords.MatchString(metric), costWords.MatchString(metric); {
	case rate == cost:
		return ""
	case rate:
		return modeling.Maximize
	default:
		return modeling.Minimize
	}
}
