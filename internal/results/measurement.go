package results

import (
	"strings"

	"harness/internal/dataset"
	"harness/internal/record"
)

// A measurement is one run's part in a sample.
type measurement struct {
	value float64
	// unsteady says that the run's fixed window showed no steady rate.
	unsteady bool
	boot     string
	// use has an entry for each of the configuration's meters.
	use []float64
}

func measurementOf(run record.Run, metric string) measurement {
	m := measurement{value: run.Metrics[metric], unsteady: run.Steady != nil && !*run.Steady, boot: run.Boot.ID}
	if run.Use.Span == 0 {
		return m
	}
	for _, meter := range run.Config.Meters() {
		use := run.Use
		if domain, _, found := strings.Cut(meter, "."); found {
			use = run.Domains[domain]
		}
		m.use = append(m.use, read(use, dataset.Resource(meter)))
	}
	return m
}

// read is in the unit of the meter's parameter.
func read(use record.Use, meter string) float64 {
	switch meter {
	case dataset.IORead:
		return use.Read.MiBps()
	case dataset.IOWrite:
		return use.Write.MiBps()
	case dataset.IOPS:
		return max(use.ReadIOPS, use.WriteIOPS)
	}
	return float64(use.CPU)
}

// acceptedRuns is what one sample is made from.
type acceptedRuns []measurement

// summarize returns the zero sample if there are no runs.
func (a acceptedRuns) summarize(config dataset.Config) dataset.Sample {
	if len(a) == 0 {
		return dataset.Sample{}
	}
	values, boots, unsteady := make([]float64, len(a)), make([]string, len(a)), 0
	for i, m := range a {
		values[i], boots[i] = m.value, m.boot
		if m.unsteady {
			unsteady++
		}
	}
	sample := dataset.Summarize(config, values)
	sample.Unsteady, sample.StdErr, sample.Use = unsteady, stdErrAcrossBoots(sample, boots), a.meanUse(config)
	return sample
}

// meanUse is nil unless every run has its use.
func (a acceptedRuns) meanUse(config dataset.Config) dataset.Use {
	if len(a[0].use) == 0 {
		return nil
	}
	mean, meters := dataset.Use{}, config.Meters()
	for _, m := range a {
		if len(m.use) == 0 {
			return nil
		}
		for i, meter := range meters {
			mean[meter] += m.use[i] / float64(len(a))
		}
	}
	return mean
}
