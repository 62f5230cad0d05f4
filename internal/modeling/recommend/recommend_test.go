package recommend

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

func config(cpu, io int) dataset.Config {
	return dataset.Config{"cpu": dataset.Number(float64(cpu)), "io": dataset.Number(float64(io))}
}

func TestCheapestIsTheFrontierInOrderOfCost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var options, meeting []modeling.Option
		level := modeling.ServiceLevel{Direction: dataset.Higher, Value: rapid.Float64Range(0, 12).Draw(t, "level")}
		for i := range 16 {
			low := rapid.Float64Range(0, 10).Draw(t, "low")
			options = append(options, modeling.Option{Config: config(1+i/4, 1+i%4), Prediction: modeling.Prediction{Value: low + 5, Low: low, High: low + 9}})
			if low >= level.Value {
				meeting = append(meeting, options[i])
			}
		}
		prices := Prices{{Name: "cpu", PerUnit: float64(rapid.IntRange(1, 5).Draw(t, "cpu"))}, {Name: "io", PerUnit: float64(rapid.IntRange(1, 5).Draw(t, "io"))}}
		got, err := Cheapest(options, level, prices, len(options))
		if errors.Is(err, modeling.ErrUnmet) != (len(meeting) == 0) {
			t.Fatalf("%d meet the level, and got %v", len(meeting), err)
		}
		frontier := 0
		for _, o := range meeting {
			cpu, io := o.Config["cpu"].Float(), o.Config["io"].Float()
			if slices.ContainsFunc(meeting, func(m modeling.Option) bool {
				return m.Config.Key() != o.Config.Key() && m.Config["cpu"].Float() <= cpu && m.Config["io"].Float() <= io
			}) {
				continue
			}
			frontier++
			if !slices.ContainsFunc(got, func(c Choice) bool {
				return c.Config.Key() == o.Config.Key() && c.Cost == prices[0].PerUnit*cpu+prices[1].PerUnit*io
			}) {
				t.Errorf("%s is not in %v", o.Config, got)
			}
		}
		if len(got) != frontier || !slices.IsSortedFunc(got, func(a, b Choice) int { return int(a.Cost - b.Cost) }) {
			t.Errorf("got %v, want %d in order of cost", got, frontier)
		}
	})
}

func TestEvenPrices(t *testing.T) {
	prices := Even(dataset.SpaceOf([]string{"cpu", "io"}, []dataset.Config{config(1, 10), config(4, 50)}))
	if got := prices.Cost(config(2, 10)); got != 0.35 {
		t.Errorf("a half and a fifth cost %v", got)
	}
}

func TestRefusals(t *testing.T) {
	options := []modeling.Option{{Config: dataset.Config{"cpu": dataset.Number(1), "disk": dataset.Category("ssd")}}}
	for _, prices := range []Prices{nil, {{Name: "cpu", PerUnit: 0}}, {{Name: "cpu", PerUnit: -1}}, {{Name: "cpu", PerUnit: math.NaN()}}, {{Name: "disk", PerUnit: 1}}, {{Name: "io", PerUnit: 1}}} {
		if _, err := Cheapest(options, modeling.ServiceLevel{}, prices, 1); err == nil {
			t.Errorf("%v was accepted", prices)
		}
	}
}
