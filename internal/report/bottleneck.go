package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/report/chart"
)

// bottleneck is the commonest among a cell's accepted runs, or empty.
func (c *cell) bottleneck() record.Bottleneck {
	votes := map[record.Bottleneck]int{}
	var winner record.Bottleneck
	for _, run := range c.runs {
		if accepted(run) && run.Bottleneck != "" {
			votes[run.Bottleneck]++
			if votes[run.Bottleneck] > votes[winner] {
				winner = run.Bottleneck
			}
		}
	}
	return winner
}

// A look is the same in every report. Its label fits a cell.
type look struct {
	label, meaning string
	colour         chart.Colour
}

func lookOf(b record.Bottleneck) look {
	if domain, own, found := strings.Cut(string(b), "."); found {
		l := lookOf(record.Bottleneck(own))
		return look{domain + "." + l.label, domain + " " + l.meaning, l.colour}
	}
	return cmp.Or(map[record.Bottleneck]look{
		dataset.CPU:         {"cpu", "cpu limit", chart.Blue},
		dataset.CPUSet:      {"cpuset", "cpuset", chart.Sky},
		dataset.IO:          {"io", "io, both ways", chart.Yellow},
		dataset.IORead:      {"read", "read limit", chart.Orange},
		dataset.IOWrite:     {"write", "write limit", chart.Vermillion},
		dataset.IOPS:        {"iops", "iops limit", chart.Pink},
		dataset.DiskQuantum: {"turn", "disk quantum", chart.Pink},
		dataset.Memory:      {"mem", "memory limit", chart.Green},
		dataset.VCPUs:       {"vcpus", "virtual CPUs", chart.Sky},
		record.HostCPU:      {"host", "host's CPU", chart.Ink},
		record.NoBottleneck: {"none", "none", chart.Grey},
	}[b], look{string(b), string(b), chart.Soft})
}

func (s *surface) bottleneckView(p *page, frame chart.Frame) *view {
	counts := s.bottleneckCounts()
	if len(counts) == 0 {
		return nil
	}
	v := view{Title: "Bottleneck", Caption: "The limit that most of a configuration's accepted runs used up. " +
		"None means that they waited on locks, latency or themselves. Pale cells were not measured."}
	kinds := slices.Sorted(maps.Keys(counts))
	var legend []chart.Series
	for _, kind := range kinds {
		l := lookOf(kind)
		v.Fills = append(v.Fills, l.colour)
		legend = append(legend, chart.Series{Name: l.meaning, Mark: chart.Block, Colour: l.colour})
	}
	for _, c := range s.cells {
		b := c.bottleneck()
		v.add(slices.Index(kinds, b), lookOf(b).label)
	}
	v.Key = p.layer(frame.Key(v.Title, legend...))
	return &v
}

// bottlenecks counts the configurations that each limit held back.
func (s *surface) bottlenecks() (figure, bool) {
	counts := s.bottleneckCounts()
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b record.Bottleneck) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	bars := chart.Bars{Title: "What held the runs back", X: chart.Axis{Label: "measured configurations", Whole: true}}
	for i, kind := range kinds {
		lengths := make([]float64, i+1)
		lengths[i] = float64(counts[kind])
		bars.Parts = append(bars.Parts, chart.Part{Colour: lookOf(kind).colour})
		bars.Rows = append(bars.Rows, chart.Row{Name: lookOf(kind).meaning, Note: whole(counts[kind]), Lengths: lengths})
	}
	if len(kinds) == 0 {
		return figure{}, false
	}
	return figure{bars.Draw(), "The configurations of all slices, each counted once."}, true
}

func (s *surface) bottleneckCounts() map[record.Bottleneck]int {
	counts := map[record.Bottleneck]int{}
	for _, c := range s.cells {
		counts[c.bottleneck()]++
	}
	delete(counts, "")
	return counts
}
