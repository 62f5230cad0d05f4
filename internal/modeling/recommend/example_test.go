package recommend_test

import (
	"fmt"
	"log"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/recommend"
)

// One core may give 100, but its interval reaches below that.
func ExampleCheapest() {
	var options []modeling.Option
	for i, tps := range []float64{100, 150, 400} {
		options = append(options, modeling.Option{
			Config: dataset.Config{"cpu": dataset.Number(float64(i + 1))}, Prediction: modeling.Prediction{Value: tps, Low: 0.9 * tps, High: 1.1 * tps},
		})
	}
	choices, err := recommend.Cheapest(options, modeling.ServiceLevel{Direction: dataset.Higher, Value: 100}, recommend.Prices{{Name: "cpu", PerUnit: 30}}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(choices[0].Config, "costs", choices[0].Cost)
	// Output: cpu=2 costs 60
}
