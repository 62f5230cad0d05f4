package trial

import (
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/workload"
)

func tpmC(run record.Run) float64 { return run.Metrics[workload.TpmC] }

func freshRun(p pair) record.Run { return p.Fresh }
func warmRun(p pair) record.Run  { return p.Warm }

// gap is the logarithm of warm over fresh.
func (p pair) gap() float64 { return math.Log(tpmC(p.Warm) / tpmC(p.Fresh)) }

// flaw says why a pair is left out of the summary, or "" if it is not.
func (p pair) flaw() string {
	switch {
	case p.Fresh.Fault != nil:
		return "fresh: " + p.Fresh.Fault.Reason
	case p.Warm.Fault != nil:
		return "warm: " + p.Warm.Fault.Reason
	case p.Warm.Boot.Position < 2:
		return "the server was not kept"
	}
	return ""
}

func (p pair) String() string {
	return fmt.Sprintf("%v\t%.0f\t%.0f\t%+.1f\t%.1f\t%.1f\t%d\t%.2f\t%s\t%s", p.Warm.Config, tpmC(p.Fresh), tpmC(p.Warm), 100*math.Expm1(p.gap()),
		p.Fresh.Elapsed.Seconds(), p.Warm.Elapsed.Seconds(), p.Warm.Boot.Position, p.Warm.Boot.Age, p.Class, p.flaw())
}

func summarizePairs(w io.Writer, all []pair) {
	sound := slices.DeleteFunc(slices.Clone(all), func(p pair) bool { return p.flaw() != "" })
	fmt.Fprintf(w, "\n%d of %d pairs are sound. Each ± is a 95%% interval.\n", len(sound), len(all))
	quick := slices.DeleteFunc(slices.Clone(sound), func(p pair) bool { return p.Class == cyclic })
	fmt.Fprintln(w, "\npairs\tcount\tbias %\tfresh scatter %\twarm scatter %\tfresh s\twarm s")
	printGroup(w, "all quick", quick)
	for _, key := range []func(pair) string{
		func(p pair) string { return string(p.Class) },
		func(p pair) string { return fmt.Sprint("pool ", p.Warm.Config[dataset.BufferPool]) },
		func(p pair) string { return fmt.Sprint("past half the greatest age: ", p.Warm.Boot.Age > maxAge/2) },
	} {
		for _, group := range groupPairs(quick, key) {
			printGroup(w, key(group[0]), group)
		}
	}
	fmt.Fprintf(w, "\nDeviation between boots: %.1f%%, from %d boots.\n", 100*deviationBetweenBoots(quick), len(groupPairs(quick, bootOf)))
	printCoverage(w, quick)
}

func bootOf(p pair) string   { return p.Warm.Boot.ID }
func configOf(p pair) string { return p.Warm.Config.Key() }

// groupPairs keeps the order of first appearance.
func groupPairs(pairs []pair, key func(pair) string) (groups [][]pair) {
	for _, p := range pairs {
		i := slices.IndexFunc(groups, func(group []pair) bool { return key(group[0]) == key(p) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	return groups
}

func valuesOf(pairs []pair, value func(pair) float64) (values []float64) {
	for _, p := range pairs {
		values = append(values, value(p))
	}
	return values
}

// varianceWithin pools the variance of a value inside each group.
func varianceWithin(groups [][]pair, value func(pair) float64) float64 {
	var squares, freedom float64
	for _, group := range groups {
		if n := float64(len(group) - 1); n > 0 {
			squares, freedom = squares+n*stat.Variance(valuesOf(group, value), nil), freedom+n
		}
	}
	return squares / freedom
}

func printGroup(w io.Writer, name string, pairs []pair) {
	scatter := func(run func(pair) record.Run) float64 {
		return 100 * math.Sqrt(varianceWithin(groupPairs(pairs, configOf), func(p pair) float64 { return math.Log(tpmC(run(p))) }))
	}
	seconds := func(run func(pair) record.Run) float64 {
		return stat.Mean(valuesOf(pairs, func(p pair) float64 { return run(p).Elapsed.Seconds() }), nil)
	}
	bias := dataset.Summarize(nil, valuesOf(pairs, pair.gap))
	fmt.Fprintf(w, "%s\t%d\t%+.1f ± %.1f\t%.1f\t%.1f\t%.1f\t%.1f\n", name, len(pairs), 100*math.Expm1(bias.Mean), 100*bias.CI95(),
		scatter(freshRun), scatter(warmRun), seconds(freshRun), seconds(warmRun))
}

// deviationBetweenBoots is the estimate of a one-way analysis of variance. It is made on the gaps, which the host's drift hardly moves.
func deviationBetweenBoots(pairs []pair) float64 {
	boots, total := groupPairs(pairs, bootOf), float64(len(pairs))
	mean := stat.Mean(valuesOf(pairs, pair.gap), nil)
	var squares, sizes float64
	for _, boot := range boots {
		n, apart := float64(len(boot)), stat.Mean(valuesOf(boot, pair.gap), nil)-mean
		squares, sizes = squares+n*apart*apart, sizes+n*n
	}
	excess := squares - float64(len(boots)-1)*varianceWithin(boots, pair.gap)
	return math.Sqrt(max(0, excess/(total-sizes/total)))
}

func sampleOf(pairs []pair, run func(pair) record.Run) dataset.Sample {
	set := results.New(results.Rules{Metric: workload.TpmC, Cores: 1})
	for _, p := range pairs {
		// The filter is not on trial, so it gets no signals of the host.
		r := run(p)
		r.Use = record.Use{}
		set.Add(r)
	}
	return set.Samples()[0]
}

// printCoverage compares the samples that a campaign would make of each configuration's runs.
func printCoverage(w io.Writer, pairs []pair) {
	fmt.Fprintln(w, "\nconfiguration\tpairs\tfresh\twarm")
	var compared, agreeing, covering, coveringWarm int
	for _, group := range groupPairs(pairs, configOf) {
		fresh, warm := sampleOf(group, freshRun), sampleOf(group, warmRun)
		fmt.Fprintf(w, "%v\t%d\t%.0f ± %.0f\t%.0f ± %.0f\n", warm.Config, len(group), fresh.Mean, fresh.CI95(), warm.Mean, warm.CI95())
		if min(fresh.Runs, warm.Runs) < 2 {
			continue
		}
		compared++
		apart := math.Abs(warm.Mean - fresh.Mean)
		if apart <= dataset.Critical95(fresh.Runs+warm.Runs-1)*math.Hypot(fresh.StdErr, warm.StdErr) {
			agreeing++
		}
		if apart <= warm.CI95() {
			covering++
		}
		if apart <= fresh.CI95() {
			coveringWarm++
		}
	}
	fmt.Fprintf(w, "\nOf %d configurations, the 95%% interval of the difference holds zero in %d.\n", compared, agreeing)
	fmt.Fprintf(w, "The warm interval holds the fresh mean, which is noisy too, in %d. The fresh one holds the warm mean in %d.\n", covering, coveringWarm)
}
