package study

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/quantity"
	"harness/internal/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func levels(numbers ...float64) (values []dataset.Value) {
	for _, n := range numbers {
		values = append(values, dataset.Number(n))
	}
	return values
}

// caches has 24 configurations, and noisy samples of the given ones.
func caches(sampled ...int) Data {
	space := dataset.Space{{Name: "cpu", Levels: levels(1, 2, 3, 4)}, {Name: "upper", Levels: levels(4, 8, 16)}, {Name: "lower", Levels: levels(1, 2)}}
	data := Data{Target: dataset.Dataset{Params: space.Names(), Metric: "speed"}, Space: space.Configs()}
	for _, i := range sampled {
		config := data.Space[i]
		mean := config["cpu"].Float()*(20+config["upper"].Float()) + float64(i*7%5)
		data.Target.Samples = append(data.Target.Samples, dataset.Sample{Config: config, Mean: mean, StdErr: 3, Runs: 3})
	}
	return data
}

// inclusive holds the two configurations with an upper cache of 16 to be equivalent.
const inclusive = "CLUE INCLUSIVE\nACTION Cache_Equivalence(8)\nCONDITION (upper, lower) {}"

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(dataset.Value{})); diff != "" {
		t.Errorf("%s: %s", what, diff)
	}
}

func TestEveryTechniqueKeepsSamplesAndWithholdsFailures(t *testing.T) {
	data := caches(0, 3, 7, 10, 14, 17, 20, 23)
	data.Legacy = []dataset.Dataset{caches(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22).Target}
	// The first of these was measured in the end.
	data.Failed = data.Space[:2]
	for _, recipe := range []Recipe{{}, {Technique: Ensemble}, {Technique: Chorus}, {Technique: Multitask}, {Technique: Mapping, Method: "linear"}, {Technique: Direct, Method: "gp"}} {
		options := map[string]modeling.Option{}
		for _, o := range must(must(New(data, recipe)).Surface()).Options {
			options[o.Config.Key()] = o
		}
		if _, found := options[data.Space[1].Key()]; found || len(options) != 23 {
			t.Errorf("%s has %d values, and one for the failure: %v", recipe.Name(), len(options), found)
		}
		for _, sample := range data.Target.Samples {
			same(t, recipe.Name(), options[sample.Config.Key()].Prediction, modeling.Interval(sample))
		}
	}
}

func TestAModelSeesNoBorrowedValue(t *testing.T) {
	data := caches(0, 4, 9, 13, 22)
	want := must(must(New(data, Recipe{Templates: inclusive})).Surface())
	data.Target.Samples = append(data.Target.Samples, dataset.Sample{Config: data.Space[5], Mean: 1e6, BorrowedFrom: data.Space[4]})
	same(t, "with a borrowed sample", must(must(New(data, Recipe{Templates: inclusive})).Surface()), want)
	if o := want.Options[5]; o.Basis != modeling.Borrowed || o.Value != data.Target.Samples[1].Mean {
		t.Errorf("the equivalent of a sample has %+v", o)
	}
}

func TestAdviceRestsOnFinishedSamples(t *testing.T) {
	finished := []int{0, 3, 5, 7, 8, 10, 14, 17, 20, 23}
	want := must(must(New(caches(finished...), Recipe{})).Assess())
	data := caches(append(slices.Clip(finished), 12)...)
	data.Target.Samples[len(finished)].Mean, data.Pending = 1e6, data.Space[12:13]
	got := must(must(New(data, Recipe{})).Advise(Choices{}))
	if want.Estimate == nil || *got.Estimate != *want.Estimate || got.Config.Key() == data.Space[12].Key() {
		t.Errorf("got %+v, and without the pending sample %+v", got, want)
	}
}

func TestWhatWasGivenUpIsNotTriedAgain(t *testing.T) {
	data := caches()
	data.Failed = data.Space[4:5]
	if advice := must(must(New(data, Recipe{Templates: inclusive})).Advise(Choices{Candidates: data.Space[4:6]})); advice.Stop != record.AllMeasured {
		t.Errorf("between a failure and its equivalent: %+v", advice)
	}
	data.Failed = data.Space
	if advice := must(must(New(data, Recipe{})).Advise(Choices{})); advice.Stop != record.AllMeasured {
		t.Errorf("with nothing but failures: %+v", advice)
	}
}

func TestATargetThatItsCampaignHasNotClaimedIsNotMet(t *testing.T) {
	data := Data{Target: dataset.Dataset{Params: []string{"a"}}, Unclaimed: 0.1}
	for a := range 4 {
		data.Target.Samples = append(data.Target.Samples, dataset.Summarize(dataset.Config{"a": dataset.Number(float64(a))}, []float64{100, 101, 102}))
	}
	for target, want := range map[quantity.Fraction]bool{0.08: false, 0.1: false, 0.2: true} {
		if got := must(must(New(data, Recipe{TargetError: target})).Assess()); got.TargetMet != want || !got.Estimate.Meets(target) {
			t.Errorf("%v: met is %v, with the estimate %+v", target, got.TargetMet, got.Estimate)
		}
	}
}
