package dataset

// Direction says which way a metric is better.
type Direction string

// The two directions.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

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
