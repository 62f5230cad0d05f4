package dataset

import "regexp"

// Direction says which way a metric is better.
type Direction string

// The two directions.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

// Score turns a value of the metric into one of which more is better.
func (d Direction) Score(value float64) float64 {
	if d == Lower {
		return -value
	}
	return value
}

// Verb is what a decision does with the metric, which is how a packing states its direction.
func (d Direction) Verb() string {
	if d == Lower {
		return "minimize"
	}
	return "maximize"
}

// Metric is something that every run reports.
type Metric struct {
	Name      string    `json:"name"`
	Direction Direction `json:"direction"`
}

// MetricNames lists the metrics' names, in order.
func MetricNames(metrics []Metric) (names []string) {
	for _, metric := range metrics {
		names = append(names, metric.Name)
	}
	return names
}

var (
	perTime   = regexp.MustCompile(`(?i)(per[ _-]|/)([mun]?s|sec|second|min|minute)$`)
	rateWords = regexp.MustCompile(`(?i)(^|[^a-z])(tpmc?|throughput|bandwidth|tps|qps|rps|fps|iops|mi?bps)($|[^a-z])`)
	costWords = regexp.MustCompile(`(?i)(^|[^a-z])(latency|(run)?time|duration|elapsed|(milli)?seconds|ms|us|ns|miss(es)?|errors?|aborts?|deadlocks?|peak_memory)($|[^a-z])|/op$`)
)

// DirectionOf goes by a metric's name. It is "" for a name that says nothing, or both.
func DirectionOf(metric string) Direction {
	// The ms of ops/ms is no cost.
	counted := perTime.ReplaceAllString(metric, "")
	switch rate, cost := counted != metric || rateWords.MatchString(metric), costWords.MatchString(counted); {
	case rate == cost:
		return ""
	case rate:
		return Higher
	default:
		return Lower
	}
}
