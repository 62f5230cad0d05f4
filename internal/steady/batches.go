package steady

import (
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"harness/internal/quantity"
)

// batches is how many parts a window is cut into. The parts grow with the window, so
// that their rates come to be independent even where one second's follows from the last.
const batches = 8

// A stretch is a batch or a cycle.
type stretch struct {
	commits int64
	span    time.Duration
}

func (s stretch) rate() float64 { return float64(s.commits) / s.span.Seconds() }

// stretches follow one another.
type stretches []stretch

func stretchesBetween(bounds []Reading) (all stretches) {
	for i, end := range bounds[1:] {
		all = append(all, stretch{end.Commits - bounds[i].Commits, end.At.Sub(bounds[i].At)})
	}
	return all
}

// batchBounds needs more readings than there are batches.
func batchBounds(readings []Reading) (bounds []Reading) {
	for i := range batches + 1 {
		bounds = append(bounds, readings[i*(len(readings)-1)/batches])
	}
	return bounds
}

func split(readings []Reading) stretches { return stretchesBetween(batchBounds(readings)) }

func (all stretches) whole() (total stretch) {
	for _, s := range all {
		total.commits += s.commits
		total.span += s.span
	}
	return total
}

func (all stretches) rates() (rates []float64) {
	for _, s := range all {
		rates = append(rates, s.rate())
	}
	return rates
}

// imprecision says why the mean of the stretches misses a bar, or "" if it does not.
func (all stretches) imprecision(b bar) string {
	whole := all.whole()
	if whole.commits < b.commits {
		return fmt.Sprintf("%d commits in %v are too few to show a steady rate", whole.commits, whole.span.Round(time.Second))
	}
	if stdErr := stat.StdErr(stat.StdDev(all.rates(), nil), float64(len(all))); stdErr > float64(b.stdErr)*whole.rate() {
		return fmt.Sprintf("commits a second moved through %.1f", all.rates())
	}
	return ""
}

// trend says how the two halves differ, if that is by more than both the tolerance and their noise.
func (all stretches) trend(tolerance quantity.Fraction) string {
	half := len(all) / 2
	early, late := all[:half].whole().rate(), all[half:].whole().rate()
	if math.Abs(late-early) > max(float64(tolerance)*all.whole().rate(), noiseOfHalves(all.rates())) {
		return fmt.Sprintf("commits a second went from %.1f in the first half to %.1f in the second", early, late)
	}
	return ""
}

// noiseOfHalves is the most by which noise alone is likely to set apart the means of a series' two halves.
func noiseOfHalves(series []float64) float64 {
	const deviations = 2.5
	// Differences between neighbours measure the noise, and hardly see a trend.
	var squares float64
	for i, value := range series[1:] {
		squares += (value - series[i]) * (value - series[i])
	}
	return deviations * math.Sqrt(squares/float64(2*(len(series)-1))*2/float64(len(series)/2))
}

// startsOtherwise says whether the first quarter is unlike all that follows, as the end of a warm-up would be.
// That much must follow, so that one phase of a cycle is not taken for the steady state.
func (all stretches) startsOtherwise() bool {
	const tolerance, deviations = 0.2, 4
	head, rest := all[:len(all)/4], all[len(all)/4:]
	rate := rest.whole().rate()
	// Few commits can agree by luck, so the noise is at least that of counting them.
	spread := max(stat.StdDev(rest.rates(), nil), math.Sqrt(rate/all[0].span.Seconds()))
	noise := spread * math.Sqrt(1/float64(len(head))+1/float64(len(rest)))
	return rate > 0 && math.Abs(head.whole().rate()-rate) > max(tolerance*rate, deviations*noise)
}
