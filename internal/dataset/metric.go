package dataset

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
