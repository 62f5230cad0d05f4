package report

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"harness/internal/dataset"
	"harness/internal/hosttest"
	"harness/internal/modeling/regress"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/sketch"
	usertable "harness/internal/table"
	"harness/internal/testbed"
)

func published(t testing.TB, name string) dataset.Dataset {
	data, err := usertable.ReadFile("../../testdata/"+name+".csv", usertable.ReadOptions{})
	hosttest.Must(t, err)
	return data
}

// straight is a real model that is quick under the race detector.
func straight() study.Recipe { return study.Recipe{Technique: study.Mapping, Method: regress.Linear} }

// pretend makes up the runs behind a dataset: a minute of warm-up, three of measuring, and traces of pure noise.
func pretend(data dataset.Dataset, repeats int) *Campaign {
	c := &Campaign{Metric: data.Metric}
	c.Status.Campaign = record.Campaign{Name: data.Name, State: record.Completed, Strategy: record.Mapping, Metric: data.Metric}
	random := rand.NewChaCha8([32]byte{})
	noise := func(peak float64, seconds int) sketch.Series {
		series := sketch.Series{Peak: peak * (1 + rand.New(random).Float64()/10), Levels: make([]byte, seconds)}
		_, _ = random.Read(series.Levels)
		return series
	}
	for repeat := range repeats {
		for _, sample := range data.Samples {
			run := results.JudgedRun{Number: len(c.Runs) + 1, Verdict: results.Verdict{Status: results.Accepted}, Run: record.Run{
				Config: sample.Config, Started: time.Unix(1.7e9+250*int64(len(c.Runs)), 0), Elapsed: 250 * time.Second, Host: "bench-1",
				Metrics: map[string]float64{data.Metric: sample.Mean * (1 + float64(repeat%3-1)/100)}, Bottleneck: dataset.IORead,
			}}
			run.Use.Span = 3*time.Minute + time.Duration(random.Uint64()%1e7)
			limits := testbed.Limits(sample.Config)
			c.Runs, c.Sketches = append(c.Runs, run), append(c.Sketches, sketch.Run{
				Warmup: noise(sample.Mean/60, 60), Orders: noise(sample.Mean/60, 180), CPU: noise(float64(limits.CPU), 180), OtherCPU: noise(0.03, 180),
				Read: noise(float64(limits.Read), 180), Write: noise(float64(limits.Write), 180), Memory: noise(2e8, 180),
			})
		}
	}
	return c
}

// troubled is a campaign on platform 3 with 12 samples of 3 runs. Run 1 is an outlier and run 2 emulated.
// The space's first configuration failed in run 37.
func troubled(t testing.TB) Input {
	truth := published(t, "tables/platform3")
	in := Input{Data: study.Data{Target: truth, Space: truth.Configs(), Legacy: []dataset.Dataset{published(t, "tables/platform1")}}, Recipe: straight()}
	in.Target.Samples = nil
	for i := range 12 {
		in.Target.Samples = append(in.Target.Samples, truth.Samples[384-31*i])
	}
	c := pretend(in.Target, 3)
	c.Runs[0].Verdict, c.Runs[1].Emulated = results.Verdict{Status: results.Outlier, Reason: "other processes were busy"}, true
	c.Runs = append(c.Runs, results.JudgedRun{
		Number: 37, Verdict: results.Verdict{Status: results.Failed, Reason: "the server crashed"},
		Run: record.Run{Config: in.Space[0], Elapsed: 750 * time.Second, Fault: &record.Fault{Kind: record.Crashed, Log: "its last words"}},
	})
	in.Failed = in.Space[:1]
	in.Campaign, in.Direction = c, dataset.Higher
	return in
}

// twoCaches has four samples, and a clue by which two more configurations borrow their values.
func twoCaches() Input {
	space := dataset.Space{
		{Name: "upper", Levels: []dataset.Value{dataset.Number(4), dataset.Number(16), dataset.Number(32)}},
		{Name: "lower", Levels: []dataset.Value{dataset.Number(1), dataset.Number(2)}},
	}
	in := Input{Data: study.Data{Target: dataset.Dataset{Params: space.Names(), Metric: "speed"}, Space: space.Configs()}, Brief: true}
	in.Recipe.Templates = "CLUE INCLUSIVE\nACTION Cache_Equivalence(8)\nCONDITION (upper, lower) {}"
	for _, i := range []int{0, 1, 2, 4} {
		in.Target.Samples = append(in.Target.Samples, dataset.Sample{Config: in.Space[i], Mean: float64(10 + i)})
	}
	return in
}

func render(t testing.TB, in Input) string {
	t.Helper()
	var document bytes.Buffer
	hosttest.Must(t, Write(t.Context(), &document, in))
	return document.String()
}

func fileURL(t testing.TB, in Input) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	hosttest.Must(t, os.WriteFile(path, []byte(render(t, in)), 0o600))
	return "file://" + path
}
