package packing

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/table"
)

func option(cpu, io, value float64) modeling.Option {
	return modeling.Option{
		Config:     dataset.Config{"cpu": dataset.Number(cpu), "io": dataset.Number(io)},
		Prediction: modeling.Prediction{Value: value, Low: value - 1, High: value + 1}, Basis: modeling.Measured,
	}
}

func published(t testing.TB, platform int) []modeling.Option {
	data, err := table.ReadFile(fmt.Sprintf("../../../testdata/tables/platform%d.csv", platform), table.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return modeling.Options(modeling.Problem{Space: data.Configs(), Samples: data.Samples}, modeling.Surface{})
}

func host(cpu, io, pool float64) []Resource {
	return []Resource{{"cpu", cpu}, {"io", io}, {"buffer_pool", pool}}
}

func mustSolve(t testing.TB, p Problem) Packing {
	t.Helper()
	packed, err := Solve(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

// drawProblem has amounts in tenths, which floats do not add exactly, and values that often tie.
func drawProblem(t *rapid.T) Problem {
	tenths := func(most int, label string) float64 { return float64(rapid.IntRange(1, most).Draw(t, label)) / 10 }
	p := Problem{
		Capacity:  []Resource{{"cpu", tenths(25, "cpu")}, {"io", tenths(25, "io")}},
		Direction: rapid.SampledFrom([]dataset.Direction{dataset.Higher, dataset.Lower}).Draw(t, "direction"),
	}
	for i := range rapid.IntRange(1, 5).Draw(t, "tenants") {
		if i > 0 && rapid.Bool().Draw(t, "alike") {
			p.Tenants = append(p.Tenants, p.Tenants[rapid.IntRange(0, i-1).Draw(t, "like")])
			continue
		}
		tenant := Tenant{Weight: tenths(30, "weight")}
		for range rapid.IntRange(1, 7).Draw(t, "options") {
			cpu, io := tenths(8, "cpu"), tenths(8, "io")
			// A value that grows with the resources keeps most options in the running.
			value := float64(rapid.IntRange(-3, 6).Draw(t, "value")) + p.Direction.Score(math.Round(20*(cpu+io)))
			tenant.Options = append(tenant.Options, option(cpu, io, value))
		}
		if rapid.IntRange(0, 3).Draw(t, "floored") == 3 {
			tenant.Floor = new(p.Direction.Score(float64(rapid.IntRange(0, 15).Draw(t, "floor"))))
		}
		p.Tenants = append(p.Tenants, tenant)
	}
	return p
}

func allowed(p Problem, tenant Tenant, o modeling.Option) bool {
	return tenant.Floor == nil || p.Direction == dataset.Higher && o.Low >= *tenant.Floor || p.Direction == dataset.Lower && o.High <= *tenant.Floor
}

// bruteForce returns the best score of the tenants, or -Inf if they do not fit.
func bruteForce(p Problem, tenants []Tenant, cpu, io float64) float64 {
	if cpu < -1e-9 || io < -1e-9 {
		return math.Inf(-1)
	}
	if len(tenants) == 0 {
		return 0
	}
	best := math.Inf(-1)
	for _, o := range tenants[0].Options {
		if allowed(p, tenants[0], o) {
			best = max(best, tenants[0].Weight*p.Direction.Score(o.Value)+bruteForce(p, tenants[1:], cpu-o.Config["cpu"].Float(), io-o.Config["io"].Float()))
		}
	}
	return best
}

func checkValid(t interface{ Errorf(string, ...any) }, p Problem, a Allocation) {
	total := 0.0
	for i, share := range a.Shares {
		tenant := p.Tenants[i]
		own := slices.ContainsFunc(tenant.Options, func(o modeling.Option) bool { return o.Value == share.Value && o.Config.Key() == share.Config.Key() })
		if total += tenant.Weight * share.Value; !own || !allowed(p, tenant, share.Option) {
			t.Errorf("tenant %d may not have %v", i, share)
		}
	}
	if len(a.Shares) != len(p.Tenants) || math.Abs(total-a.WeightedTotal) > 1e-6 {
		t.Errorf("%v does not add up to %v", a.Shares, a.WeightedTotal)
	}
	for _, r := range p.Capacity {
		if a.Used(r.Name) > r.Amount {
			t.Errorf("%v of %v is used", a.Used(r.Name), r)
		}
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t)
		want := bruteForce(p, p.Tenants, p.Capacity[0].Amount, p.Capacity[1].Amount)
		got, err := Solve(t.Context(), p)
		if math.IsInf(want, -1) {
			if err == nil || !strings.Contains(err.Error(), "the nearest") {
				t.Fatalf("nothing fits, but got %v, %v", got, err)
			}
			return
		}
		if err != nil || got.Solver != Exact || math.Abs(p.Direction.Score(got.WeightedTotal)-want) > 1e-6 {
			t.Fatalf("got %+v, %v; want a score of %v", got, err, want)
		}
		checkValid(t, p, got.Allocation)

		// Annealing finds most of these by itself, which would hide a fault in the search.
		k, _ := newKnapsack(p)
		k.narrow()
		k.price()
		alone, proven := k.search(t.Context(), nil, exactSteps)
		if !proven || alone == nil || math.Abs(alone.score()-want) > 1e-6 || min(k.bound, k.headroom(0, &k.capacity)) < want-1e-6 {
			t.Fatalf("the search alone got %v under a bound of %v; want %v", alone, k.bound, want)
		}
		checkValid(t, p, k.allocate(p, alone))
	})
}

func TestAnnealingComesNearAndSaysSo(t *testing.T) {
	p := Problem{Tenants: Alike(6, published(t, 1)), Capacity: host(1.7, 60, 1500), Direction: dataset.Higher}
	exact := mustSolve(t, p)
	got, err := solve(t.Context(), p, effort{restarts: 2})
	if err != nil || exact.Solver != Exact || got.Solver != Annealing || got.Total < 0.99*exact.Total || got.Bound < exact.Total {
		t.Errorf("got %v under %v by %s, %v; the best is %v by %s", got.Total, got.Bound, got.Solver, err, exact.Total, exact.Solver)
	}
	checkValid(t, p, got.Allocation)
}

func TestOneHugeValueDoesNotBlurTheRest(t *testing.T) {
	options := published(t, 3)
	for i, o := range options {
		options[i].Value = 1 / o.Value
	}
	p := Problem{Tenants: Alike(6, options), Capacity: host(2, 96, 2048), Direction: dataset.Lower}
	want := mustSolve(t, p)
	options[0].Value = 999999999
	if got := mustSolve(t, p); got.Solver == Exact && got.Total > want.Total*(1+1e-9) {
		t.Errorf("%v is called exact, where %v is possible", got.Total, want.Total)
	}
}

func TestRowOrderChangesNoPacking(t *testing.T) {
	options := published(t, 2)
	p := Problem{Tenants: Alike(4, options), Capacity: host(1, 48, 1024), Direction: dataset.Higher}
	want := mustSolve(t, p)
	slices.Reverse(options)
	if got := mustSolve(t, p); fmt.Sprint(got.Allocation) != fmt.Sprint(want.Allocation) {
		t.Errorf("got %v, then %v", want.Allocation, got.Allocation)
	}
}

func TestEqual(t *testing.T) {
	grid := []modeling.Option{option(1, 1, 10), option(1, 3, 20), option(2, 1, 30), option(2, 3, 80)}
	for _, c := range []struct {
		name           string
		options        []modeling.Option
		cpu, io, value float64
		basis          modeling.Basis
	}{
		{"on the levels", grid, 2, 6, 20, modeling.Measured},
		{"between levels", grid, 3, 3, 27.5, modeling.Interpolated},
		{"beyond the levels", grid, 100, 4, 55, modeling.Interpolated},
		{"less looks better", append([]modeling.Option{option(0.5, 3, 25)}, grid...), 2, 6, 20, modeling.Measured},
		{"a corner is missing", grid[:3], 3, 3, 10, modeling.Measured},
	} {
		got := mustSolve(t, Problem{Tenants: Alike(2, c.options), Capacity: []Resource{{"cpu", c.cpu}, {"io", c.io}}}).Equal
		if got == nil || got.Total != 2*c.value || got.Shares[1].Basis != c.basis {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
	unlike := []Tenant{{Name: "small", Options: grid, Weight: 1}, {Name: "large", Options: grid[2:], Weight: 1}}
	if got := mustSolve(t, Problem{Tenants: unlike, Capacity: []Resource{{"cpu", 3}}}); got.Equal != nil || len(got.Warnings) != 1 {
		t.Errorf("a share below every level: got %+v", got)
	}
}

func TestRefusals(t *testing.T) {
	options := []modeling.Option{option(0.1, 8, 5), option(0.5, 1, 6), option(0.5, 8, 9)}
	for want, p := range map[string]Problem{
		"the nearest needs cpu=1.6 where there is 1;": {Tenants: Alike(16, options), Capacity: []Resource{{"cpu", 1}}},
		"the nearest needs io=9 where there is 8;":    {Tenants: Alike(2, options), Capacity: []Resource{{"cpu", 0.6}, {"io", 8}}},
		"the nearest is cpu=0.5 io=8, with 8 ":        {Tenants: []Tenant{{Options: options, Weight: 1, Floor: new(20.0)}}, Capacity: []Resource{{"cpu", 1}}},
		`no parameter "disk"`:                         {Tenants: Alike(2, options), Capacity: []Resource{{"disk", 1}}},
		"give an amount above 0":                      {Tenants: Alike(2, options), Capacity: []Resource{{"cpu", math.NaN()}}},
		"give from 1 to 256":                          {Tenants: Alike(MaxTenants+1, options), Capacity: []Resource{{"cpu", 1}}},
		"too large to add up":                         {Tenants: Alike(2, []modeling.Option{option(1, 1, math.NaN())}), Capacity: []Resource{{"cpu", 2}}},
	} {
		if _, err := Solve(t.Context(), p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Solve(ctx, Problem{Tenants: Alike(2, options), Capacity: []Resource{{"cpu", 1}}}); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
}

// BenchmarkSolve reports how far each packing may be from the best, which is 0 where it is exact.
func BenchmarkSolve(b *testing.B) {
	tables := [][]modeling.Option{published(b, 1), published(b, 2), published(b, 3)}
	for _, count := range []int{4, 16, 64, 256} {
		different := Alike(count, nil)
		for i := range different {
			different[i].Options, different[i].Weight = tables[i%len(tables)], 1+float64(i)/float64(count)
		}
		for name, tenants := range [][]Tenant{Alike(count, tables[0]), different} {
			b.Run(fmt.Sprintf("tenants=%d/%s", count, []string{"alike", "different"}[name]), func(b *testing.B) {
				n := float64(count)
				var packed Packing
				for b.Loop() {
					packed = mustSolve(b, Problem{Tenants: tenants, Capacity: host(n/4, 12*n, 256*n), Direction: dataset.Higher})
				}
				b.ReportMetric(100*(packed.Bound/packed.WeightedTotal-1), "gap-%")
			})
		}
	}
}
