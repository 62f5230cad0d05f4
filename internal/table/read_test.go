package table

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/remedy"
)

func tryRead(text string, opts ReadOptions) (Reading, error) {
	table, err := parse(strings.NewReader(text), 0)
	if err != nil {
		return Reading{}, err
	}
	return table.Read(opts)
}

func read(t *testing.T, text string, opts ReadOptions) Reading {
	t.Helper()
	reading, err := tryRead(text, opts)
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

func show(data dataset.Dataset) string {
	var samples []string
	for _, s := range data.Samples {
		samples = append(samples, fmt.Sprintf("%v: %v", s.Config, s.Mean))
	}
	return strings.Join(samples, " | ")
}

// lines makes a table with a row for each of 0 to count-1.
func lines(header string, count int, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range count {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

func TestFormsOfOneTable(t *testing.T) {
	const clean = "cpu,buffer_pool,tpmC\n0.25,64,8.5\n1,1024,1200.25\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":            clean,
		"tabs":             strings.ReplaceAll(clean, ",", "\t"),
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":           utf16,
		"blank rows":       strings.ReplaceAll(clean, "\n", "\n\n , ,\n"),
		"title":            "The 3.5\" disk; March\nExported,2024\n\n" + clean,
		"padded title":     "Results,,\n" + clean,
		"code fence":       "```csv\n" + clean + "```\n",
		"totals":           clean + "Total,1088,1208.75\n",
		"repeated header":  clean + clean,
		"decimal commas":   "sep=;\ncpu;buffer_pool;tpmC\n0,25;64;8,5\n1;1.024;1.200,25\n",
		"quoted commas":    "cpu,buffer_pool,tpmC\n\"0,25\",64,\"8,5\"\n1,1024,\"1\u00a0200,25\"\n",
		"thousands commas": "cpu,buffer_pool,tpmC\n0.25,64,8.5\n1,\"1,024\",\"1,200.25\"\n",
		"index":            ",cpu,buffer_pool,tpmC\n0,0.25,64,8.5\n1,1,1024,1200.25\n",
		"R's row names":    "cpu,buffer_pool,tpmC\n1,0.25,64,8.5\n2,1,1024,1200.25\n",
		"column order":     "tpmC , notes, buffer_pool, cpu\n8.5, ok, 64, 0.25\n1200.25, , 1024, 1\n",
		"units":            "cpu,buffer_pool,tpmC\n25%,64MiB,8.5\n1000m,1G,1.20025E3\n",
		"failed runs":      "status,cpu,buffer_pool,tpmC\nok,0.25,64,8.5\nfailed,0.25,64,0\nOK,1,1024,1200.25\n",
		"missing metric":   clean + "0.5,64,NA\n0.5,128,\n",
		"repeats":          "cpu,buffer_pool,run,tpmC\n0.25,64,1,8\n1,1024,1,1200.25\n25%,64.0,2,9\n",
		"runs":             "cpu,buffer_pool,tpmC,status,cpu_used,x\n0.25,64,8.5,accepted,0.2,a\n0.25,64,1,outlier,0.1,b\n1,1024,1200.25,accepted,1,c\n",
	} {
		reading, err := tryRead(text, ReadOptions{})
		if got := show(reading.Dataset); err != nil || got != "buffer_pool=64 cpu=0.25: 8.5 | buffer_pool=1024 cpu=1: 1200.25" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestLevels(t *testing.T) {
	for _, c := range []struct {
		column, cell string
		want         dataset.Value
	}{
		{"block_size", "4K", dataset.Number(4096)}, {"cache_mb", "1GiB", dataset.Number(1024)}, {"memory", "512K", dataset.Number(0.5)},
		{"io", "8MiB/s", dataset.Number(8)}, {"disk", "8MB/s", dataset.Number(8)}, {"fill", "7%", dataset.Number(0.07)}, {"sync", "ON", dataset.Bool(true)},
		{"codec", "none", dataset.Category("none")}, {"flag", "'-O2", dataset.Category("-O2")}, {"wait", "10ms", dataset.Category("10ms")},
	} {
		s := read(t, c.column+",seconds\n"+c.cell+",1.5e-10\n", ReadOptions{}).Dataset.Samples[0]
		if s.Config[c.column] != c.want || s.Mean != 1.5e-10 {
			t.Errorf("%s in %s: got %+v", c.cell, c.column, s)
		}
	}
}

func TestUnrelatedColumns(t *testing.T) {
	text := lines("A,Block Size,tpmC"+strings.Repeat(",x", 300), 24, func(i int) string {
		return fmt.Sprintf("%d,%d,%d", i%4, i/4, 100+i) + strings.Repeat(fmt.Sprintf(",%d", i*i), 300)
	})
	if got := read(t, text, ReadOptions{}); strings.Join(got.Dataset.Params, ",") != "A,Block Size" || len(got.Warnings) != 1 {
		t.Errorf("got %q with warnings %q", got.Dataset.Params, got.Warnings)
	}
	got := read(t, text, ReadOptions{Metric: "TPMC", Params: []string{"block_size", "a"}, Where: []Condition{{"a", "1.0"}, {"block_size", "2"}, {"block_size", "3"}}})
	if show(got.Dataset) != "a=1 block_size=2: 109 | a=1 block_size=3: 113" {
		t.Errorf("got %s", show(got.Dataset))
	}
}

func TestCountsAndPooling(t *testing.T) {
	got := read(t, "a,seconds\n1,8\n1,12\n2,40\n3,n/a\n", ReadOptions{})
	if got.Rows != 3 || got.Mean != 20 || got.Skipped != 1 || got.Dataset.Samples[0].StdErr != 2 || !strings.Contains(got.Warnings[0].Error(), "line 5") {
		t.Errorf("got %+v", got)
	}
	a, b, want := dataset.Summarize(nil, []float64{1, 2, 6}), dataset.Summarize(nil, []float64{7, 9}), dataset.Summarize(nil, []float64{1, 2, 6, 7, 9})
	pooled := read(t, fmt.Sprintf("a,y,ci95,runs\n1,3,%v,3\n1,8,%v,2\n", a.CI95(), b.CI95()), ReadOptions{}).Dataset.Samples[0]
	if pooled.Runs != 5 || pooled.Mean != 5 || math.Abs(pooled.StdErr-want.StdErr) > 1e-12 {
		t.Errorf("got %+v, want %+v", pooled, want)
	}
}

func TestDoubtfulLevelsAreWarnedOf(t *testing.T) {
	for text, want := range map[string]string{"v,tpmC\n1.1,3\n1.10,5\n": "taken as one level", "v,tpmC\n1,3\nauto,5\n": "taken as categories"} {
		if got := read(t, text, ReadOptions{}).Warnings; len(got) != 1 || !strings.Contains(got[0].Error(), want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "empty"},
		{"1,2\n3,4\n", "add a header"},
		{"a,tpmC\n\xe9,1\n", "not UTF-8"},
		{"a;tpmC\n1;1,234\n", "--decimal"},
		{"cpu,tpmC\n0,25,8,5\n0,5,9,5\n", "decimal comma"},
		{"a,tpmC\n\"x,1\ny,2\n", "line 2: a quoted cell"},
		{"a,tpmC\n1,fast\n", `line 2: "fast" in column "tpmC"`},
		{"a,tpmC\n1,1\n#REF!,2\n", `line 3: column "a"`},
		{"cache,tpmC\n64,1\n128MiB,2\n", "no unit"},
		{"a,a,tpmC\n1,2,3\n", `two columns are named "a"`},
		{"a,b\n1,2\n3,4\n", "--metric"},
		{`{"params": ["a"], "metric": "y", "samples": [{"config": {"a": 1}}]}`, `needs a "mean"`},
		{lines("a,heat,tpmC", 30, func(i int) string { return fmt.Sprintf("%d,%d,%d", i%3, i, i) }), `"heat" is a parameter`},
		{strings.Repeat("a,", MaxColumns) + "b\n", "limit of 2000 columns"},
		{strings.Repeat("1\n", MaxRows+2), "limit of 1000000 rows"},
	} {
		if _, err := tryRead(c.text, ReadOptions{}); err == nil || !strings.Contains(remedy.Add(err).Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
	for mark, want := range map[quantity.DecimalMark]float64{quantity.DecimalComma: 1.234, quantity.DecimalPoint: 1234} {
		if got := read(t, "a;tpmC\n1;1,234\n", ReadOptions{Decimal: mark}).Mean; got != want {
			t.Errorf("--decimal %s: got %v", mark, got)
		}
	}
}

func TestReadFile(t *testing.T) {
	const path = "../../testdata/tables/platform1.csv"
	data, err := ReadFile(path, ReadOptions{Metric: "tpmC", Params: []string{"CPU", "io", "buffer_pool"}})
	if err != nil || data.Name != "platform1" || len(data.Samples) != 385 || data.Params[0] != "CPU" || math.Abs(data.Samples[0].CI95()-0.3) > 1e-12 {
		t.Fatalf("got %s with %d samples, %v", data.Name, len(data.Samples), err)
	}
	if _, err := ReadFile(path, ReadOptions{Params: []string{"cpu", "io"}}); err == nil || !strings.Contains(err.Error(), "buffer_pool") {
		t.Errorf("averaging over a parameter: got %v", err)
	}
	huge := filepath.Join(t.TempDir(), "huge.csv")
	if err := os.WriteFile(huge, nil, 0o600); err != nil || os.Truncate(huge, 100*int64(MaxFileSize)) != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(huge, ReadOptions{}); err == nil || !strings.Contains(err.Error(), "limit of 64MiB") {
		t.Errorf("a huge file: got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range toolOutputs {
		f.Add(c.text)
	}
	f.Add("title\n,a;b,tpmC,ci95,runs\n0,4K,\"1,5\",1,2\nTotal,,3\n")
	f.Fuzz(func(t *testing.T, text string) {
		reading, _ := tryRead(text, ReadOptions{})
		for _, s := range reading.Dataset.Samples {
			if math.IsNaN(s.Mean+s.StdErr) || len(s.Config) != len(reading.Dataset.Params) {
				t.Fatalf("got %+v", s)
			}
		}
	})
}
