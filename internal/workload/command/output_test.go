package command

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"harness/internal/section"

	"pgregory.net/rapid"
)

func outputMetric(t *testing.T, keys string) OutputMetric {
	t.Helper()
	n, err := section.Parse([]byte("{direction: higher, " + keys + "}"))
	if err != nil {
		t.Fatal(err)
	}
	metric := readOutputMetric("m", n)
	if n.Err() != nil {
		t.Fatal(n.Err())
	}
	return metric
}

func TestMetricIsTheNumberThatWasPrinted(t *testing.T) {
	const fio = "read: IOPS=19.8k, BW=77.3MiB/s (81.1MB/s)"
	for _, c := range []struct {
		keys, output string
		want         float64
	}{
		{`regex: '(\S+) fps'`, "3 fps\r12.5 fps\n", 12.5},
		{`regex: 'IOPS=([^,]+)'`, fio, 19800},
		{`regex: 'IOPS=([^,]+)'`, "IOPS=8.2k, BW", 8200},
		{`regex: 'IOPS=([^,]+)'`, "IOPS=640, BW", 640},
		{`regex: 'IOPS=([\d.]+)k'`, fio, 19.8},
		{`regex: 'IOPS=([\d.]+)', unit: k`, fio, 19.8},
		{`regex: 'IOPS=([\d.]+)', unit: ops/s`, fio, 19800},
		{`regex: 'BW=([\d.]+)', unit: KiB/s`, fio, 77.3 * 1024},
		{`regex: '\((\S+)\)', unit: Mbit/s`, fio, 648.8},
		{`regex: '([\d.]+) \w+/sec', unit: Mbps`, "1.2 Gbits/sec", 1200},
		{`regex: '^(\S+)', unit: MiB`, "1.5G\t.", 1536},
		{`regex: 'Latency +(\S+)', unit: ms`, "Latency 133.00us 20.10us", 0.133},
		{`regex: 'Latency +(\S+)', unit: ms`, "Latency 1.20s 0.30s", 1200},
		{`regex: 'took ([\d.]+)', unit: ms`, "took 2 seconds", 2000},
		{`regex: '([\d.]+) ns/op', unit: us`, "Sort-2 100 1500 ns/op", 1.5},
		{`regex: 'real\s+(\S+)', unit: s`, "real\t1m30.5s", 90.5},
		{`regex: '([\d.]+)s$'`, "real\t0m30.5s", 30.5},
		{`regex: '([\d.]+)elapsed'`, "0:02.50elapsed", 2.5},
		{`regex: 'did (\S+) ops'`, "did 1,234,567.5 ops", 1234567.5},
		{`regex: 'did (\S+) ops'`, "did 1.5e+06 ops", 1.5e6},
		{`regex: 'hit (\S+)'`, "hit 45%", 45},
		{`regex: 'count: (\d+)'`, "count: 12. Done, 5 left", 12},
		{`regex: '(\d+)$'`, "waiting...5", 5},
		{`regex: '(\d+)$'`, "core0:15", 15},
		{`regex: 'run-(\d+)'`, "run-7", 7},
		{`regex: '^tps = ([\d.]+)$'`, "starting\r\ntps = 812.5\r\ndone", 812.5},
		{`regex: '^SET,(\d+)'`, "SET,100,200,300", 100},
		{`regex: '^(?:[^,]*,){2}(\d+)'`, "SET,100,200,300", 200},
		{`regex: '^(\d+),'`, "100,200,300", 100},
		{`regex: 'sizes (\d+),\d+'`, "sizes 100,200", 100},
		{`json: '$.jobs[1].iops'`, "a note\n" + `{"jobs": [{"iops": 1}, {"iops": 2e3}]}`, 2000},
		{`json: read.iops`, "[info] using 4 threads\n" + `{"read": {"iops": 640}}`, 640},
		{`json: read.iops`, "\x1b[1m{ \"odd [\n" + `[result: {"read": {"iops": 640}}]`, 640},
		{`json: iops`, `{"iops": 12}{"iops": 500}` + "\n{\n\"iops\": 640, \"last\": {\"iops\": 1}\n}\n" + `{"done": true}`, 640},
		{`json: iops`, `{"note": "a \" and a }", "sd": NaN, "iops": 640,}`, 640},
		{`json: '0'`, "[1] starting\n[640, 2]\n[2] done\n[12:00:01]", 640},
		{`json: percentile.99.000000`, `{"percentile": {"99": {}, "99.000000": 875}}`, 875},
		{`json: '0.a.b["99.9"].c'`, `[{"a.b": {"99.9": {"c": 875}}}]`, 875},
		{`json: 'jobs.#(name=="b").iops'`, `{"jobs": [{"name": "a", "iops": 1}, {"name": "b", "iops": 2}]}`, 2},
		{`json: p99, unit: ms`, `{"p99": "1.5s"}`, 1500},
	} {
		if got, err := outputMetric(t, c.keys).Find("", c.output); got.Value != c.want || err != nil {
			t.Errorf("%s in %q is %v, not %v: %v", c.keys, c.output, got.Value, c.want, err)
		}
	}
}

func TestDoubtfulMetricIsAnError(t *testing.T) {
	const cut = "only part of the number"
	for _, c := range []struct{ keys, output, says string }{
		{`regex: 'IOPS=([\d.]+)'`, "IOPS=19.8k, BW", cut},
		{`regex: 'IOPS=([\d.]+)k?'`, "IOPS=19.8k, BW", cut},
		{`regex: 'IOPS=([^,]+)'`, "IOPS=12,345, BW", cut},
		{`regex: 'IOPS=(\d+),'`, "IOPS=12,345, BW", cut},
		{`regex: '(\d+) ops'`, "did 12,345 ops", cut},
		{`regex: 'did.*?(\d+) ops'`, "did 12,345 ops", cut},
		{`regex: 'did.*(\d+) ops'`, "did 12345 ops", cut},
		{`regex: '([\d.]+) ops'`, "did 1.5e+06 ops", cut},
		{`regex: '([\d.]+) ops'`, "did -1.5 ops", cut},
		{`regex: '(\d+) ops'`, "did .5 ops", cut},
		{`regex: '(\d+) fps'`, "1,5 fps", cut},
		{`regex: '([\d.]+)s$'`, "real\t1m30.5s", cut},
		{`regex: 'real\s+([\d.]+)'`, "real\t1m30.5s", cut},
		{`regex: '([\d.]+)elapsed'`, "1:02.50elapsed", cut},
		{`regex: '(\S+) fps'`, "1,5 fps", "not a number"},
		{`regex: '(\S+) fps'`, "NaN fps", "not a number"},
		{`regex: 'a|(b)'`, "a", "not a number"},
		{`regex: '(\S+) fps'`, "1e200 fps", "limit of 1e+100"},
		{`regex: '(\S+) fps'`, "", "matches nothing"},
		{`regex: 'took (\S+)'`, "took 133us", "unit: us"},
		{`regex: 'BW=([\d.]+[kM]?)'`, "BW=77.3MiB/s", "unit: MiB/s"},
		{`regex: 'took (\S+)', unit: ms`, "took 133", "no unit"},
		{`regex: 'took (\S+)', unit: ms`, "took 133MiB", "cannot be converted"},
		{`regex: 'took (\S+)', unit: ms`, "took 133ticks", "known unit"},
		{`json: iops`, `{"iops": null}`, "not a number"},
		{`json: iops`, `{"iops": -1e200}`, "limit of 1e+100"},
		{`json: iops`, `{"iops": 12}` + "\n" + `{"iops": 64`, "does not end"},
		{`json: iops`, `{"job": {"iops": 12}}`, "matches nothing"},
	} {
		if got, err := outputMetric(t, c.keys).Find(c.output); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s in %q is %v, without %q: %v", c.keys, c.output, got.Value, c.says, err)
		}
	}
}

func TestReadingNamesTheUnitThatItLeftBehind(t *testing.T) {
	metric := outputMetric(t, `regex: 'took ([\d.]+)'`)
	for output, want := range map[string]string{"took 9ms": "ms", "took 9 MB/s": "MB/s", "took 9 seconds": "second", "took 9 in all": "", "took 9": ""} {
		if got, err := metric.Find(output); got != (Reading{9, true, want}) || err != nil {
			t.Errorf("%q gives %+v, %v", output, got, err)
		}
	}
}

func TestNoGroupYieldsPartOfANumber(t *testing.T) {
	var metrics []OutputMetric
	for _, group := range []string{`\d+`, `[\d.]+`, `[\d,]+`, `[\d.,]+`, `-?[\d.]+`, `\S+`, `\d`, `[\d.e+]+`} {
		for _, pattern := range []string{`did (%s)`, `(%s) ops`, `did.*(%s)`, `did.*?(%s)`} {
			metrics = append(metrics, outputMetric(t, "regex: '"+fmt.Sprintf(pattern, group)+"'"))
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		digits := rapid.StringMatching(`-?[1-9]\d{0,2}((,\d{3}){0,2}|\d{0,3})(\.\d{1,3})?(e[-+]?0[1-9])?`).Draw(t, "digits")
		want, _ := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
		for _, metric := range metrics {
			if got, err := metric.Find("did " + digits + " ops"); err == nil && got.Value != want {
				t.Fatalf("%s read %s as %v", metric.Pattern, digits, got.Value)
			}
		}
	})
}
