package experiment_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"harness/internal/actuator"
	"harness/internal/argv"
	"harness/internal/builtin"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/workload"
)

const (
	database = "name: x\nworkload: {kind: tpcc}\n"
	oneLevel = "space: {cpu: [25%]}\n"
	complete = `name: new-host
testbed: {kind: local}
workload: {kind: tpcc, warehouses: 2, connections: 8}
space:
  cpu: [10%, 25%, 50%, 100%]        # stored as cores
  io: [2MiB/s, 8MB/s, 48M/s]
  buffer_pool: [16MiB, 64M, 1GB]
measure:
  warmup: 15s
  duration: 3m
  repeats: 30
sampling:
  strategy: mapping
  legacy: old-host
  target_error: 10%
  budget: {samples: 20, time: 2h}
`
)

func parse(t *testing.T, source string) *experiment.Experiment {
	t.Helper()
	e, err := builtin.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestFileBecomesTypedValues(t *testing.T) {
	e := parse(t, complete)
	last := e.Configs[len(e.Configs)-1]
	if len(e.Configs) != 36 || e.Configs[0].String() != "buffer_pool=16 cpu=0.1 io=2" || last.String() != "buffer_pool=1024 cpu=1 io=48" {
		t.Errorf("configurations %v", e.Configs)
	}
	if got := testbed.Limits(last); got != (actuator.Limits{CPU: 1, Read: 48 << 20, Write: 48 << 20}) {
		t.Errorf("limits %v", got)
	}
	if e.Measure != (record.Measure{Warmup: 15 * time.Second, Duration: 3 * time.Minute, Repeats: record.Repeats{Min: 30, Max: 30}, MaxFailures: 5, Start: e.Defaults.Measure.Start}) ||
		e.Sampling.Goal != (record.Goal{TargetError: 0.1, Samples: 20, Time: 2 * time.Hour}) || !slices.Equal(e.Sampling.Legacy, []string{"old-host"}) || e.Metric != workload.TpmC {
		t.Errorf("%+v", e)
	}
	if defaults := parse(t, database+oneLevel); !defaults.Measure.AutoWarmup || !defaults.Measure.Repeats.Adaptive() || defaults.Sampling.Strategy != record.Grid {
		t.Errorf("defaults %+v", defaults)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(complete)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(complete, "\n", "\r\n"), "byte-order mark": "\ufeff" + complete, "UTF-16": utf16,
		"document markers": "# title\n---\n" + complete + "...\n", "no final newline": strings.TrimSpace(complete),
		"spaces in units": strings.NewReplacer("3m", "3 min", "15s", "15 s", "10%\n", "10 %\n").Replace(complete),
	} {
		path := filepath.Join(t.TempDir(), "experiment.yaml")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		source, _ := experiment.ReadFile(path)
		if got, err := builtin.Parse(source); err != nil || !reflect.DeepEqual(got, parse(t, complete)) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func program(workload, rest string) string {
	return "name: x\nworkload: {kind: command, " + workload + "}\n" + rest
}

func TestErrorsNameTheLineAndTheRemedy(t *testing.T) {
	levels := "[0"
	for i := range 400 {
		levels += ", " + strconv.Itoa(i+1)
	}
	levels += "]"
	for source, want := range map[string]string{
		"":                                      "0 experiments",
		"name: [":                               "line 1: not valid YAML",
		"name: a\nname: b":                      "line 2: not valid YAML",
		"workload: {kind: tpcc}\n" + oneLevel:   "name: is missing",
		"name:\u00a0x\nseed: 1":                 "line 1 has a no-break space",
		"name: ../x":                            "cannot be a name",
		database + oneLevel + "mesure: {}":      `line 4: unknown key "mesure"; did you mean "measure"?`,
		database + oneLevel + "measure: {x: 1}": `line 4: measure: unknown key "x"; use one of duration,`,
		database:                                "space: is empty",
		database + "space: {cpu: []}":           "line 3: space.cpu: has no levels",
		database + "space: {cpus: [1]}":         `did you mean "cpu"?`,
		database + "space: {cpu: [25%, 0.25]}":  "0.25 is the same level as 25%",
		database + "space: {cpu: [0.1%]}":       "below the kernel's smallest quota",
		database + "space:\n  io:\n  - 2MiB/s\n  - 8 parsecs":                            `line 6: space.io: "8 parsecs" is not a bandwidth`,
		database + "space: {io: [8Mbps]}":                                                "not a bandwidth in bytes",
		database + "space: {buffer_pool: [64]}":                                          "write it with a unit",
		database + "space: {io: [1MiB/s], io_read: [1MiB/s]}":                            "use either",
		database + "space: {server.datadir: [x]}":                                        "sets datadir itself",
		database + "space: {'server.a --b': [x]}":                                        "not a server variable",
		database + oneLevel + "measure: {duration: 30}":                                  "write it with a unit",
		database + oneLevel + "measure: {repeats: 0}":                                    "not a whole number from 1",
		database + oneLevel + "measure: {repeats: {min: 5, max: 4}}":                     "min 5 is above max 4",
		database + oneLevel + "sampling: {strategy: maping}":                             `did you mean "mapping"?`,
		database + oneLevel + "sampling: {target_error: 10%}":                            "use strategy: mapping",
		database + oneLevel + "sampling: {strategy: mapping}":                            "would never stop",
		database + oneLevel + "sampling: {target_error: 10}":                             "write it like 10%",
		database + oneLevel + "metric: tmpC":                                             "tpmC",
		database + oneLevel + "constraints: [cpu > 1]":                                   "leaves no configuration",
		database + oneLevel + "constraints: [memory > 1]":                                "unknown name memory",
		database + oneLevel + strings.Repeat("#", int(experiment.MaxFileSize)):           "at most 64KiB",
		"name: x\nworkload: {kind: tpcc, connections: 4}\nspace: {connections: [1, 2]}":  "workload.connections: is in space too",
		database + "testbed: {server: postgres}\nspace: {server: [mariadbd]}":            "space.server: is in testbed too",
		database + "space: {server.jit: [on, off]}":                                      "would have no effect",
		database + "space: {connections: [0]}":                                           "not a whole number from 1",
		database + "space: {server.shared_buffers: [1GB]}":                               "with the buffer_pool parameter",
		program("run: [x]", "space: {a: [0, 1]}\nconstraints: ['4 % a == 0']"):           "% by a level of zero",
		program("run: xz -9 file", oneLevel):                                             "must be a list of arguments",
		program(`run: [xz, "-{{lveel}}"]`, "space: {level: [1]}"):                        `unknown placeholder {{lveel}}; did you mean "level"?`,
		program("run: [xz, {if: level, then: -e}]", "space: {level: [1, 6]}"):            "level is not a boolean",
		program("run: [x]", "space: {CPU: [1]}"):                                         "would limit nothing",
		program("run: [x]", "space: {seconds: [1]}"):                                     "too like the name",
		program("run: [x]", "space: {a: "+levels+", b: "+levels+"}"):                     "limit of 100000 configurations",
		program("run: [x], metrics: {m: {regex: '[0-9]+', direction: lower}}", oneLevel): "exactly one group",
		program("run: [x], metrics: {m: {json: a}}", oneLevel):                           "needs direction",
		program("run: [x]", oneLevel+`hooks: {before_campaign: [echo, "{{cpu}}"]}`):      "unknown placeholder",
	} {
		if _, err := builtin.Parse(source); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.200s\ngives %v\nnot %s", source, err, want)
		}
	}
}

func TestLevelsReachTheProgramAsTyped(t *testing.T) {
	e := parse(t, program(`run: [x, "-b{{size}}", "{{ mode }}", {if: fast, then: [-f, "{{size}}"], else: -s}]`,
		"space: {size: [4K, 010], mode: [off, auto], fast: [no, yes]}\nconstraints: ['fast or size < 100', 'mode == \"off\"']"))
	var got []string
	for _, config := range e.Configs {
		got = append(got, config.String()+": "+strings.Join(argv.Bind(e.Space, config, 1, "/dir").Args(e.Workload.Files().Programs[0]), " "))
	}
	want := []string{"fast=true mode=off size=4096: x -b4K off -f 4K", "fast=false mode=off size=10: x -b010 off -s", "fast=true mode=off size=10: x -b010 off -f 010"}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestConstraintsTakeRemaindersAndExtremes(t *testing.T) {
	for constraint, want := range map[string]int{
		"size % block == 0": 4, "size % 3 == 0": 3, "7 % block == 3": 2, "(size / 10) % 0.1 == 0": 6,
		"min(size, block) > 3": 4, "max(size, block, 9) == 9": 3, "abs(size - block) <= 4": 2,
	} {
		if e := parse(t, program("run: [x]", "space: {size: [8, 12], block: [2, 4, 5]}\nconstraints: ['"+constraint+"']")); len(e.Configs) != want {
			t.Errorf("%s leaves %v", constraint, e.Configs)
		}
	}
}

func TestAParameterTakesThePlaceOfDir(t *testing.T) {
	for space, want := range map[string]string{"space: {dir: [mine]}": "mine", "": "/dir"} {
		e := parse(t, program(`run: [x, "{{dir}}"]`, space))
		if got := argv.Bind(e.Space, e.Configs[0], 1, "/dir").Args(e.Workload.Files().Programs[0]); got[1] != want {
			t.Errorf("%q gives %q", space, got)
		}
	}
	e := parse(t, program("run: [x]", "space: {DIR: [/a]}"))
	if env := argv.Bind(e.Space, e.Configs[0], 1, "/dir").Env(); !slices.Equal(env, []string{"HARNESS_DIR=/a", "HARNESS_SEED=1"}) {
		t.Error(env)
	}
}

func TestAnyLevelIsOneLiteralArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{" ", "'", `"`, "$(id)", "{{v}}", "{{seed}}", "$1", ";", "é", "#", "\\"})).Draw(t, "pieces"), "")
		e, err := builtin.Parse(program(`run: [x, "{{v}}"]`, "space:\n  v:\n  - '"+strings.ReplaceAll(text, "'", "''")+"'\n"))
		if err != nil {
			t.Fatal(err)
		}
		if bound := argv.Bind(e.Space, e.Configs[0], 1, "/dir"); !slices.Equal(bound.Args(e.Workload.Files().Programs[0]), []string{"x", text}) || !slices.Contains(bound.Env(), "HARNESS_V="+text) {
			t.Fatalf("%q and %q", bound.Args(e.Workload.Files().Programs[0]), bound.Env())
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(complete)
	f.Add(program(`run: &r [x, {if: a, then: "{{a}}"}], service: {run: *r, ready: *r}`, "space: {a: [on, off]}\nconstraints: a\nhooks: {after_trial: {run: *r}}"))
	f.Add("name: &a [*a]\nworkload: !!map {kind: }\n? [x]\n: y")
	f.Fuzz(func(t *testing.T, source string) {
		if e, err := builtin.Parse(source); err == nil && (len(e.Configs) == 0 || e.Measure.Repeats.Min < 1) {
			t.Errorf("accepted an experiment with nothing to measure: %+v", e)
		}
	})
}

func TestWindowIsAutomaticUnlessFixed(t *testing.T) {
	for keys, want := range map[string]record.Measure{
		"":                                  {Duration: 10 * time.Minute, AutoDuration: true},
		"max_duration: 90s, duration: Auto": {Duration: 90 * time.Second, AutoDuration: true},
		"duration: 20s":                     {Duration: 20 * time.Second},
	} {
		if got := parse(t, database+oneLevel+"measure: {"+keys+"}").Measure; got.Duration != want.Duration || got.AutoDuration != want.AutoDuration {
			t.Errorf("%q gives %+v", keys, got)
		}
	}
	if _, err := builtin.Parse(database + oneLevel + "measure: {duration: 20s, max_duration: 1m}"); err == nil || !strings.Contains(err.Error(), "only caps duration: auto") {
		t.Error(err)
	}
}

func TestWhichExperimentsKeepTheirServer(t *testing.T) {
	const warm = "measure: {start: warm, duration: 5s}\n"
	for source, want := range map[string]bool{
		database + oneLevel + warm:                                         true,
		database + oneLevel + warm + "hooks: {before_campaign: [ls]}":      true,
		database + oneLevel + warm + "hooks: {after_trial: [ls]}":          false,
		database + oneLevel + warm + "testbed: {kind: libvirt, image: /a}": false,
		database + oneLevel + "measure: {start: fresh}":                    false,
		database + oneLevel + "measure: {start: auto}":                     true,
		database + oneLevel + "measure: {start: auto, warmup: 5s}":         false,
		database + oneLevel + "measure: {start: auto, duration: 5s}":       false,
		"name: x\nworkload: {kind: command, run: [ls]}\n" + warm:           false,
	} {
		if parse(t, source).KeepsServer() != want {
			t.Errorf("not %v for %s", want, source)
		}
	}
	older := experiment.CurrentDefaults()
	older.Measure.Start = ""
	if e, err := builtin.ParseFor(record.Submission{Source: database + oneLevel}, older); err != nil || e.KeepsServer() {
		t.Errorf("a campaign from before the key keeps its server: %v", err)
	}
	if _, err := builtin.Parse(database + oneLevel + "measure: {start: hot}"); err == nil || !strings.Contains(err.Error(), "use auto, warm or fresh") {
		t.Error(err)
	}
}

func TestStarterFileShowsTheDefaults(t *testing.T) {
	source, err := experiment.ReadFile("../cli/starter.yaml")
	source = strings.Replace(source, "# repeats:", "repeats:", 1)
	if got := parse(t, source).Measure; err != nil || got != experiment.CurrentDefaults().Measure {
		t.Errorf("%+v, %v", got, err)
	}
}
