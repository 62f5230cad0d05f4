package doctor

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/quantity"
)

// checkNoise times the same work again and again, and watches what else the host does meanwhile.
func checkNoise(ctx context.Context) []Finding {
	const slices, slice = 15, 100 * time.Millisecond
	tracing := collector.Start(func() (actuator.Usage, error) { return actuator.Usage{}, nil })
	var rates []float64
	for len(rates) < slices && ctx.Err() == nil {
		var block [sha256.Size]byte
		rounds, started := 0, time.Now()
		for ; time.Since(started) < slice; rounds++ {
			block = sha256.Sum256(block[:])
		}
		rates = append(rates, float64(rounds)/time.Since(started).Seconds())
	}
	trace, err := tracing.Stop()
	if err != nil {
		return []Finding{failure("noise", err)}
	}
	mean, deviation := stat.MeanStdDev(rates, nil)
	spread := quantity.Fraction(deviation / mean)
	noise := Finding{Check: "noise", Verdict: OK, Detail: fmt.Sprintf(
		"fixed work varied by %.1f%% in speed, and other processes used %.2f cores", spread.Percent(), trace.Mean.OtherCPU)}
	switch {
	case trace.Mean.OtherCPU > 0.2:
		noise.Verdict, noise.Remedy = Warning, "stop the other work while campaigns run"
	case spread > 0.05:
		noise.Verdict, noise.Remedy = Warning, "expect more repeats; a dedicated host would need fewer"
	}
	findings := []Finding{noise}
	// A virtual machine has no governor.
	if name, err := os.ReadFile("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"); err == nil {
		governor := Finding{Check: "cpu governor", Verdict: OK, Detail: strings.TrimSpace(string(name))}
		if governor.Detail != "performance" {
			governor.Verdict, governor.Remedy = Warning, "a low quota would also lower the clock; run cpupower frequency-set -g performance"
		}
		findings = append(findings, governor)
	}
	return findings
}
