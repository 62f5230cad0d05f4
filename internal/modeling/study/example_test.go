package study_test

import (
	"fmt"
	"log"

	"harness/internal/dataset"
	"harness/internal/modeling/study"
)

// A new machine is half as fast again as the old one. Three of its samples give the rest.
func Example() {
	old := dataset.Dataset{Name: "old", Params: []string{"cpu"}, Metric: "tps"}
	fresh := old
	for i, tps := range []float64{100, 190, 270, 330, 370, 390} {
		config := dataset.Config{"cpu": dataset.Number(float64(i + 1))}
		old.Samples = append(old.Samples, dataset.Sample{Config: config, Mean: tps, StdErr: 1, Runs: 5})
		if i == 0 || i == 2 || i == 5 {
			fresh.Samples = append(fresh.Samples, dataset.Sample{Config: config, Mean: 1.5 * tps, StdErr: 1, Runs: 5})
		}
	}
	s, err := study.New(study.Data{Target: fresh, Space: old.Configs(), Legacy: []dataset.Dataset{old}}, study.Recipe{Technique: study.Auto})
	if err != nil {
		log.Fatal(err)
	}
	surface, err := s.Values()
	if err != nil {
		log.Fatal(err)
	}
	for i, o := range surface.Options {
		fmt.Printf("%v: %.1f times the old, %s\n", o.Config, o.Value/old.Samples[i].Mean, o.Basis)
	}
	// Output:
	// cpu=1: 1.5 times the old, measured
	// cpu=2: 1.5 times the old, predicted
	// cpu=3: 1.5 times the old, measured
	// cpu=4: 1.5 times the old, predicted
	// cpu=5: 1.5 times the old, predicted
	// cpu=6: 1.5 times the old, measured
}
