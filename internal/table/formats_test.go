package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

// summary is a reading with four digits of each mean and standard error.
func summary(r Reading) string {
	text := fmt.Sprintf("%s (%s)", r.Dataset.Metric, dataset.DirectionOf(r.Dataset.Metric))
	for _, s := range r.Dataset.Samples {
		text += fmt.Sprintf(" | %v: %.4g ±%.3g ×%d", s.Config, s.Mean, s.StdErr, s.Runs)
	}
	return text
}

const jmhHeader = `"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: size"` + "\n"

var toolOutputs = []struct{ name, text, metric, want string }{
	{"hyperfine's CSV", "command,mean,stddev,median,user,system,min,max,parameter_level\n" +
		"gzip -1 a1,1,0.1,1,1,0,0.9,1.1,1\nxz -1 a1,4,0.1,4,4,0,3.9,4.1,1\ngzip -9 a1,2,0.1,2,2,0,1.9,2.1,9\n", "mean",
		"seconds (lower) | command=gzip -{level} a{level} level=1: 1 ±0 ×1 | command=xz -{level} a{level} level=1: 4 ±0 ×1 | command=gzip -{level} a{level} level=9: 2 ±0 ×1"},
	{"hyperfine's JSON with a failed run", `{"results": [{"command": "a", "mean": 9, "times": [1, 3, 23, 0], "exit_codes": [0, 0, 1, null]}]}`, "",
		"seconds (lower) | command=a: 2 ±1 ×2"},
	{"JMH's CSV in two units", jmhHeader + `"m.get","avgt",1,15,12.5,4.14,"ns/op",10` + "\n" + `"m.get:gc.count","avgt",1,15,7,NaN,"counts",10` + "\n" + `"m.get","avgt",1,1,2.5,NaN,"us/op",20`, "",
		"ns/op (lower) | benchmark=m.get size=10: 12.5 ±1 ×15 | benchmark=m.get size=20: 2500 ±0 ×1"},
	{"JMH's CSV with decimal commas", strings.Replace(jmhHeader, "99.9", "99,9", 1) + `"m.get","thrpt",1,15,"12,500000","4,140000","ops/ms",10`, "Score",
		"ops/ms (higher) | benchmark=m.get size=10: 12.5 ±1 ×15"},
	{"JMH's JSON", `[{"benchmark": "m.get", "mode": "thrpt", "threads": 1, "primaryMetric": {"score": 2, "scoreError": "NaN", "scoreUnit": "ops/s", "rawData": [[1], [3]]}}]`, "",
		"ops/s (higher) | benchmark=m.get: 2 ±1 ×2"},
	{"BenchmarkDotNet's CSV", "Method;Job;Jit;Runtime;WarmupCount;N;Mean;Error;StdDev;Allocated\n" +
		"Parse;DefaultJob;RyuJit;.NET 8.0;Default;10;850.0 ns;4.14 ns;3.87 ns;128 B\nParse;DefaultJob;RyuJit;.NET 8.0;Default;99;2.0 μs;0.0414 μs;0.0387 μs;1 KB\nBad;DefaultJob;RyuJit;.NET 8.0;Default;10;NA;NA;NA;NA\n", "",
		"seconds (lower) | Method=Parse N=10: 8.5e-07 ±1e-09 ×15 | Method=Parse N=99: 2e-06 ±1e-08 ×15"},
	{"Google Benchmark's JSON", `{"context": {}, "benchmarks": [
		{"name": "BM_copy/8/threads:2", "real_time": 1e1, "cpu_time": 9, "time_unit": "ns", "odd": NaN}, {"name": "BM_copy/8/threads:2", "real_time": 0.03, "time_unit": "us"},
		{"name": "BM_copy/8/threads:2_mean", "run_name": "BM_copy/8/threads:2", "aggregate_name": "mean", "real_time": 20, "time_unit": "ns"},
		{"name": "BM_copy/9/threads:2", "error_occurred": true, "real_time": 0, "time_unit": "ns"},
		{"run_name": "BM_copy/64/repeats:4/threads:2", "aggregate_name": "mean", "repetitions": 4, "real_time": 50, "time_unit": "ns"},
		{"run_name": "BM_copy/64/repeats:4/threads:2", "aggregate_name": "stddev", "repetitions": 4, "real_time": 6, "time_unit": "ns"}]}`, "real_time",
		"real_time_ns (lower) | arg1=8 benchmark=BM_copy threads=2: 20 ±10 ×2 | arg1=64 benchmark=BM_copy threads=2: 50 ±3 ×4"},
	{"Go's benchmarks", "goos: linux\nBenchmarkSum/size=16/wide-8 \t 9 \t 100 ns/op \t 8 B/op\nBenchmarkSum/size=16/wide-8 \t 9 \t 104 ns/op \t 8 B/op\nBenchmarkBad-8 \t --- FAIL: BenchmarkBad-8\nFAIL\n", "",
		"ns/op (lower) | benchmark=Sum size=16 sub1=wide: 102 ±2 ×2"},
	{"our own benchmarks", "BenchmarkHarness/dataset=old/cpu=0.25/mode=a%20b 1 40 tpmC\n", "", "tpmC (higher) | cpu=0.25 mode=a b: 40 ±0 ×1"},
	{"tpcc run, twice", "100 tpmC (TPC-C-like, not an audited result)\n\ntransaction  count\n300 tpmC (TPC-C-like, not an audited result)\n", "", "tpmC (higher) | : 200 ±100 ×2"},
	{"tpcc run's CSV", "transaction,count,tpmC,mean_ms,max_ms,cpu\nnew_order,9,540,1,2,1\npayment,9,,1,2,1\n", "", "tpmC (higher) | cpu=1: 540 ±0 ×1"},
	{"tpcc run's JSON", "{\n\"tpmC\": 540,\n\"seconds\": 1, \"latencies\": [{}], \"mix\": {\"count\": 1}, \"cpu\": 1}\n", "", "tpmC (higher) | cpu=1: 540 ±0 ×1"},
	{"JSON Lines", `{"at": "2026-03-01T10:00:00Z", "load": {"n": 1}, "tps": 5}` + "\n" + `{"tps": 7, "at": "2026-03-02T10:00:00Z", "load": {"n": 1}}`, "", "tps (higher) | load.n=1: 6 ±1 ×2"},
	{"Markdown", "# A | B\n\nmode | **tps**\n:--|--:\n`a\\|b` | 5\n\nMore:\n\n| mode | tps |\n|---|---|\n| c | 7 |\nThe end.\n", "", "tps (higher) | mode=a|b: 5 ±0 ×1 | mode=c: 7 ±0 ×1"},
	{"a summary", "n,latency_mean,latency_p99,latency_min,latency_stddev,samples,rss_mean,rss_std\n1,4,9,3,2,16,7,1\n2,6,9,3,4,16,8,1\n", "",
		"latency_mean (lower) | n=1: 4 ±0.5 ×16 | n=2: 6 ±1 ×16"},
	{"a standard error", "n,tps,stderr\n1,4,0.5\n2,6,10%\n", "", "tps (higher) | n=1: 4 ±0.5 ×0 | n=2: 6 ±0.6 ×0"},
	{"settings named like statistics", "min,max,tps\n1,8,400\n2,8,6\n9,16,7\n", "", "tps (higher) | max=8 min=1: 400 ±0 ×1 | max=8 min=2: 6 ±0 ×1 | max=16 min=9: 7 ±0 ×1"},
	{"times in cells", "n,latency\n1,850 ms\n2,1.5s\n", "", "latency_seconds (lower) | n=1: 0.85 ±0 ×1 | n=2: 1.5 ±0 ×1"},
	{"times in the column's unit", "n,wait_ms\n1,850\n2,1.5 s\n", "wait_ms", "wait_ms (lower) | n=1: 850 ±0 ×1 | n=2: 1500 ±0 ×1"},
	{"rates in cells", "n,speed\n1,600 req/min\n2,20/s\n", "speed", "speed_per_second (higher) | n=1: 10 ±0 ×1 | n=2: 20 ±0 ×1"},
	{"a cap that is named like a statistic", "n,max_tps,tps\n1,50,40\n1,90,70\n2,50,45\n2,90,80\n", "",
		"tps (higher) | max_tps=50 n=1: 40 ±0 ×1 | max_tps=90 n=1: 70 ±0 ×1 | max_tps=50 n=2: 45 ±0 ×1 | max_tps=90 n=2: 80 ±0 ×1"},
	{"repeats with their own least values", "n,min,tps\n1,3,4\n1,5,6\n2,4,7\n2,8,9\n", "", "tps (higher) | n=1: 5 ±1 ×2 | n=2: 8 ±1 ×2"},
	{"another measurement's deviation", "n,tps,latency_mean,stddev,runs\n1,4,9,2,4\n", "tps", "tps (higher) | latency_mean=9 n=1: 4 ±0 ×4"},
	{"a program's stderr", "n,seconds,stderr\n1,4,done\n", "", "seconds (lower) | n=1: 4 ±0 ×1"},
	{"times without a zone", "at,n,tps\n2026-03-01 10:00:00,1,5\n2026-03-01 10:00:09,1,7\n", "", "tps (higher) | n=1: 6 ±1 ×2"},
	{"JSON Lines with a list of samples", `{"n": 1, "samples": [4, 6], "tps": 5}`, "", "tps (higher) | n=1: 5 ±0 ×1"},
	{"hyperfine's files joined, with a parameter named like a column", "command,mean,stddev,median,user,system,min,max,parameter_max,cpu\n" +
		"gzip -1,1,0,1,1,0,1,1,1,2\nxz -3,4,0,4,4,0,4,4,3,2\n", "",
		"seconds (lower) | command=gzip -{max} cpu=2 param_max=1: 1 ±0 ×1 | command=xz -{max} cpu=2 param_max=3: 4 ±0 ×1"},
	{"BenchmarkDotNet with units in the header", "Method,N,Mean [ns],Error [ns],Allocated [B]\nA,10,850.0,4.1,8\nB,?,20.5,0.4,8\n", "",
		"seconds (lower) | Method=A N=10: 8.5e-07 ±0 ×1 | Method=B N=none: 2.05e-08 ±0 ×1"},
	{"Google Benchmarks that differ in their timing", `{"context": {}, "benchmarks": [{"name": "BM_a", "real_time": 1, "time_unit": "ns"},
		{"name": "BM_a/manual_time", "real_time": 2, "time_unit": "ns"}]}`, "", "real_time_ns (lower) | benchmark=BM_a: 1 ±0 ×1 | benchmark=BM_a/manual_time: 2 ±0 ×1"},
	{"hyperfine's CSV with a total", "command,mean,stddev,median,user,system,min,max\na,1,0,1,1,0,1,1\nb,2,0,2,2,0,2,2\nTotal,3,,,,,,\n", "",
		"seconds (lower) | command=a: 1 ±0 ×1 | command=b: 2 ±0 ×1"},
	{"Markdown with CR alone", "n|tps\r-|-\r1|5\r", "", "tps (higher) | n=1: 5 ±0 ×1"},
	{"numbered options", "p4,p10,q3,q4,tps\n0,1,1,1,5\n1,1,1,1,6\n", "", "tps (higher) | p10=1 p4=0 q3=1 q4=1: 5 ±0 ×1 | p10=1 p4=1 q3=1 q4=1: 6 ±0 ×1"},
	{"a constant metric", "n,tps\n1,5\n2,5\n3,5\n", "", "tps (higher) | n=1: 5 ±0 ×1 | n=2: 5 ±0 ×1 | n=3: 5 ±0 ×1"},
}

func TestOtherToolsResults(t *testing.T) {
	for _, c := range toolOutputs {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			if got, err := tryRead(text, ReadOptions{Metric: c.metric}); err != nil || summary(got) != c.want {
				t.Errorf("%s:\n got %s, %v\nwant %s", c.name, summary(got), err, c.want)
			}
		}
	}
}

func TestWhatOtherFormatsCannotSay(t *testing.T) {
	for text, says := range map[string]string{
		`{"n": 1, "tps": 5}` + "\n\n" + `{"n": 2, "tps":`:          "line 3: not valid JSON",
		`{"n": 1, "tps": 5}` + "\n7":                               "line 2 is not a JSON object",
		"a|tps\n-|-\n1|2\n\nb|tps\n-|-\n1|2\n":                     "lines 1 and 5",
		"n,latency\n1,850 ms\n2,3\n":                               "has no unit",
		"n,latency\n1,850 ms\n2,3/s\n":                             "not a number",
		"n,runtime\n1,45s\n2,1.5m\n":                               "not a number",
		"n,latency,ci95\n1,850 ms,12\n":                            "has no unit",
		"cpu,io,tps\n1,1,5\n,2,6\n,3,7\n2,1,8\n,2,9\n,3,4\n":       `"cpu"`,
		"n,tps\n1,5 kops/s\n":                                      "not a number",
		`{"context": {}, "benchmarks": []}`:                        "has no result",
		"PK\x03\x04 and no more":                                   "not an .xlsx workbook",
		strings.Repeat("|", MaxColumns) + "\n-|-\n":                "limit of 2000 columns",
		string(zipped(t, strings.Repeat(" ", int(MaxFileSize)+1))): "at most 64MiB unpacked",
	} {
		if _, err := tryRead(text, ReadOptions{}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.40q: %v", text, err)
		}
	}
	got := read(t, "engine,tps\nrocks db,1\ninnodb,2\nRocksDB,3\n", ReadOptions{})
	if len(got.Dataset.Samples) != 3 || !strings.Contains(fmt.Sprint(got.Warnings), `"rocks db" and "RocksDB"`) {
		t.Error(got)
	}
}

func TestAToolsColumnsKeepTheirMeaningUnderOtherNames(t *testing.T) {
	file, err := parse(strings.NewReader(jmhHeader+`"m.get","avgt",1,15,12.5,4.14,"ns/op",10`), 0)
	if err == nil {
		err = cmp.Or(file.Rename("Score", "latency"), file.Rename("samples", "n"))
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := file.Read(ReadOptions{Params: []string{"Param: size"}}); err != nil || summary(got) != "latency (lower) | Param: size=10: 12.5 ±1 ×15" {
		t.Error(summary(got), err)
	}
	if got := read(t, "BenchmarkA 9 1.234 ns/op\n", ReadOptions{Decimal: quantity.DecimalComma}); got.Mean != 1.234 {
		t.Error(got)
	}
}

func zipped(t *testing.T, sheet string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	file, err := archive.Create("xl/worksheets/sheet1.xml")
	if err == nil {
		_, err = file.Write([]byte(sheet))
	}
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestAWorkbookGivesStoredNumbers(t *testing.T) {
	book := excelize.NewFile()
	rounded, _ := book.NewStyle(&excelize.Style{NumFmt: 3})
	_, _ = book.NewSheet("Data")
	_, _ = book.NewSheet("Notes")
	for _, err := range []error{
		book.SetCellStr("Data", "A1", "March"), book.SetSheetRow("Data", "B3", &[]string{"cpu", "tpmC"}), book.SetSheetRow("Data", "B4", &[]float64{0.25, 1234.567}),
		book.SetCellStyle("Data", "B4", "C4", rounded), book.SetSheetRow("Notes", "A1", &[]string{"by", "the lab"}), book.SetCellStr("Sheet1", "A1", "A cover"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	saved, _ := book.WriteToBuffer()
	if got := read(t, saved.String(), ReadOptions{}); show(got.Dataset) != "cpu=0.25: 1234.567" || !strings.Contains(fmt.Sprint(got.Warnings), `"Notes"`) {
		t.Error(got)
	}
}
