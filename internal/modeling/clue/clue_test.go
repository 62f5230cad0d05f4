package clue

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/modeling/template"
)

func apply(text string) (*Plan, error) {
	levels := []dataset.Value{dataset.Number(128), dataset.Number(256), dataset.Number(384), dataset.Number(768)}
	space := dataset.Space{{Name: "buffer_pool", Levels: levels}, {Name: "page_cache", Levels: levels}, {Name: "io", Levels: []dataset.Value{dataset.Number(2), dataset.Number(8)}}}
	file, err := template.Parse(text)
	if err != nil {
		return nil, err
	}
	set, err := file.Bind(space, "latency")
	if err != nil {
		return nil, err
	}
	return Apply(set.Clues, space.Configs())
}

func inclusive(threshold int) string {
	return fmt.Sprintf("CLUE lru ACTION Cache_Equivalence(%dMiB) CONDITION (buffer_pool, page_cache) {}\n", threshold)
}

const slowDisk = "CLUE slow ACTION Prune CONDITION { io < 4 }\n"

func config(pool, cache, io float64) dataset.Config {
	return dataset.Config{"buffer_pool": dataset.Number(pool), "page_cache": dataset.Number(cache), "io": dataset.Number(io)}
}

func TestSavings(t *testing.T) {
	for text, want := range map[string][2]int{
		"": {0, 0}, slowDisk: {16, 0}, inclusive(1024): {0, 0},
		// At each bandwidth, 768 in either cache makes three configurations one.
		inclusive(256): {0, 8}, inclusive(256) + slowDisk: {16, 4},
		// Only the larger cache counts, which leaves 4 + 3 of each 16.
		inclusive(0): {0, 18},
	} {
		p, err := apply(text)
		if err != nil || [2]int{p.Pruned, p.Spared} != want || len(p.Distinct(p.Kept)) != 32-want[0]-want[1] {
			t.Errorf("%q gives %v, %v; want %v pruned and spared", text, p, err, want)
		}
	}
}

func TestBorrowsFromTheFirstMeasured(t *testing.T) {
	p, err := apply(inclusive(256))
	if err != nil {
		t.Fatal(err)
	}
	measured := []dataset.Sample{{Config: config(768, 384, 8), Mean: 5, StdErr: 1, Runs: 3}, {Config: config(768, 128, 8), Mean: 6, Runs: 3}, {Config: config(256, 128, 2), Mean: 9}}
	want := []dataset.Sample{{Config: config(768, 256, 8), Mean: 5, BorrowedFrom: config(768, 384, 8)}}
	if got := p.Borrow(measured); fmt.Sprint(got) != fmt.Sprint(want) || len(p.Modeled(measured)) != 31 {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := p.Borrow(want); got != nil {
		t.Errorf("a borrowed value was lent on: %v", got)
	}
}

func TestAnyOrderAccountsForEachConfigurationOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		threshold := rapid.IntRange(0, 700).Draw(t, "threshold")
		p, err := apply(inclusive(threshold) + rapid.SampledFrom([]string{"", slowDisk}).Draw(t, "prune"))
		if err != nil {
			t.Fatal(err)
		}
		truth := func(c dataset.Config) float64 {
			return max(c["buffer_pool"].Float(), c["page_cache"].Float()) + c["io"].Float()
		}
		var data dataset.Dataset
		for open := p.Kept; len(open) > 0; open = p.Open(open, data.Configs()) {
			next := rapid.SampledFrom(open).Draw(t, "next")
			data.Samples = append(data.Samples, dataset.Sample{Config: next, Mean: truth(next)})
		}
		borrowed := p.Borrow(data.Samples)
		data.Samples = slices.Concat(data.Samples, borrowed)
		if len(borrowed) != p.Spared || len(data.Samples) != len(p.Kept) || len(dataset.Union(data.Configs(), p.Kept)) != len(p.Kept) {
			t.Fatalf("%d samples, %d borrowed, for %d configurations with %d spared", len(data.Samples), len(borrowed), len(p.Kept), p.Spared)
		}
		for _, s := range borrowed {
			if s.Mean != truth(s.Config) || math.Abs(s.Config["buffer_pool"].Float()-s.Config["page_cache"].Float()) < float64(threshold) {
				t.Fatalf("%v should not borrow from %v", s.Config, s.BorrowedFrom)
			}
		}
	})
}

func TestPruningEverythingSaysWhatIsNearest(t *testing.T) {
	_, err := apply(slowDisk + "CLUE wide ACTION Prune CONDITION { io <= 8 }")
	if err == nil || !strings.Contains(err.Error(), "wide alone prunes 32") || !strings.Contains(err.Error(), "io runs from 2 to 8") {
		t.Errorf("got %v", err)
	}
}
