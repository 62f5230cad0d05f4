package outlier

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/quantity"
)

const (
	// falseAlarm is the chance that a pool of equal hosts has any reported.
	falseAlarm = 0.01
	// leastBias is the smallest that is worth a warning.
	leastBias = 0.02
	// fewestShared is how many configurations a host must share with others to be judged.
	fewestShared = 3
)

// Biases finds the hosts that read consistently above or below the others. Each
// configuration maps a host to the mean logarithm of its values there. A host's
// gaps from the others get Student's t test, with Bonferroni's correction. The
// clearest is set aside before the rest are judged, or it would make them all look biased.
func Biases(configurations []map[string]float64) map[string]quantity.Fraction {
	found := map[string]quantity.Fraction{}
	for {
		gaps := gapsByHost(configurations, found)
		clearest, bias, least := "", 0.0, falseAlarm/float64(len(gaps))
		for _, host := range slices.Sorted(maps.Keys(gaps)) {
			n := float64(len(gaps[host]))
			mean, deviation := stat.MeanStdDev(gaps[host], nil)
			if n < fewestShared || math.Abs(math.Expm1(mean)) < leastBias {
				continue
			}
			chance := 2 * distuv.StudentsT{Sigma: 1, Nu: n - 1}.CDF(-math.Abs(mean)*math.Sqrt(n)/max(deviation, tiedDeviation))
			if chance < least {
				clearest, bias, least = host, math.Expm1(mean), chance
			}
		}
		if clearest == "" {
			return found
		}
		found[clearest] = quantity.Fraction(bias)
	}
}

func gapsByHost(configurations []map[string]float64, aside map[string]quantity.Fraction) map[string][]float64 {
	gaps := map[string][]float64{}
	for _, values := range configurations {
		hosts := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(host string) bool { return aside[host] != 0 })
		if len(hosts) < 2 {
			continue
		}
		sum := 0.0
		for _, host := range hosts {
			sum += values[host]
		}
		for _, host := range hosts {
			gaps[host] = append(gaps[host], values[host]-(sum-values[host])/float64(len(hosts)-1))
		}
	}
	return gaps
}
