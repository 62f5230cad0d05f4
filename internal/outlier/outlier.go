// Package outlier is the two-stage Z-score filter of Iorio's thesis (section
// 4.2.1), as pure functions. Of the project it imports only quantity.
package outlier

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/quantity"
)

const (
	threshold = 3.0
	// No value among n can score above (n-1)/sqrt(n), which first reaches 3 here.
	fewestForZScore = 11
	// Among few, nearly equal runs a tiny gap scores high. The small-sample
	// form therefore ignores a gap within this share of the others' mean.
	relativeFloor = 0.05
	// An idle host's CPU moves by more than a share of itself.
	hostCPUFloor quantity.Fraction = 0.05
	// disturbance is how much more of the host other processes may take
	// during a run than during the configuration's quietest run.
	disturbance quantity.Fraction = 0.2
)

// Observation is what the filter sees of one run.
type Observation struct {
	Metric     float64
	HostCPU    quantity.Fraction
	HostMemory quantity.Bytes
	// Others is the share of the host's CPU that went to other processes.
	Others quantity.Fraction
}

// Filter judges the runs of one configuration. It returns a reason for each
// run that it rejects, and "" for the rest.
func Filter(runs []Observation) []string {
	reasons := make([]string, len(runs))
	// Were most runs disturbed, the stages would reject the quiet ones instead.
	rejectDisturbed(reasons, runs)
	quiet := len(slices.DeleteFunc(slices.Clone(reasons), func(reason string) bool { return reason != "" }))
	small := quiet < fewestForZScore
	reject(reasons, runs, small, signal{"stage 1: the metric", func(o Observation) float64 { return o.Metric }, 0})
	reject(reasons, runs, small,
		signal{"stage 2: the host's mean CPU", func(o Observation) float64 { return float64(o.HostCPU) }, float64(hostCPUFloor)},
		signal{"stage 2: the host's mean memory", func(o Observation) float64 { return float64(o.HostMemory) }, 0})
	return reasons
}

type signal struct {
	name  string
	value func(Observation) float64
	floor float64
}

// reject scores the runs still accepted on each signal, in one pass.
func reject(reasons []string, runs []Observation, small bool, signals ...signal) {
	var kept []int
	for i, reason := range reasons {
		if reason == "" {
			kept = append(kept, i)
		}
	}
	values := make([]float64, len(kept))
	for _, s := range signals {
		for k, i := range kept {
			values[k] = s.value(runs[i])
		}
		score := zScores
		if small {
			score = func(values []float64) []float64 { return leaveOneOutScores(values, s.floor) }
		}
		for k, z := range score(values) {
			if math.Abs(z) >= threshold && reasons[kept[k]] == "" {
				reasons[kept[k]] = fmt.Sprintf("%s has a Z-score of %.1f among %d runs", s.name, z, len(kept))
			}
		}
	}
}

func zScores(values []float64) []float64 {
	scores := make([]float64, len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	for i, v := range values {
		if deviation > 0 {
			scores[i] = (v - mean) / deviation
		}
	}
	return scores
}

// leaveOneOutScores tests each value against the others with Student's t, and
// gives the normal score that has the same tail probability.
func leaveOneOutScores(values []float64, floor float64) []float64 {
	scores := make([]float64, len(values))
	if len(values) < 3 {
		return scores
	}
	n := float64(len(values) - 1)
	for i, v := range values {
		mean, deviation := stat.MeanStdDev(slices.Delete(slices.Clone(values), i, i+1), nil)
		gap := v - mean
		// Counts tie easily when they are few, and a tie says nothing of their spread.
		if math.Abs(gap) <= max(floor, relativeFloor*math.Abs(mean)) || mean == 0 && deviation == 0 {
			continue
		}
		deviation = max(deviation, tiedDeviation*math.Abs(mean))
		tail := distuv.StudentsT{Sigma: 1, Nu: n - 1}.CDF(-math.Abs(gap) / (deviation * math.Sqrt(1+1/n)))
		scores[i] = math.Copysign(distuv.UnitNormal.Quantile(max(tail, 1e-15)), gap)
	}
	return scores
}

// tiedDeviation is the least spread that is believed of a few runs, as a share of their mean.
const tiedDeviation = 0.005

// rejectDisturbed needs no spread, so it also works among two or three runs,
// and when several runs were disturbed at once.
// Disturbed reports whether other processes took much more of the host during a run than the given share.
func Disturbed(run Observation, quietest quantity.Fraction) bool {
	return run.Others-quietest > disturbance
}

func rejectDisturbed(reasons []string, runs []Observation) {
	quietest := quantity.Fraction(1)
	for _, run := range runs {
		quietest = min(quietest, run.Others)
	}
	for i, run := range runs {
		if Disturbed(run, quietest) {
			reasons[i] = fmt.Sprintf("other processes took %.0f%% of the host's CPU, against %.0f%% in the quietest run", run.Others.Percent(), quietest.Percent())
		}
	}
}
