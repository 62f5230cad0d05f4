package ensemble

import (
	"fmt"
	"math"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/modeling/sampling"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/table"
)

// These measure accuracy, not time. Each iteration is a new draw; scripts/bench/ensemble runs them.

func onTables(b *testing.B, run func(*testing.B, dataset.Dataset)) {
	for _, name := range []string{"platform1", "platform2", "platform3"} {
		data := must(table.ReadFile("../../../testdata/tables/"+name+".csv", table.ReadOptions{}))
		b.Run(name, func(b *testing.B) { run(b, data) })
	}
}

// means averages figures over a benchmark's iterations, each of which gets its own seed.
func means(b *testing.B, figures func(seed uint64) map[string]float64) map[string]float64 {
	sums := map[string]float64{}
	for seed := uint64(0); b.Loop(); seed++ {
		for name, figure := range figures(seed) {
			sums[name] += figure
		}
	}
	for name := range sums {
		sums[name] /= float64(b.N)
	}
	return sums
}

func report(b *testing.B, figures map[string]float64) {
	for name, figure := range figures {
		b.ReportMetric(figure, name)
	}
}

func BenchmarkRegimes(b *testing.B) {
	for _, noise := range []float64{0, 0.02} {
		for _, count := range []int{120, 200} {
			b.Run(fmt.Sprintf("noise=%v/samples=%d", noise, count), func(b *testing.B) {
				report(b, means(b, func(seed uint64) map[string]float64 {
					right := 0.0
					for _, r := range must(Ensemble{Templates: templates(saturating)}.Regions(draw(regimes(noise, seed), count, seed))) {
						right += dataset.Bool(r.Winner == generator(r)).Float()
					}
					return map[string]float64{"right-of-8": right}
				}))
			})
		}
	}
}

func BenchmarkMembers(b *testing.B) {
	models := map[string]func(modeling.Problem) (modeling.Surface, error){"ensemble": Ensemble{}.Predict, "B-GP": auto.Predict}
	for _, name := range quick() {
		models[name] = Ensemble{Members: []string{name}}.Predict
	}
	onTables(b, func(b *testing.B, data dataset.Dataset) {
		for _, count := range []int{30, 60, 120} {
			b.Run(fmt.Sprintf("samples=%d", count), func(b *testing.B) {
				errors := means(b, func(seed uint64) map[string]float64 {
					p, figures := draw(data, count, seed), map[string]float64{}
					for name, predict := range models {
						mape, coverage := compare(data, p, must(predict(p)))
						if figures[name] = 100 * mape; name == "ensemble" {
							figures["coverage"] = 100 * coverage
						}
					}
					return figures
				})
				best := "B-GP"
				for _, name := range quick() {
					if errors[name] < errors[best] {
						best = name
					}
				}
				report(b, map[string]float64{"%error": errors["ensemble"], "%best:" + best: errors[best], "ratio": errors["ensemble"] / errors[best], "%covered": errors["coverage"]})
			})
		}
	})
}

func reportStops(b *testing.B, e Ensemble, data dataset.Dataset, target quantity.Fraction, batch int) {
	const budget = 100
	report(b, means(b, func(seed uint64) map[string]float64 {
		p, advice := campaign(e, data, seed, sampling.Request{TargetError: target}, batch, budget)
		mape, _ := compare(data, p, must(e.Predict(p)))
		stopped := advice.Stop == record.TargetMet
		return map[string]float64{
			"samples": float64(len(p.Samples)), "%error": 100 * mape,
			"stopped": dataset.Bool(stopped).Float(), "true": dataset.Bool(stopped && mape <= float64(target)).Float(),
		}
	}))
}

func BenchmarkStops(b *testing.B) {
	onTables(b, func(b *testing.B, data dataset.Dataset) {
		for _, target := range []quantity.Fraction{0.2, 0.1} {
			for _, batch := range []int{1, 4} {
				b.Run(fmt.Sprintf("target=%v/batch=%d", target, batch), func(b *testing.B) { reportStops(b, Ensemble{}, data, target, batch) })
			}
		}
	})
}

func BenchmarkGuidance(b *testing.B) {
	data := measure(func(cpu, io, pool float64) float64 { return min(900*cpu, 8*io*math.Sqrt(pool)) }, 0.02, 0)
	for _, c := range [][2]string{
		{"none", ""},
		{"right", "TEMPLATE t RELATION f(cpu, io, buffer_pool, y) { y = min(a * cpu, b * io * buffer_pool ^ c) }"},
		{"wrong", "TEMPLATE t RELATION f(cpu, io, y) { y = 1 / (a / cpu + b / io) }"},
	} {
		b.Run("template="+c[0], func(b *testing.B) { reportStops(b, Ensemble{Templates: templates(c[1])}, data, 0.1, 1) })
	}
}
