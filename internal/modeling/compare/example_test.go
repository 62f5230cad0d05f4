package compare_test

import (
	"fmt"
	"log"

	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/modeling/study"
)

func ExampleDatasets() {
	side := func(name string, runs ...float64) compare.Side {
		sample := dataset.Summarize(dataset.Config{"cpu": dataset.Number(1)}, runs)
		return compare.Side{Data: study.Data{Target: dataset.Dataset{Name: name, Params: []string{"cpu"}, Metric: "tps", Samples: []dataset.Sample{sample}}}}
	}
	result, err := compare.Datasets(side("old", 98, 100, 102), side("new", 118, 120, 122), compare.Options{Direction: dataset.Higher, Threshold: 0.05})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, by %.1f times\n", result.Verdict, result.Ratio)
	// Output: better, by 1.2 times
}
