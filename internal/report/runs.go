package report

import (
	"fmt"
	"math"
	"strings"

	"harness/internal/modeling"
	"harness/internal/report/chart"
	"harness/internal/results"
)

// runData is what the script lists runs and draws their traces from.
type runData struct {
	Metric string      `json:"metric"`
	Frame  chart.Frame `json:"frame"`
	// Texts has each text of the runs once, the empty one first.
	Texts   []string     `json:"texts"`
	Plots   []tracePlot  `json:"plots"`
	Configs []configRuns `json:"configs"`
	// Opening is the number of the run that the page opens with.
	Opening int `json:"opening"`

	indexes map[string]int
}

type configRuns struct {
	// Cell is an index into mapData's lists.
	Cell int        `json:"cell"`
	Name string     `json:"name"`
	Runs []runEntry `json:"runs"`
	// Scales has an entry for each plot, nil where the runs lack its traces.
	Scales []*traceScale `json:"scales"`
}

// A runEntry is written many thousands of times, so its names are short.
type runEntry struct {
	Number int    `json:"n"`
	Value  string `json:"v"`
	// Started is in seconds since 1970.
	Started int64 `json:"t"`
	// Words is the verdict, the bottleneck, the host, the remarks and the output, as indexes into Texts.
	Words [5]int `json:"w"`
	// Window is in seconds. A point of a trace stands for Step of them.
	Window float64 `json:"d"`
	Step   int     `json:"s"`
	// Peaks and Levels are the run's sketches, in the order of traces().
	Peaks  []float64 `json:"p"`
	Levels [][]byte  `json:"l"`
}

func (d *runData) text(text string) int {
	index, known := d.indexes[text]
	if !known {
		index, d.Texts = len(d.Texts), append(d.Texts, text)
		d.indexes[text] = index
	}
	return index
}

// logBudget bounds the bytes of output that a report quotes.
const logBudget = 500_000

func (s *surface) runs(p *page) *section {
	all := s.allRuns()
	if len(all) == 0 {
		return nil
	}
	data := &runData{Metric: s.Target.Metric, Frame: chart.TraceFrame(), Opening: all[0].Number, indexes: map[string]int{}}
	data.text("")
	tracer, best, logRoom := newTracer(p, data, s.Campaign.Sketches, all), s.best(), logBudget
	for i, c := range s.cells {
		if len(c.runs) == 0 {
			continue
		}
		if c == best {
			data.Opening = c.runs[0].Number
		}
		config := configRuns{Cell: i, Name: s.name(c), Scales: tracer.scales(c)}
		for _, run := range c.runs {
			log := ""
			if run.Fault != nil {
				log = strings.TrimSpace(run.Fault.Log)
			}
			if _, quoted := data.indexes[log]; !quoted {
				logRoom -= len(log)
				if logRoom < 0 {
					log = fmt.Sprintf("Left out for its size: `harnessctl export %s --runs --format json` has it.", s.Campaign.Status.Name)
				}
			}
			entry := runEntry{Number: run.Number, Value: s.valueOf(run), Started: run.Started.Unix(), Window: math.Round(1000*run.Use.Span.Seconds()) / 1000}
			for i, text := range []string{verdict(run), lookOf(run.Bottleneck).meaning, run.Host, remarks(run), log} {
				entry.Words[i] = data.text(text)
			}
			tracer.fill(&entry, run)
			config.Runs = append(config.Runs, entry)
		}
		data.Configs = append(data.Configs, config)
	}
	p.Data.Runs = data
	out := &section{ID: "runs", Title: "Runs", Lead: "Every run, with its verdict and its traces. Only accepted runs reach a sample."}
	if f, ok := s.drift(all); ok && len(s.Pooled) == 0 {
		out.Figures = append(out.Figures, f)
	}
	if t := s.rejected(all); len(t.Rows) > 0 {
		out.Tables = append(out.Tables, t)
	}
	return out
}

func (s *surface) valueOf(run *results.JudgedRun) string {
	if value, ok := run.Metrics[s.Campaign.Metric]; ok {
		return s.byKey[run.Config.Key()].spell(value)
	}
	return ""
}

func verdict(run *results.JudgedRun) string {
	if run.Emulated {
		return string(run.Status) + ", emulated"
	}
	return string(run.Status)
}

// remarks is why a run was rejected, and the doubts about it.
func remarks(run *results.JudgedRun) string {
	var texts []string
	if run.Reason != "" {
		texts = append(texts, run.Reason)
	}
	for _, warning := range run.Warnings {
		texts = append(texts, warning.Message)
	}
	return strings.Join(texts, "; ")
}

func (s *surface) rejected(all []*results.JudgedRun) table {
	t := table{Columns: []column{{"run", "number"}, {"configuration", "prose"}, {s.Target.Metric, "number"}, {Name: "verdict"}, {"reason", "prose"}}}
	for _, run := range all {
		if !accepted(run) {
			t.add(row{Run: run.Number, Cells: []string{whole(run.Number), s.name(s.byKey[run.Config.Key()]), s.valueOf(run), verdict(run), run.Reason}})
		}
	}
	t.Title = "Rejected runs (" + whole(len(t.Rows)+t.Omitted) + ")"
	return t
}

// drift sets each run against its sample, in the order made.
func (s *surface) drift(all []*results.JudgedRun) (figure, bool) {
	var kept, rejected []chart.Point
	for _, run := range all {
		c := s.byKey[run.Config.Key()]
		if value, ok := run.Metrics[s.Campaign.Metric]; ok && c.basis == modeling.Measured && len(c.runs) > 1 && c.value != 0 {
			p := chart.Point{X: float64(run.Number), Y: 100 * (value - c.value) / math.Abs(c.value)}
			if accepted(run) {
				kept = append(kept, p)
			} else {
				rejected = append(rejected, p)
			}
		}
	}
	const most = 1200
	mark, caption := chart.Dots, "The spread is the noise between runs. Where repeats are interleaved, a slope or a step means that the host's own speed changed."
	if len(kept) > 150 {
		mark = chart.Specks
	}
	if len(kept) > most || len(rejected) > most {
		caption += fmt.Sprintf(" At most %s runs of each kind are drawn, evenly spread.", whole(most))
	}
	return figure{chart.XY{
		Title: "Each run against its configuration's mean", Height: chart.Short,
		X: chart.Axis{Label: "run", FromZero: true, Whole: true}, Y: chart.Axis{Label: "difference in " + s.Target.Metric, Suffix: "%"},
		Series: []chart.Series{
			{Mark: chart.Dashes, Colour: chart.Soft, Points: []chart.Point{{}, {X: float64(all[len(all)-1].Number)}}},
			{Name: "accepted", Mark: mark, Colour: chart.Blue, Points: thin(kept, most)},
			{Name: "rejected", Mark: chart.Crosses, Colour: chart.Vermillion, Points: thin(rejected, most)},
		},
	}.Draw(), caption}, len(kept) > 0
}
