package ensemble

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/template"
	"harness/internal/record"
	"harness/internal/table"
)

// quick is the built-in members but the Gaussian process, which takes most of a fit's time.
func quick(own ...string) []string {
	return append(own, "CPU-BOUND", "DISK-BOUND", "A-STOR", "G-INV", "G-RGN", "B-LIN", "B-SVM", "B-CNST")
}

func levels(name string, numbers ...float64) dataset.Parameter {
	p := dataset.Parameter{Name: name}
	for _, n := range numbers {
		p.Levels = append(p.Levels, dataset.Number(n))
	}
	return p
}

func resources() dataset.Space {
	return dataset.Space{levels("cpu", 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.2, 2), levels("io", 1, 2, 3, 4, 8, 16, 24, 48), levels("buffer_pool", 16, 32, 64, 128, 256, 512)}
}

type surface func(cpu, io, pool float64) float64

// measure gives every configuration of resources a value, with relative noise.
func measure(truth surface, noise float64, seed uint64) dataset.Dataset {
	random := rand.New(rand.NewPCG(seed, 7))
	data := dataset.Dataset{Params: resources().Names()}
	for _, c := range resources().Configs() {
		data.Samples = append(data.Samples, dataset.Sample{Config: c, Mean: truth(c["cpu"].Float(), c["io"].Float(), c["buffer_pool"].Float()) * (1 + noise*random.NormFloat64()), Runs: 1})
	}
	return data
}

// draw gives a model a random few of a dataset's samples.
func draw(data dataset.Dataset, count int, seed uint64) modeling.Problem {
	p := modeling.Problem{Params: data.Params, Space: data.Configs(), Seed: seed}
	for _, row := range rand.New(rand.NewPCG(seed, 8)).Perm(len(data.Samples))[:count] {
		p.Samples = append(p.Samples, data.Samples[row])
	}
	return p
}

// compare returns the mean relative error, and the share inside the intervals, where p has no sample.
func compare(data dataset.Dataset, p modeling.Problem, s modeling.Surface) (mape, coverage float64) {
	sampled := keysOf(p.Samples)
	count := float64(len(data.Samples) - len(sampled))
	for i, truth := range data.Samples {
		if got := s.Predictions[i]; !sampled[truth.Config.Key()] {
			mape += math.Abs(got.Value/truth.Mean-1) / count
			coverage += dataset.Bool(got.Low <= truth.Mean && truth.Mean <= got.High).Float() / count
		}
	}
	return mape, coverage
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func templates(text string) []template.Template {
	return must(must(template.Parse(text)).Bind(resources(), "y")).Templates
}

const saturating = "TEMPLATE SATURATING RELATION f(io, y) { y = top * io / (knee + io) + base }"

// regime says which template generates each eighth of a surface.
func regime(cpu, io, pool float64) (string, float64) {
	switch small, slow, starved := pool <= 64, io <= 4, cpu <= 0.4; {
	case small && slow:
		return "DISK-BOUND", 900 / io
	case small && starved:
		return "G-INV", 700 / math.Sqrt(cpu) / math.Pow(io, 0.7) / math.Pow(pool, 0.3)
	case small:
		return "B-LIN", 330 - 60*cpu - 2.5*io - pool
	case starved:
		return "CPU-BOUND", 12 / cpu
	case slow:
		return "G-RGN", 20
	}
	return "SATURATING", 40*io/(6+io) - 15
}

func regimes(noise float64, seed uint64) dataset.Dataset {
	return measure(func(cpu, io, pool float64) float64 { _, value := regime(cpu, io, pool); return value }, noise, seed)
}

func generator(r Region) string {
	first := map[string]float64{}
	for _, p := range r.Levels {
		first[p.Name] = p.Levels[0].Float()
	}
	name, _ := regime(first["cpu"], first["io"], first["buffer_pool"])
	return name
}

func TestEachRegionPicksItsGenerator(t *testing.T) {
	regions := must(Ensemble{Templates: templates(saturating), Members: quick("SATURATING")}.Regions(draw(regimes(0.01, 1), 200, 1)))
	if len(regions) != 8 {
		t.Fatalf("got %d regions", len(regions))
	}
	for _, r := range regions {
		if r.Winner != generator(r) {
			t.Errorf("%v: %s won, want %s", r, r.Winner, generator(r))
		}
		if _, verdict := r.Judge("cpu-bound", 0.1); (verdict == Holds) != (generator(r) == "CPU-BOUND") {
			t.Errorf("%v: CPU-BOUND %s on a surface of %s", r, verdict, generator(r))
		}
	}
}

func TestRegimesArePredictedWithinTheirIntervals(t *testing.T) {
	const draws = 2
	var mape, coverage float64
	for seed := range uint64(draws) {
		data := regimes(0.02, seed)
		p := draw(data, 120, seed)
		miss, inside := compare(data, p, must(Ensemble{Templates: templates(saturating), Members: quick("SATURATING")}.Predict(p)))
		mape, coverage = mape+miss/draws, coverage+inside/draws
	}
	if mape > 0.025 || coverage < 0.85 || coverage > 0.95 {
		t.Errorf("the error is %.3f with noise of 0.02, and the intervals cover %.2f", mape, coverage)
	}
}

func TestRelationsRecoverTheirCoefficients(t *testing.T) {
	for _, c := range []struct {
		text  string
		truth surface
		want  string
	}{
		{"Inverse(cpu, y) {}", func(cpu, _, _ float64) float64 { return 300 * cpu }, "alpha=300 beta=-1"},
		{"Inverse_Exponential(io, y) {}", func(_, io, _ float64) float64 { return 7 / math.Sqrt(io) }, "alpha=7 beta(io)=0.5"},
		{"Exponential(cpu, y) {}", func(cpu, _, _ float64) float64 { return 7 / math.Exp(2*cpu) }, "alpha=7 beta(cpu)=2"},
		{"Linear(cpu, io, y) {}", func(cpu, io, _ float64) float64 { return 3*cpu + 2*io - 9 }, "intercept=-9 slope(cpu)=3 slope(io)=2"},
		{"Mem_Latency_Pred(buffer_pool, io, y) {}", func(_, io, pool float64) float64 { return 1 / (2 + 90/(1+math.Pow(pool/50, 2.5))/io) }, "hit=2 disk=90 half=50 steepness=2.5"},
		{"f(cpu, io, y) { y = min(a * cpu, b * io) }", func(cpu, io, _ float64) float64 { return min(4e6*cpu, 3e5*io) }, "a=4e+06 b=3e+05"},
		{"f(buffer_pool, y) { y = a + b * exp(-buffer_pool / c) }", func(_, _, pool float64) float64 { return 1e-4 + 2e-3*math.Exp(-pool/70) }, "a=0.0001 b=0.002 c=70"},
		{"f(cpu, y) { y = a * cpu } CONTEXT (io) {}", func(cpu, io, _ float64) float64 { return cpu * io }, "by level of io"},
	} {
		e := Ensemble{Templates: templates("TEMPLATE t RELATION " + c.text), Members: []string{"t"}, Divisions: 1}
		score, verdict := must(e.Regions(draw(measure(c.truth, 0, 0), 80, 3)))[0].Judge("t", 0.001)
		if score.Fitted != c.want || verdict != Holds {
			t.Errorf("%s %s with %q, want %q", c.text, verdict, score.Fitted, c.want)
		}
	}
}

func TestOnlyTheLargerOfTwoCachesReachesTheDisk(t *testing.T) {
	space := resources()
	space[0] = levels("page_cache", 16, 32, 64, 128, 256, 512)
	missRatio := func(size float64) float64 { return 1 / (1 + math.Pow(size/100, 1.8)) }
	data := dataset.Dataset{Params: space.Names()}
	for _, c := range space.Configs() {
		pool, both := missRatio(c["buffer_pool"].Float()), missRatio(max(c["buffer_pool"].Float(), c["page_cache"].Float()))
		data.Samples = append(data.Samples, dataset.Sample{Config: c, Mean: 1 + 5*(pool-both) + 80*both/c["io"].Float()})
	}
	r := must(Ensemble{Members: quick()[1:], Divisions: 1}.Regions(draw(data, 40, 4)))[0]
	if want := "hit=1 disk=80 half=100 steepness=1.8 net=5"; r.Winner != "A-STOR" || r.Ranking[0].Fitted != want {
		t.Errorf("%s won with %s, want A-STOR with %s", r.Winner, r.Ranking[0].Fitted, want)
	}
}

func TestFallsBackOutsideAContext(t *testing.T) {
	data := measure(func(cpu, io, _ float64) float64 { return 100 * cpu * min(io, 3) }, 0, 0)
	p := draw(data, 150, 5)
	e := Ensemble{Templates: templates("TEMPLATE t RELATION Inverse(cpu, y) {} CONTEXT { io >= 3 }"), Members: []string{"t", "G-INV"}}
	if mape, _ := compare(data, p, must(e.Predict(p))); mape > 0.03 {
		t.Errorf("the error is %.3f", mape)
	}
	e.Members = e.Members[:1]
	if s := must(e.Predict(p)); len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0].Error(), "no chosen template has an answer") {
		t.Errorf("got warnings %q", s.Warnings)
	}
}

// A flexible template can fit noise, but not noise that it has not seen.
func TestErrorsAreHeldOut(t *testing.T) {
	p := draw(measure(func(_, _, _ float64) float64 { return 10 }, 0.2, 6), 12, 6)
	if score, verdict := must(Ensemble{Members: []string{"B-SVM"}, Divisions: 1}.Regions(p))[0].Judge("B-SVM", 0.1); verdict != Fails {
		t.Errorf("B-SVM %s on pure noise, with an error of %v", verdict, score.Error)
	}
}

func TestAnySamplesGiveOrderedIntervalsInAnyOrder(t *testing.T) {
	space := dataset.Space{levels("cpu", 0, 1, 4), levels("io", 1, 9), levels("buffer_pool", 8, 64), {Name: "fs", Levels: []dataset.Value{dataset.Category("a"), dataset.Category("b")}}}
	e := Ensemble{Members: quick()}
	rapid.Check(t, func(t *rapid.T) {
		p := modeling.Problem{Params: space.Names(), Space: space.Configs()}
		for _, config := range rapid.SliceOfNDistinct(rapid.SampledFrom(p.Space), MinSamples, 7, dataset.Config.Key).Draw(t, "sampled") {
			p.Samples = append(p.Samples, dataset.Sample{Config: config, Mean: rapid.SampledFrom([]float64{1, 0, 2.5, -3, 1e-9, 1e12}).Draw(t, "mean")})
		}
		s := must(e.Predict(p))
		for _, got := range s.Predictions {
			if !finite(got.Low) || !finite(got.High) || !(got.Low <= got.Value && got.Value <= got.High) {
				t.Fatalf("got %v", got)
			}
		}
		slices.Reverse(p.Samples)
		slices.Reverse(p.Params)
		if diff := cmp.Diff(s, must(e.Predict(p)), byText); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestRefitReplacesOldSamples(t *testing.T) {
	old := measure(func(cpu, _, _ float64) float64 { return 100 * cpu }, 0, 0)
	changed := measure(func(cpu, io, pool float64) float64 {
		return 100 * cpu * (1 + dataset.Bool(io <= 4 && pool <= 64 && cpu <= 0.4).Float())
	}, 0, 0)
	p := draw(changed, 0, 0)
	p.Legacy = []dataset.Dataset{old}
	for i, s := range changed.Samples {
		if s.Mean != old.Samples[i].Mean {
			p.Samples = append(p.Samples, s)
		}
	}
	// One of the changed configurations is neither measured again nor left stale.
	p.Samples, p.Legacy[0].Samples = p.Samples[1:], old.Samples[1:]
	e := Ensemble{Members: []string{"CPU-BOUND"}, Divisions: 2}
	if mape, _ := compare(changed, p, must(e.Refit(p))); mape > 1e-9 {
		t.Errorf("the error is %v", mape)
	}
	p.Samples = p.Samples[:3]
	if s := must(e.Refit(p)); len(s.Warnings) != 1 || s.Predictions[0].High < changed.Samples[0].Mean {
		t.Errorf("a stale refit gives %v and %q", s.Predictions[0], s.Warnings)
	}
}

func TestBadEnsemblesAreRefused(t *testing.T) {
	p := draw(regimes(0, 0), 2, 0)
	for want, e := range map[string]Ensemble{"needs 3 samples": {}, `the nearest is "G-INV"`: {Members: []string{"GINV"}}, "divisions": {Divisions: -1}} {
		if _, err := e.Predict(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// campaign measures batches of a dataset until the advice is to stop, or the budget is spent.
func campaign(e Ensemble, data dataset.Dataset, seed uint64, ask sampling.Request, batch, budget int) (modeling.Problem, Advice) {
	p := draw(data, 0, seed)
	for {
		var chosen []dataset.Sample
		for ask.Pending = nil; len(chosen) < batch; {
			advice := must(e.Next(p, ask))
			if advice.Stop != "" || len(p.Samples) >= budget {
				return p, advice
			}
			key := advice.Config.Key()
			ask.Pending = append(ask.Pending, advice.Config)
			chosen = append(chosen, data.Samples[slices.IndexFunc(p.Space, func(c dataset.Config) bool { return c.Key() == key })])
		}
		p.Samples = append(p.Samples, chosen...)
	}
}

func TestNextStopsOnlyWhenATemplateHolds(t *testing.T) {
	e := Ensemble{Templates: templates("TEMPLATE t RELATION f(cpu, io, y) { y = 1 / (a / cpu + b / io) }"), Members: []string{"t"}}
	for want, truth := range map[record.StopReason]surface{
		record.TargetMet: func(cpu, io, _ float64) float64 { return 1 / (2/cpu + 9/io) },
		"":               func(cpu, io, pool float64) float64 { return pool / (2/cpu + 9/io) },
	} {
		p := draw(measure(truth, 0.01, 9), 10, 9)
		if advice := must(e.Next(p, sampling.Request{TargetError: 0.03})); advice.Stop != want || advice.Regions[0].Winner != "t" || keysOf(p.Samples)[advice.Config.Key()] {
			t.Errorf("got %q at %v, want %q", advice.Stop, advice.Estimate, want)
		}
	}
}

func TestNextLeavesSettledRegionsAndPendingOnes(t *testing.T) {
	data := measure(func(cpu, io, pool float64) float64 {
		if pool > 64 {
			return 12 / cpu
		}
		return 20 + 10*math.Sin(io*pool*cpu)
	}, 0, 0)
	p, e := draw(data, 0, 0), Ensemble{Members: []string{"CPU-BOUND"}}
	if advice := must(e.Next(p, sampling.Request{})); advice.Config == nil || advice.Estimate != nil {
		t.Errorf("with no sample, got %+v", advice)
	}
	// A few samples anywhere, and more in the last region.
	p = draw(data, 80, 1)
	p.Samples = append(p.Samples[:6], slices.DeleteFunc(p.Samples[6:], func(s dataset.Sample) bool {
		return s.Config["buffer_pool"].Float() <= 64 || s.Config["cpu"].Float() <= 0.4 || s.Config["io"].Float() <= 4
	})...)
	open := slices.DeleteFunc(data.Configs(), func(c dataset.Config) bool { return keysOf(p.Samples)[c.Key()] })
	wild := slices.DeleteFunc(slices.Clone(open), func(c dataset.Config) bool { return c["buffer_pool"].Float() > 64 })
	tame := open[len(open)-1]
	advice := must(e.Next(p, sampling.Request{TargetError: 0.05, Candidates: []dataset.Config{tame, wild[0], wild[1]}, Pending: wild[:1]}))
	if fmt.Sprint(advice.Config) != fmt.Sprint(wild[1]) || advice.Stop != "" {
		t.Errorf("chose %v and %q, want %v", advice.Config, advice.Stop, wild[1])
	}
	f := must(e.fit(p))
	if settled := f.settled(f.testMisses(), sampling.Request{TargetError: 0.05}); len(settled) != 1 || len(f.outside(settled, []dataset.Config{tame})) > 0 {
		t.Errorf("the settled regions are %v, want only that of %v", settled, tame)
	}
}

func TestASweepOfOneParameterSaysNothingOfTheOthers(t *testing.T) {
	data := measure(func(cpu, io, _ float64) float64 { return min(900*cpu, 60*io) }, 0.01, 1)
	p := modeling.Problem{Params: data.Params, Space: data.Configs()}
	for _, s := range data.Samples {
		if s.Config["io"].Float() == 48 && s.Config["buffer_pool"].Float() >= 256 {
			p.Samples = append(p.Samples, s)
		}
	}
	e := Ensemble{Members: []string{"CPU-BOUND"}}
	advice, s := must(e.Next(p, sampling.Request{TargetError: 0.1})), must(e.Predict(p))
	if advice.Stop != "" {
		t.Errorf("%d samples at one io stop with %s, at %v", len(p.Samples), advice.Stop, advice.Estimate)
	}
	if got := s.Predictions[0]; got.High < 1.2*got.Low || !strings.Contains(fmt.Sprint(s.Warnings), "no template was tested near") {
		t.Errorf("%v gets %+v, with %q", p.Space[0], got, s.Warnings)
	}
}

func TestAZeroLeavesAPowerLawItsFit(t *testing.T) {
	data := measure(func(cpu, _, _ float64) float64 { return 900 * cpu }, 0, 1)
	p := draw(data, 30, 1)
	p.Samples[0].Mean = 0
	if mape, _ := compare(data, p, must(Ensemble{Members: []string{"G-INV"}, Divisions: 1}.Predict(p))); mape > 0.001 {
		t.Errorf("the error is %v", mape)
	}
}

func TestTheDefaultEnsembleIsAsGoodAsItsProcess(t *testing.T) {
	data := must(table.ReadFile("../../../testdata/tables/platform1.csv", table.ReadOptions{}))
	p := draw(data, 30, 1)
	whole, coverage := compare(data, p, must(Ensemble{}.Predict(p)))
	if alone, _ := compare(data, p, must(auto.Predict(p))); whole > 1.1*alone || coverage < 0.75 {
		t.Errorf("its error is %v, covering %v, and the process's %v", whole, coverage, alone)
	}
}

// byText compares warnings by what they say.
var byText = cmp.Transformer("text", error.Error)
