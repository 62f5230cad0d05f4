package template

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"harness/internal/dataset"
)

func numbers(name string, levels ...float64) dataset.Parameter {
	p := dataset.Parameter{Name: name}
	for _, level := range levels {
		p.Levels = append(p.Levels, dataset.Number(level))
	}
	return p
}

func space() dataset.Space {
	return dataset.Space{
		numbers("cpu", 0.1, 0.5, 1), numbers("io", 2, 8), numbers("buffer_pool", 64, 512), numbers("page_cache", 64, 512), numbers("server.threads", 4),
		{Name: "fs", Levels: []dataset.Value{dataset.Category("ext4"), dataset.Category("xfs")}},
		{Name: "sync", Levels: []dataset.Value{dataset.Bool(false), dataset.Bool(true)}},
	}
}

func bind(text string) (Set, error) {
	file, err := Parse(text)
	if err != nil {
		return Set{}, err
	}
	return file.Bind(space(), "latency")
}

func mustBind(t *testing.T, text string) Set {
	t.Helper()
	set, err := bind(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return set
}

func share(holds func(dataset.Config) bool) float64 {
	all := space().Configs()
	count := len(all)
	return 1 - float64(len(slices.DeleteFunc(all, holds)))/float64(count)
}

// printed has the habits of a listing in a paper: line numbers, a missing "and",
// a variable that is not declared, an empty context, and uneven spacing.
const printed = `
1 TEMPLATE QUOTA-2
2 RELATION Inverse_Exponential(q,t) {
3     q.name='cpu' and
4     t.name='latency'
5 }
6 CONTEXT (m) {
7     m.name='buffer_pool' and m.value='*'
8     w.name='io' and w.value > 2.5
9 }

1 TEMPLATE STACKED
2 RELATION Mem_Latency_Pred(u,v,w,t){
3     w.name = 'io' and
4     v.name = 'page_cache' and
5     u.name = 'buffer_pool'
6 }
7 CONTEXT () {
8 }

1 CLUE Skip_Tiny_Quota
2 ACTION Prune
3 CONDITION (q) {
4     q.name = 'cpu' and
5     q.value <= 0.1
6 }`

const outline = "1 TEMPLATE <title>\n2 RELATION <family> {<variables>}\n3 CONTEXT {<limits>}\n"

func TestListingsAsPrinted(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(printed)
	for name, saved := range map[string]string{
		"plain": printed, "unnumbered": regexp.MustCompile(`(?m)^\d `).ReplaceAllString(printed, ""), "lower case": strings.ToLower(printed),
		"Windows": "\ufeff" + strings.ReplaceAll(printed, "\n", "\r\n"), "UTF-16": utf16,
		"typeset": strings.NewReplacer("'", "’", "<=", "≤", " and", "\u00a0and").Replace(printed),
	} {
		t.Run(name, func(t *testing.T) {
			text, err := Read(strings.NewReader(saved))
			if err != nil {
				t.Fatal(err)
			}
			set := mustBind(t, text)
			quota, stacked, skip := set.Templates[0], set.Templates[1], set.Clues[0]
			got := fmt.Sprintf("%s %s %v %v %.2f; %s %v %.2f; %s %.2f", strings.ToUpper(quota.Name), quota.Relation, quota.Inputs, quota.Sensitive, share(quota.Context),
				stacked.Relation, stacked.Inputs, share(stacked.Context), skip.Action, share(skip.Condition))
			if want := "QUOTA-2 Inverse_Exponential [cpu] [buffer_pool] 0.50; Mem_Latency_Pred [buffer_pool page_cache io] 1.00; Prune 0.33"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
	if _, err := Parse(outline); err != nil {
		t.Errorf("an outline of the syntax does not parse: %v", err)
	}
}

func prune(condition string) string { return "CLUE c ACTION Prune CONDITION () {" + condition + "}" }

func TestConditions(t *testing.T) {
	for condition, want := range map[string]float64{
		"cpu >= 50%": 2.0 / 3, "cpu != 0.5": 2.0 / 3, "0.5 > cpu": 1.0 / 3, "cpu + 0.2 = 0.3": 1.0 / 3,
		"io = 8MiB/s": 0.5, "page_cache < 0.5 GiB": 0.5, "buffer_pool = '64M'": 0.5, "buffer_pool > page_cache": 0.25,
		"fs = 'XFS'": 0.5, "fs != xfs": 0.5, "sync = true": 0.5, "sync = 'off'": 0.5,
		"cpu = 1 or io = 2 and sync = true": 0.5, "(cpu = 1 or io = 2) and sync = true": 1.0 / 3, "not cpu = 1 and io = 2": 1.0 / 3,
		"t.name = 'server.threads' t.value * 2 = max(io, 3)": 0.5,
	} {
		if got := share(mustBind(t, prune(condition)).Clues[0].Condition); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s holds for %v of the space, want %v", condition, got, want)
		}
	}
}

func formula(body string) string { return "TEMPLATE t RELATION f(cpu, y) { y = " + body + " }" }

func TestFormulas(t *testing.T) {
	for body, want := range map[string]float64{
		"a + b / cpu": 3.5, "a - b - cpu": -3, "a / b / cpu": 1.0 / 3, "-cpu ^ 2": -4, "cpu ^ a ^ b": 256, "cpu ** -a * b": 0.75,
		"min(cpu, 7, 1.5) + log(exp(a)) * sqrt(abs(-4e0))": 5.5, "a * (\n 1 + cpu)": 6,
	} {
		if got := mustBind(t, formula(body)).Templates[0].Formula.At([]float64{2}, []float64{2, 3}); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s is %v, want %v", body, got, want)
		}
	}
}

func TestArithmeticHasGosPrecedence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, total, term := "cpu", 0.0, 2.0
		for range rapid.IntRange(1, 8).Draw(t, "terms") {
			operator, n := rapid.SampledFrom([]string{"+", "-", "*", "/"}).Draw(t, "operator"), float64(rapid.IntRange(1, 9).Draw(t, "n"))
			switch text += fmt.Sprint(operator, n); operator {
			case "+":
				total, term = total+term, n
			case "-":
				total, term = total+term, -n
			case "*":
				term *= n
			default:
				term /= n
			}
		}
		set, err := bind(formula(text))
		if err != nil || math.Abs(set.Templates[0].Formula.At([]float64{2}, nil)-total-term) > 1e-6 {
			t.Fatalf("%s is not %v: %v", text, total+term, err)
		}
	})
}

func mistakes() map[string]string {
	var many strings.Builder
	for i := range MaxDefinitions + 1 {
		fmt.Fprintf(&many, "TEMPLATE t%d RELATION Linear {}\n", i)
	}
	return map[string]string{
		outline: "line 1, column 12: <title> is a placeholder",
		"TEMPLATE t\nRELATION Inverse_Exp(x, y) {}":                                     `line 2, column 10: there is no relation "Inverse_Exp"; the nearest is "Inverse_Exponential"`,
		"TEMPLATE t RELATION Linear(x, y) {\n x.name = 'cpu_quota' }":                   `line 2, column 11: there is no parameter "cpu_quota"; the nearest is "cpu"`,
		"TEMPLATE t RELATION Linear(cpu, y) { y.name = 'tpmC' }":                        `the metric here is "latency"`,
		"TEMPLATE t RELATION Linear(cpu, io) {}":                                        "io is a parameter, in the place of the metric",
		"TEMPLATE t RELATION Linear(fs, y) {}":                                          "are categories",
		"TEMPLATE t RELATION Inverse(cpu, io, y) {}":                                    "takes one parameter",
		"TEMPLATE t RELATION Linear(cpu, y) { x.name = 'cpu }":                          "column 47: this quote is not closed",
		"TEMPLATE t RELATION Linear(cpu, y) {":                                          `the text ends too soon; "}" is missing`,
		"TEMPLATE t\nRELATON Linear(cpu, y) {}":                                         `line 2, column 1: "RELATON" is not expected here; "RELATION" is missing`,
		"TEMPLATE\nRELATION Linear(cpu, y) {}":                                          "a name is missing",
		"cpu,io,tpmC":                                                                   "write TEMPLATE name",
		"CLUE c ACTION Prun CONDITION {}":                                               `the nearest is "Prune"`,
		"CLUE c ACTION Cache_Equivalence CONDITION (cpu, io) {}":                        "needs a threshold",
		"CLUE c ACTION Cache_Equivalence(1) CONDITION (buffer_pool) {}":                 "two caches",
		"CLUE c ACTION Cache_Equivalence(1) CONDITION (buffer_pool) { page_cache > 8 }": "two caches",
		"CLUE c ACTION Cache_Equivalence(1) CONDITION (buffer_pool, io) {}":             "two caches",
		"CLUE c ACTION Prune CONDITION () { io <= 10% }":                                "not a share",
		"TEMPLATE t RELATION f(cpu, y) { y = a * e^(b * cpu) }":                         "write exp(",
		prune("cpu > 0") + prune("cpu > 0"):                                             "used twice",
		prune("bufferpool > 1"):                                                         `the nearest is "buffer_pool"`,
		prune("fs = 'ext3'"):                                                            `the nearest is "ext4"`,
		prune("cpu"):                                                                    "not a condition",
		prune("cpu >"):                                                                  "a value is missing",
		prune("0 < cpu < 1"):                                                            "join comparisons with and",
		prune("cpu < 0,5"):                                                              `"," is not expected`,
		prune("t.name = 'server.threads' and t.value > 1GiB"):                           "write a plain number",
		formula("a * cpuu"):                                                             "does not use cpu",
		formula("a * cpu / io"):                                                         "io is not among the relation's variables",
		formula("a cpu"):                                                                "write * between factors",
		formula("2cpu"):                                                                 "* between factors",
		formula("lg(cpu)"):                                                              `the nearest is "log"`,
		formula("y * cpu"):                                                              "on both sides",
		formula("cpu+a+b+c+d+e+f+g+h+i+j+k+l+m"):                                        "limit of 12 coefficients",
		formula(strings.Repeat("(", 5000)):                                              "limit of 20",
		formula(strings.Repeat("-", 5000) + "cpu"):                                      "limit of 500",
		many.String():                                                                   "limit of 50",
		strings.Repeat(" ", int(MaxSize)+1):                                             "limit of 64KiB",
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range mistakes() {
		if _, err := bind(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v, want %s", text, err, want)
		}
	}
}

func TestExamplesBind(t *testing.T) {
	paths, _ := filepath.Glob("../../../examples/*.templates")
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if set := mustBind(t, strings.ReplaceAll(string(text), "tpmC", "latency")); len(set.Clues) == 0 {
			t.Errorf("%s has no clue", path)
		}
	}
}

// FuzzParse asks that any text either fails with a place, or binds to code that runs.
func FuzzParse(f *testing.F) {
	f.Add(printed)
	f.Add("CLUE c ACTION Cache_Equivalence(threshold = 64MiB) CONDITION (buffer_pool, page_cache) { not (fs = 'xfs' or sync = on) }")
	for text := range mistakes() {
		if len(text) < 200 {
			f.Add(text)
		}
	}
	place, config := regexp.MustCompile(`^line [1-9]\d*, column [1-9]\d*: `), space().Configs()[0]
	f.Fuzz(func(t *testing.T, text string) {
		set, err := bind(text)
		if err != nil && len(text) <= int(MaxSize) && !place.MatchString(err.Error()) {
			t.Fatalf("the error has no place: %v", err)
		}
		for _, each := range set.Templates {
			if each.Context != nil {
				each.Context(config)
			}
			if each.Formula != nil {
				each.Formula.At(make([]float64, len(each.Inputs)), make([]float64, len(each.Formula.Coefficients)))
			} else if each.Relation == "" {
				t.Fatalf("%s has neither a relation nor a formula", each.Name)
			}
		}
		for _, each := range set.Clues {
			each.Condition(config)
		}
	})
}
