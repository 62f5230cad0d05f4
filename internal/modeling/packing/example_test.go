package packing_test

import (
	"context"
	"fmt"
	"log"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
)

// A third core is worth much to this workload, so two tenants do best to share four unevenly.
func ExampleSolve() {
	var options []modeling.Option
	for i, tps := range []float64{100, 150, 400} {
		options = append(options, modeling.Option{
			Config: dataset.Config{"cpu": dataset.Number(float64(i + 1))}, Prediction: modeling.Prediction{Value: tps, Low: 0.9 * tps, High: 1.1 * tps},
		})
	}
	packed, err := packing.Solve(context.Background(), packing.Problem{
		Tenants: packing.Alike(2, options), Capacity: []packing.Resource{{Name: "cpu", Amount: 4}}, Direction: dataset.Higher,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(packed.Shares[0].Config, packed.Shares[1].Config, "give", packed.Total, "and equal shares", packed.Equal.Total)
	// Output: cpu=3 cpu=1 give 500 and equal shares 300
}
