package verify_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/verify"
	"harness/internal/record"
	"harness/internal/results"
)

func cpu(cores float64) dataset.Config { return dataset.Config{dataset.CPU: dataset.Number(cores)} }

func pair(floor float64) record.Tenancy {
	metric := dataset.Metric{Name: "tps", Direction: dataset.Higher}
	floors := []record.Floor{{Metric: "tps", Direction: dataset.Higher, Value: floor}}
	return record.Tenancy{
		Tenants: []record.Tenant{{Name: "a", Campaign: "shop", Metric: metric, Floors: floors}, {Name: "b", Campaign: "shop", Metric: metric}},
		Allocations: []record.Allocation{
			{Name: "both", Shares: []record.Share{{Tenant: "a", Config: cpu(1)}, {Tenant: "b", Config: cpu(1)}}},
			{Name: "alone", Shares: []record.Share{{Tenant: "a", Config: cpu(1)}}},
		},
	}
}

func run(allocation string, status results.RunStatus, metrics map[string]float64) results.JudgedRun {
	config := dataset.Config{record.AllocationParameter: dataset.Category(allocation)}
	return results.JudgedRun{Verdict: results.Verdict{Status: status}, Run: record.Run{Config: config, Metrics: metrics}}
}

// Each tenant gets 100 alone, and 80 together.
func noisyRuns(random *rand.Rand) (runs []results.JudgedRun) {
	near := func(value float64) float64 { return value * (1 + 0.05*random.NormFloat64()) }
	for range 4 {
		a, b := near(80), near(80)
		runs = append(runs,
			run("both", results.Accepted, map[string]float64{"a.tps": a, "b.tps": b, "total": a + b}),
			run("both", results.Invalid, map[string]float64{"a.tps": 1e6, "b.tps": 1e6, "total": 2e6}),
			run("alone", results.Accepted, map[string]float64{"a.tps": near(100)}))
	}
	return runs
}

func TestAFloorThatIsJustMissedRarelyHolds(t *testing.T) {
	const draws = 1000
	random := rand.New(rand.NewPCG(1, 2))
	held, covered := 0, 0
	for range draws {
		runs := noisyRuns(random)
		both := verify.Judge(pair(80.01), runs)[0]
		if both.Holds() {
			held++
		}
		if cost := both.Interference(); cost.Low <= 0.8 && cost.High >= 0.8 {
			covered++
		}
		if easy, hard := verify.Judge(pair(55), runs)[0], verify.Judge(pair(105), runs)[0]; !easy.Holds() || hard.Shares[0].Outcome() != verify.Broken {
			t.Fatalf("%+v and %+v", easy, hard)
		}
	}
	if held > draws*7/100 || covered < draws*88/100 || covered > draws*97/100 {
		t.Errorf("of %d, the floor held in %d, and the interference was covered in %d", draws, held, covered)
	}
}

func TestScatteredRunsGiveNoNegativeThroughput(t *testing.T) {
	var runs []results.JudgedRun
	for _, tps := range []float64{3, 23} {
		runs = append(runs, run("both", results.Accepted, map[string]float64{"a.tps": tps, "b.tps": tps, "total": 2 * tps}))
	}
	if share := verify.Judge(pair(1), runs)[0].Shares[0]; share.Measured.Low != 0 || share.Outcome() != verify.Unclear {
		t.Errorf("%+v is %s", *share.Measured, share.Outcome())
	}
}

func TestOneRunHoldsNothing(t *testing.T) {
	runs := []results.JudgedRun{run("both", results.Accepted, map[string]float64{"a.tps": 80, "b.tps": 80, "total": 160})}
	if both := verify.Judge(pair(1), runs)[0]; both.Holds() || both.Total != nil || both.Shares[0].Outcome() != verify.Unclear {
		t.Errorf("%+v", both)
	}
}

func TestAFailedRunHoldsNothing(t *testing.T) {
	crash := run("both", results.Failed, nil)
	crash.Reason = "tenant b: the server died"
	if both := verify.Judge(pair(1), append(noisyRuns(rand.New(rand.NewPCG(1, 1))), crash))[0]; both.Holds() || both.Failure != crash.Reason {
		t.Errorf("%+v", both)
	}
}

func option(cores, value, low, high float64) modeling.Option {
	return modeling.Option{Config: cpu(cores), Prediction: modeling.Prediction{Value: value, Low: low, High: high}}
}

func TestALuckySampleIsNotTakenForInterference(t *testing.T) {
	// The first was predicted to give 200. It gave 100 alone, and 80 together.
	share := verify.Share{Measured: &modeling.Prediction{Value: 80}, Alone: &modeling.Prediction{Value: 100}}
	ratio, _ := share.Interference()
	got := verify.Correct([]modeling.Option{option(1, 200, 180, 220), option(2, 150, 140, 160)}, []modeling.Option{option(1, 80, 75, 85)}, []float64{ratio})
	if other := got[1]; got[0].Value != 80 || math.Abs(other.Value-120)+math.Abs(other.Low-56)+math.Abs(other.High-128) > 1e-9 {
		t.Errorf("%+v", got)
	}
}

func TestCorrectionsReachWhatWasNotMeasured(t *testing.T) {
	options := []modeling.Option{option(1, 100, 90, 110), option(2, 200, 180, 220), option(4, 400, 360, 440)}
	got := verify.Correct(options, []modeling.Option{option(1, 40, 38, 42), option(1, 60, 58, 62), option(2, 160, 150, 170), option(3, 1, 1, 1)}, nil)
	for i, want := range []modeling.Option{option(1, 50, 38, 62), option(2, 160, 150, 170), option(4, 400*math.Sqrt(0.4), 180, 352)} {
		if math.Abs(got[i].Value-want.Value)+math.Abs(got[i].Low-want.Low)+math.Abs(got[i].High-want.High) > 1e-9 {
			t.Errorf("%+v is not %+v", got[i], want)
		}
	}
	if options[0].Value != 100 {
		t.Error("the options were changed in place")
	}
}
