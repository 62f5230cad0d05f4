package table

import (
	"math"

	"harness/internal/dataset"
)

// repeatSums makes one sample of a configuration's rows, as they come. Where every
// row counts its runs, the result is what summarising all those runs would give.
type repeatSums struct {
	rows int
	// first has the first row, and the sums of all rows' counts.
	first dataset.Sample
	// byRuns weighs each row by its runs, and byRows weighs all alike.
	byRuns, byRows moments
	ownVariance    float64
	uncounted      bool
}

type moments struct{ weight, mean, squares float64 }

// add is West's update (CACM 22:9, 1979), which is exact for equal values.
func (m *moments) add(row dataset.Sample, weight float64) {
	step := row.Mean - m.mean
	m.weight += weight
	m.mean += step * (weight / m.weight)
	m.squares += weight*step*(row.Mean-m.mean) + weight*(weight-1)*row.StdErr*row.StdErr
}

func (m moments) stdErr() float64 { return math.Sqrt(max(m.squares, 0) / (m.weight - 1) / m.weight) }

func (s *repeatSums) add(row dataset.Sample) {
	if s.rows++; s.rows == 1 {
		s.first = row
	} else {
		s.first.Runs, s.first.Unsteady = s.first.Runs+row.Runs, s.first.Unsteady+row.Unsteady
	}
	s.byRuns.add(row, float64(row.Runs))
	s.byRows.add(row, 1)
	s.ownVariance, s.uncounted = s.ownVariance+row.StdErr*row.StdErr, s.uncounted || row.Runs == 0
}

func (s *repeatSums) sample(config dataset.Config) dataset.Sample {
	switch {
	case s.rows == 1:
		s.first.Config = config
		return s.first
	case s.uncounted:
		stdErr := max(s.byRows.stdErr(), math.Sqrt(s.ownVariance)/s.byRows.weight)
		return dataset.Sample{Config: config, Mean: s.byRows.mean, StdErr: stdErr, Unsteady: s.first.Unsteady}
	}
	return dataset.Sample{Config: config, Mean: s.byRuns.mean, StdErr: s.byRuns.stdErr(), Runs: s.first.Runs, Unsteady: s.first.Unsteady}
}
