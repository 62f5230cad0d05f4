package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"harness/internal/browsertest"
	"harness/internal/dataset"
	"harness/internal/hosttest"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/report/chart"
	"harness/internal/results"
	"harness/internal/sketch"
)

// A reader looks at a report as a person would.
type reader struct {
	*testing.T
	*browsertest.Page
}

func (r reader) texts(selector string) []string {
	r.Helper()
	return browsertest.Eval[[]string](r.Page, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector))
}

func (r reader) sees(selector string, wants ...string) {
	r.Helper()
	got := strings.Join(r.texts(selector), "\n")
	for _, want := range wants {
		if !strings.Contains(got, want) {
			r.Errorf("%s lacks %q: %.600s", selector, want, got)
		}
	}
}

func (r reader) counts(selector string, want int) {
	r.Helper()
	if got := len(r.texts(selector)); got != want {
		r.Errorf("%s is there %d times, not %d", selector, got, want)
	}
}

func (r reader) pick(label, option string) {
	r.Helper()
	browsertest.Eval[bool](r.Page, fmt.Sprintf(`{
		const select = document.querySelector('select[name=%q]');
		select.value = [...select.options].find(o => o.text.startsWith(%q)).value;
		select.dispatchEvent(new Event("change"));
	}`, label, option))
}

func (r reader) click(selector string) {
	r.Helper()
	browsertest.Eval[bool](r.Page, fmt.Sprintf(`document.querySelector(%q).dispatchEvent(new MouseEvent("click", {bubbles: true}))`, selector))
}

// saved presses every Save button, and returns the words of each file, which must be sound XML.
func (r reader) saved() (words []string) {
	r.Helper()
	files := browsertest.Eval[[]string](r.Page, `{
		const blobs = [], create = URL.createObjectURL;
		URL.createObjectURL = (blob) => (blobs.push(blob), create(blob));
		HTMLAnchorElement.prototype.click = () => {};
		document.querySelectorAll(".save").forEach(button => button.click());
		Promise.all(blobs.map(blob => blob.text()));
	}`)
	for _, file := range files {
		var root struct {
			XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
			Width   int      `xml:"width,attr"`
			Inside  string   `xml:",innerxml"`
		}
		if err := xml.Unmarshal([]byte(file), &root); err != nil || root.Width == 0 || strings.Contains(root.Inside, "NaN") {
			r.Errorf("a saved chart is unsound (%v): %.300s", err, file)
		}
		words = append(words, root.Inside)
	}
	r.counts("figure", len(files))
	return words
}

func (r reader) fitsAPhone(name string) {
	r.Helper()
	r.Screenshot(name + "-wide")
	r.Resize(380, 800)
	r.Screenshot(name + "-narrow")
	if width := browsertest.Eval[int](r.Page, "document.documentElement.scrollWidth"); width > 380 {
		r.Errorf("the page is %d wide in a window of 380", width)
	}
	hidden := browsertest.Eval[[]string](r.Page, `[...document.querySelectorAll("#runs td")].filter(e => e.getBoundingClientRect().right > 380).map(e => e.textContent)`)
	if len(hidden) > 0 {
		r.Errorf("on a phone, these cells of the runs are off the screen: %.60q", hidden)
	}
	r.Resize(1280, 900)
}

func TestInChromium(t *testing.T) {
	t.Parallel()
	page := browsertest.Open(t, "about:blank")
	for _, check := range []func(reader){checkMapsAgainstTheTable, checkACampaign, checkBorrowedValues, checkRegionsAndPacking, checkMarkupStaysText} {
		check(reader{t, page})
	}
	if requests := page.Requests(); len(requests) != 5 {
		t.Errorf("five files were opened, and the browser asked for %q", requests)
	}
}

// checkMapsAgainstTheTable reads each cell as a person would, by the ticks that it lines up with.
func checkMapsAgainstTheTable(r reader) {
	truth := published(r, "tables/platform3")
	r.Visit(fileURL(r.T, Input{Data: study.Data{Target: truth, Legacy: []dataset.Dataset{published(r, "tables/platform1")}}, Recipe: straight()}))
	r.counts("#runs, .alarm", 0)
	values := map[string]string{}
	for _, sample := range truth.Samples {
		values[sample.Config.Key()] = chart.Brief(sample.Mean)
	}
	for _, slice := range []struct {
		across, up, held string
		level            float64
		cells            int
	}{{"buffer_pool", "io", "cpu", 0.25, 77}, {"cpu", "buffer_pool", "io", 4, 55}, {"io", "cpu", "buffer_pool", 64, 35}} {
		r.pick("Across", slice.across)
		r.pick("Up", slice.up)
		r.pick("Held at", new(speller).setting(slice.held, dataset.Number(slice.level)))
		cells := browsertest.Eval[[][3]string](r.Page, `{
			const chart = document.querySelector("#maps svg"), [, across, up] = chart.querySelectorAll(":scope > g");
			const middle = (e, from, to) => (e.getBoundingClientRect()[from] + e.getBoundingClientRect()[to]) / 2;
			const tick = (axis, cell, ...ends) => [...axis.querySelectorAll("text")].find(t => !isNaN(t.textContent) && Math.abs(middle(t, ...ends) - middle(cell, ...ends)) < 5).textContent;
			[...chart.querySelectorAll(".cell")].map(c => [tick(across, c, "left", "right"), tick(up, c, "top", "bottom"), c.querySelector("text").textContent]);
		}`)
		for _, cell := range cells {
			x, _ := strconv.ParseFloat(cell[0], 64)
			y, _ := strconv.ParseFloat(cell[1], 64)
			config := dataset.Config{slice.across: dataset.Number(x), slice.up: dataset.Number(y), slice.held: dataset.Number(slice.level)}
			if want := values[config.Key()]; cell[2] != want {
				r.Errorf("the map has %s at %v, and the table %s", cell[2], config, want)
			}
		}
		r.counts("#maps figure:first-child .cell .measured", slice.cells)
		r.sees("#maps figure:first-child", withUnit(slice.across), withUnit(slice.up), "log scale")
	}
	// With buffer_pool free, a place shows the highest of its cells.
	r.pick("Held at", "any buffer_pool")
	highest := 0.0
	for _, sample := range truth.Samples {
		if sample.Config["io"].Float() == 1 && sample.Config["cpu"].Float() == 0.1 {
			highest = max(highest, sample.Mean)
		}
	}
	r.counts("#maps figure:first-child .cell", 35)
	r.sees("#maps figure:first-child .cell title", "io 1 MiB/s: tpmC "+chart.Number(highest)+",")
	r.sees("#sensitivity svg", "What moves tpmC", "buffer_pool (MiB), log scale")
	r.sees("#legacy svg", "The map from platform1", "90% band")
	r.sees("#error svg", "held out")
	if marks := browsertest.Eval[int](r.Page, `document.querySelector("#legacy svg").querySelectorAll("path").length`); marks < len(truth.Samples) {
		r.Errorf("the legacy map has %d marks", marks)
	}
	r.saved()
	r.fitsAPhone("table")
}

func checkACampaign(r reader) {
	in := troubled(r)
	in.Campaign.Sketches[0].CPU = sketch.Pack(slices.Concat(slices.Repeat([]float64{1}, 45), slices.Repeat([]float64{0.25}, 135)))
	r.Visit(fileURL(r.T, in))
	r.sees("header .alarm", "Emulated: 1 of 37 runs")
	r.sees("#maps figure:nth-child(3) .cell text", "read")
	r.sees("#packing", "An example: 4 tenants")

	r.pick("Held at", "cpu 0.05")
	r.click("#maps .cell:has(.failed)")
	r.sees("#chosen", "no run was accepted")
	r.click("#chosen button")
	r.sees("#listing .chosen", "37", "failed", "the server crashed")
	r.sees("#output", "its last words")

	r.sees("#runs details", "Rejected runs (2)", "other processes were busy")
	r.click("#runs details button")
	r.sees("#listing", "outlier", "bench-1")
	r.counts("#plots polyline", traceCount)
	// The trace is at the limit of one core for a quarter of the window, and then at a quarter of it.
	frame := chart.TraceFrame()
	drawn := browsertest.Eval[struct{ Limit, First, Last, Turn, End float64 }](r.Page, `{
		const chart = document.querySelector('#plots [aria-label^="CPU"]'), points = [...[...chart.querySelectorAll("polyline")].at(-1).points];
		({Limit: chart.querySelector("line").y1.baseVal.value, First: points[0].y, Last: points.at(-1).y, Turn: points.find(p => p.y != points[0].y).x, End: points.at(-1).x});
	}`)
	height, turn := (frame.Bottom-drawn.Last)/(frame.Bottom-drawn.Limit), (drawn.Turn-frame.Left)/(drawn.End-frame.Left)
	if math.Abs(drawn.First-drawn.Limit) > 0.2 || math.Abs(height-0.25) > 0.01 || math.Abs(turn-0.25) > 0.01 {
		r.Errorf("the CPU trace is drawn as %+v", drawn)
	}
	for _, file := range r.saved() {
		if !strings.Contains(file, "EMULATED") {
			r.Errorf("a saved chart does not say that its runs were emulated: %.300s", file)
		}
	}
	r.fitsAPhone("campaign")
}

func checkBorrowedValues(r reader) {
	r.Visit(fileURL(r.T, twoCaches()))
	r.sees("header", "4 measured and 2 borrowed")
	r.sees("#maps figure:first-child .cell:has(.borrowed) title", "borrowed from upper 16, lower 1")
	r.counts("#maps figure:first-child .cell:has(.borrowed):not(:has(.measured))", 2)
}

func checkRegionsAndPacking(r reader) {
	in := troubled(r)
	host := sampling.PackingGoal{Tenants: 3, Capacity: []packing.Resource{{Name: "cpu", Amount: 1}}, Direction: dataset.Higher}
	in.Recipe = study.Recipe{Technique: study.Ensemble, Members: []string{"B-LIN", "B-CNST"}, Divisions: 2, Packing: &host}
	// With no estimate to make and no legacy data, the report is quick.
	in.Scattered, in.Legacy = true, nil
	s, err := study.New(in.Data, in.Recipe)
	hosttest.Must(r, err)
	values, err := s.Values()
	hosttest.Must(r, err)
	packed, err := packing.Solve(r.Context(), packing.Problem{Tenants: packing.Alike(3, values.Options), Capacity: host.Capacity, Direction: host.Direction})
	hosttest.Must(r, err)
	r.Visit(fileURL(r.T, in))
	r.counts("#regions tbody tr", 8)
	r.sees("#regions", "buffer_pool=1..", "B-")
	// Each of the two parameters shown is cut in two.
	if labels := r.texts(`#maps [aria-label*="regions"] .cell text`); len(slices.Compact(slices.Sorted(slices.Values(labels)))) != 4 {
		r.Errorf("the map has the regions %q", labels)
	}
	r.counts("#packing tbody tr", 3)
	r.sees("#packing svg", "tenant 3", "equal shares", chart.Number(packed.Total), chart.Number(packed.Equal.Total))
	r.fitsAPhone("ensemble")
}

func checkMarkupStaysText(r reader) {
	markup := func(where string) string {
		return where + `</script></svg></template></title><b class="injected">"'&amp;<!--` + "\x1b"
	}
	param := markup("param")
	data := dataset.Dataset{Name: markup("name"), Params: []string{"cpu", param, "io"}, Metric: markup("metric")}
	space := dataset.Space{
		{Name: "cpu", Levels: []dataset.Value{dataset.Number(1), dataset.Number(2)}}, {Name: "io", Levels: []dataset.Value{dataset.Number(1), dataset.Number(2)}},
		{Name: param, Levels: []dataset.Value{dataset.Category(markup("level")), dataset.Category("<i>x</i>")}},
	}
	for i, config := range space.Configs() {
		data.Samples = append(data.Samples, dataset.Sample{Config: config, Mean: float64(1 + i)})
	}
	legacy := data
	legacy.Name = markup("legacy")
	c := pretend(data, 2)
	c.Runs[0].Verdict, c.Runs[0].Fault = results.Verdict{Status: results.Failed, Reason: markup("reason")}, &record.Fault{Log: markup("output")}
	c.Runs[0].Host, c.Runs[0].Bottleneck = markup("host"), record.Bottleneck(markup("bottleneck"))
	c.Status.State, c.Status.Message, c.Status.Log, c.Status.Warnings = record.Failed, markup("message"), markup("log"), []string{markup("warning")}
	c.Status.Environment = &record.Environment{Host: record.Host{Name: markup("machine")}, Settings: map[string]string{markup("variable"): markup("value")}}
	r.Visit(fileURL(r.T, Input{Data: study.Data{Target: data, Legacy: []dataset.Dataset{legacy}}, Recipe: straight(), Campaign: c}))
	r.pick("Across", "param")
	r.click("#runs details button")

	r.counts(".injected, i", 0)
	r.sees("header", markup("name"), markup("metric"), markup("param"), markup("message"), markup("log"), markup("warning"))
	r.sees("#listing", markup("reason"), markup("host"), markup("bottleneck"))
	r.sees("#output", markup("output"))
	r.sees("#provenance", markup("legacy"), markup("level"), markup("machine"), markup("variable"), markup("value"))
	r.sees("#maps svg text", "<i>x</i>")
	if files := strings.Join(r.saved(), ""); strings.Contains(files, "<b ") || !strings.Contains(files, "&lt;i&gt;x") {
		r.Error("markup did not stay text in the saved charts")
	}
	r.fitsAPhone("markup")
}
