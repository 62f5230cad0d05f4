package dataset

import (
	"encoding/json"
	"math"
	"slices"
	"testing"
)

func TestSummarize(t *testing.T) {
	s := Summarize(nil, []float64{8, 10, 12})
	// Student's 97.5% point for 2 degrees of freedom is 4.3027.
	if s.Mean != 10 || s.Runs != 3 || math.Abs(s.CI95()-4.3027*2/math.Sqrt(3)) > 1e-3 {
		t.Errorf("got %+v with ci95 %v", s, s.CI95())
	}
	if one := Summarize(nil, []float64{8}); one.CI95() != 0 {
		t.Errorf("one run has ci95 %v", one.CI95())
	}
}

func TestValuesSurviveJSON(t *testing.T) {
	want := []Value{Number(0.25), Number(1e-10), Number(1e300), Bool(true), Category("true"), Category("1"), Category(`"`)}
	text, err := json.Marshal(want)
	var got []Value
	if err != nil || json.Unmarshal(text, &got) != nil || !slices.Equal(got, want) {
		t.Errorf("%s read back as %v (%v)", text, got, err)
	}
}

func TestKey(t *testing.T) {
	key := func(v Value) string { return Config{"a": v}.Key() }
	if key(Bool(true)) != key(Number(1)) || key(Number(1)) == key(Category("1")) {
		t.Error("1 should share a key with true, and not with the word 1")
	}
}

func TestSpace(t *testing.T) {
	two := []Value{Number(1), Number(2)}
	var got []string
	for _, config := range (Space{{Name: "b", Levels: two}, {Name: "a", Levels: two}}).Configs() {
		got = append(got, config.String())
	}
	if want := []string{"a=1 b=1", "a=2 b=1", "a=1 b=2", "a=2 b=2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if size := slices.Repeat(Space{{Name: "a", Levels: two}}, 80).Size(); size != MaxConfigurations+1 {
		t.Errorf("2^80 configurations count as %d", size)
	}
}

func TestOnlySomeBuiltInsUseUpAHost(t *testing.T) {
	var got []string
	for _, builtIn := range BuiltIns() {
		if UsesUpHost("db." + builtIn.Name) {
			got = append(got, builtIn.Name)
		}
	}
	if want := []string{CPU, VCPUs, IO, IORead, IOWrite, IOPS, DiskQuantum, Memory, BufferPool, PageCache}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if UsesUpHost("server.memory") || UsesUpHost("threads") {
		t.Error("a server's variable or a program's own parameter uses up a host")
	}
}

func TestOnlySizesInBytesAreSpelledAsTyped(t *testing.T) {
	spellings := Space{
		{Name: "block", Levels: []Value{Number(4096), Number(128 << 20)}, Typed: []string{"4096", "128MB"}},
		{Name: Memory, Levels: []Value{Number(1024)}, Typed: []string{"1GiB"}},
		{Name: "sync", Levels: []Value{Bool(true)}, Typed: []string{"on"}},
	}.Spellings()
	config := Config{"block": Number(128 << 20), Memory: Number(1024), "sync": Bool(true)}
	if got := spellings.Config(config); got != "block=128MB memory=1024 sync=true" {
		t.Errorf("got %s", got)
	}
	for size, want := range map[float64]string{4096: "4096", 256 << 20: "256MiB", 128<<20 + 4096: "134221824", -1: "-1"} {
		if got := spellings.Level("block", Number(size)); got != want {
			t.Errorf("%v: got %s, want %s", size, got, want)
		}
	}
}

func TestOnlyLimitsAndConnectionsChangeWithoutARestart(t *testing.T) {
	for name, want := range map[string]bool{
		CPU: false, CPUSet: false, IOWrite: false, Connections: false, "db.io": false,
		BufferPool: true, Memory: true, Warehouses: true, "server.cpu": true, "threads": true,
	} {
		from, to := Config{name: Number(1), PageCache: Number(8)}, Config{name: Number(2), PageCache: Number(8)}
		if NeedsRestart(from, to) != want || NeedsRestart(Config{PageCache: Number(8)}, to) != want || NeedsRestart(to, to) {
			t.Errorf("a change of %s: a restart is not %v", name, want)
		}
	}
}
