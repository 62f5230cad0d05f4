package report

import (
	"fmt"
	"strings"
	"time"

	"harness/internal/dataset"
	"harness/internal/report/chart"
	"harness/internal/workload"
)

// unit is that of a built-in parameter or metric whose name does not say it.
func unit(name string) string {
	switch stored := dataset.UnitOf(name); {
	case stored.Physical(), stored == dataset.Milliseconds:
		return string(stored)
	case stored == dataset.PerSecond:
		return "operations/s"
	case dataset.Resource(name) == dataset.Fold(workload.TpmC):
		return "New-Orders/min"
	}
	return ""
}

func withUnit(name string) string {
	if u := unit(name); u != "" {
		return name + " (" + u + ")"
	}
	return name
}

// speller writes levels, with each size as it was typed.
type speller struct{ spellings dataset.Spellings }

// setting writes a level as "io 48 MiB/s".
func (s speller) setting(name string, level dataset.Value) string {
	return name + " " + s.amount(name, level)
}

func (s speller) amount(name string, level dataset.Value) string {
	u := unit(name)
	switch {
	case u == "" || level.Kind() != dataset.Numeric || s.spellings.Has(name):
		return s.spellings.Level(name, level)
	case u == "cores" && level.Float() == 1:
		u = "core"
	}
	return level.String() + " " + u
}

func (s speller) describe(params []string, config dataset.Config) string {
	var settings []string
	for _, name := range params {
		settings = append(settings, s.setting(name, config[name]))
	}
	return strings.Join(settings, ", ")
}

// list joins words as a sentence does.
func list(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

func whole(n int) string { return chart.Number(float64(n)) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return whole(n) + " " + noun
}

// span writes a duration in its two largest units.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	two := func(large, small time.Duration, format string) string {
		rounded := d.Round(small)
		return fmt.Sprintf(format, rounded/large, rounded%large/small)
	}
	switch {
	case d < 100*time.Second:
		return chart.Number(d.Seconds()) + " s"
	case d < time.Hour:
		return two(time.Minute, time.Second, "%d min %d s")
	case d < 2*day:
		return two(time.Hour, time.Minute, "%d h %d min")
	}
	return two(day, time.Hour, "%d d %d h")
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05") }

func interval(low, high float64) string {
	return chart.Within(low, (high-low)/2) + " to " + chart.Within(high, (high-low)/2)
}
