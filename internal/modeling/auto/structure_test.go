package auto

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

func layoutOf(t *testing.T, configs []dataset.Config) *layout {
	t.Helper()
	var params []string
	for name := range configs[0] {
		params = append(params, name)
	}
	l, _, err := newLayout(params, [][]dataset.Config{configs})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestOneHotColumnsAreOneAxisInTheOrderOfTheirNames(t *testing.T) {
	var configs []dataset.Config
	for level := 8; level <= 11; level++ {
		for _, codec := range []string{"lz", "xz", "zstd"} {
			for _, sync := range []bool{false, true} {
				c := dataset.Config{"sync": dataset.Bool(sync), "nosync": dataset.Bool(!sync)}
				for other := 8; other <= 11; other++ {
					c[fmt.Sprint("level_", other)] = dataset.Bool(other == level)
				}
				for _, other := range []string{"lz", "xz", "zstd"} {
					c[other] = dataset.Bool(other == codec)
				}
				configs = append(configs, c)
			}
		}
	}
	l := layoutOf(t, configs)
	var got [][]string
	for _, a := range l.axes {
		got = append(got, a.settings)
	}
	want := [][]string{{"level_8=1", "level_9=1", "level_10=1", "level_11=1"}, {"lz=1", "xz=1", "zstd=1"}, {"nosync=0", "nosync=1"}}
	if diff := cmp.Diff(want, got); diff != "" || len(l.levels) != len(configs) {
		t.Fatalf("%d points of %d\n%s", len(l.levels), len(configs), diff)
	}
	if at := l.axes[0].places; !(at[0].position < at[1].position && at[1].position < at[3].position) || l.axes[1].places[0] != category() {
		t.Errorf("the levels lie at %v and %v", at, l.axes[1].places)
	}
}

func TestAParameterUnderAnothersLevelKeepsItsOrder(t *testing.T) {
	var configs []dataset.Config
	for _, nodes := range []float64{2, 3} {
		add := func(provider, disk, mode string) {
			configs = append(configs, dataset.Config{
				"provider": dataset.Category(provider), "disk": dataset.Category(disk), "mode": dataset.Category(mode), "nodes": dataset.Number(nodes),
			})
		}
		for _, mode := range []string{"auto", "fast", "safe"} {
			add("b", "none", mode)
			for _, disk := range []string{"10", "20", "5"} {
				add("a", disk, mode)
			}
		}
	}
	l := layoutOf(t, configs)
	disk, mode := l.axes[0], l.axes[1]
	if diff := cmp.Diff([]place{{position: 1.0 / 3}, {position: 1}, {}, {position: 0.5}}, disk.places, cmp.AllowUnexported(place{})); diff != "" || disk.absent != 3 {
		t.Errorf("the absent level is %d\n%s", disk.absent, diff)
	}
	if mode.absent != noLevel {
		t.Errorf("%s is taken for absent", mode.settings[mode.absent])
	}
}

func resources() dataset.Space {
	space := dataset.Space{{Name: "cpu"}, {Name: "io"}, {Name: "buffer_pool"}}
	for k := range space {
		for level := range 6 {
			space[k].Levels = append(space[k].Levels, dataset.Number(math.Pow(2, float64(level))))
		}
	}
	return space
}

// database is near the lesser of two ceilings. A cache that is small for the data's size costs IO.
func database(size float64) surface {
	return func(c dataset.Config) float64 {
		misses := 0.2 + 1/(1+c["buffer_pool"].Float()/size)
		return 100 / math.Hypot(1/c["cpu"].Float(), misses/c["io"].Float())
	}
}

func TestShapes(t *testing.T) {
	space := resources().Configs()
	fallsWithCPU := func(c dataset.Config) float64 { return 100 / math.Sqrt(c["cpu"].Float()) * math.Log(2+c["io"].Float()) }
	for name, test := range map[string]struct {
		legacy, target surface
		mape           float64
	}{
		"the least of the ceilings, with no legacy data": {nil, database(4), 0.12},
		"a time, with no legacy data":                    {nil, func(c dataset.Config) float64 { return 1 / database(4)(c) }, 0.12},
		"a larger database":                              {database(2), database(16), 0.06},
		"a straight line":                                {database(2), func(c dataset.Config) float64 { return 300 + database(2)(c) }, 0.03},
		"a resource that hurts":                          {nil, fallsWithCPU, 0.06},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := modeling.Problem{Params: resources().Names(), Space: space, Samples: measure(shuffled(space, 1)[:14], test.target).Samples}
			if test.legacy != nil {
				p.Legacy = []dataset.Dataset{measure(space, test.legacy)}
			}
			if got := meanError(t, p, test.target); got > test.mape {
				t.Errorf("MAPE is %.3f, want at most %v", got, test.mape)
			}
		})
	}
}
