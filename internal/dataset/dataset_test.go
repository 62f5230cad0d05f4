package dataset

import (
	"encoding/json"
	"flag"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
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
	for _, config := range (Space{{"b", two}, {"a", two}}).Configs() {
		got = append(got, config.String())
	}
	if want := []string{"a=1 b=1", "a=2 b=1", "a=1 b=2", "a=2 b=2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if size := slices.Repeat(Space{{"a", two}}, 80).Size(); size != MaxConfigurations+1 {
		t.Errorf("2^80 configurations count as %d", size)
	}
}

func TestEscapeCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ =+@'\t\ra1-]{0,5}`).Draw(t, "text")
		cell := EscapeCell(text)
		if UnescapeCell(cell) != text || strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0 {
			t.Fatalf("%q became %q", text, cell)
		}
	})
}

func TestAlign(t *testing.T) {
	space := read(t, "cpu,sync,fs,block,y\n0.25,on,ext4,4K,1\n0.5,off,xfs,auto,1\n", ReadOptions{Metric: "y"}).Dataset
	align := func(text string) (Dataset, error) {
		return Align(read(t, text, ReadOptions{Metric: "y"}).Dataset, space.Params, space.Configs())
	}
	got, err := align("host,FS,CPU,Sync,block,y\nold,EXT4,25%,1,4096,7\nold,xfs,1,0,512,8\n")
	if want := "block=4K cpu=0.25 fs=ext4 sync=true: 7 | block=512 cpu=1 fs=xfs sync=false: 8"; err != nil || show(got) != want {
		t.Errorf("got %s, %v", show(got), err)
	}
	for text, want := range map[string]string{
		"cpu,sync,fs,block,y\n25,1,ext4,4K,7\n50,0,xfs,4K,8\n":            `"cpu" is "25", "50" there, and "0.25", "0.5"`,
		"cpu,fs,block,y\n0.25,ext4,4K,7\n":                                `no parameter "sync"`,
		"cpu,sync,fs,block,io,y\n0.25,1,ext4,4K,1,7\n0.25,1,xfs,4K,2,8\n": `varies "io"`,
	} {
		if _, err := align(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// TestMain fixes the seed of the property tests; -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // Importing rapid defines the flag.
	m.Run()
}
