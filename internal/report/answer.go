package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/record"
	"harness/internal/remedy"
	"harness/internal/report/chart"
)

// answer is the head of the report.
type answer struct {
	Summary string
	State   badge
	// Alarms must be seen before any number.
	Alarms   []string
	Tiles    []tile
	Warnings []string
	Log      string
}

type tile struct {
	Label, Value, Note string
	Badge              badge
}

// A badge's Tone is a class of style.css.
type badge struct{ Text, Tone string }

func (s *surface) answer(e errorStudy) answer {
	a := answer{Summary: s.summary(), Tiles: s.tiles(e)}
	warnings := slices.Concat(s.Warnings, remedy.Texts(s.fitted.Warnings))
	if s.Campaign != nil {
		status := s.Campaign.Status
		warnings = append(warnings, status.Warnings...)
		a.State = badge{string(status.State), "warn"}
		switch status.State {
		case record.Completed:
			a.State.Tone = "good"
		case record.Failed:
			a.State.Tone, a.Log = "bad", status.Log
			a.Alarms = append(a.Alarms, "The campaign failed: "+status.Message)
		default:
			warnings = append(warnings, strings.TrimSuffix(fmt.Sprintf("the campaign is %s, so this is not its final result: %s", status.State, status.Message), ": "))
		}
	}
	if emulated := s.emulated(); emulated > 0 {
		a.Alarms = append(a.Alarms, fmt.Sprintf("Emulated: %s of %s had no hardware virtualisation. Their speed is the emulator's, so do not size or buy hardware on these figures.",
			whole(emulated), count(len(s.allRuns()), "run")))
	}
	for _, warning := range warnings {
		if !slices.Contains(a.Warnings, warning) {
			a.Warnings = append(a.Warnings, warning)
		}
	}
	return a
}

func (s *surface) tiles(e errorStudy) (tiles []tile) {
	if s.hasTenants() {
		return s.timeTiles()
	}
	best := s.best()
	if !s.hasParams() {
		if best != nil {
			tiles = append(tiles, s.meanTile(best))
		}
		return append(tiles, s.timeTiles()...)
	}
	tiles = slices.Concat(s.errorTiles(e), []tile{s.samplesTile()}, s.timeTiles())
	if best != nil {
		tiles = append(tiles, s.bestTile(best))
	}
	return tiles
}

// meanTile is for the one cell of a dataset with no parameters.
func (s *surface) meanTile(only *cell) tile {
	return tile{Label: s.Target.Metric, Value: only.spell(only.value), Note: s.about(only)}
}

func (s *surface) emulated() int {
	runs := 0
	for _, run := range s.allRuns() {
		if run.Emulated {
			runs++
		}
	}
	return runs
}

func (s *surface) summary() string {
	subject := fmt.Sprintf("%s across %s of %s", s.Target.Metric, count(len(s.cells), "configuration"), list(s.axes.Names()))
	if !s.hasParams() {
		subject = s.Target.Metric + " in one configuration with no parameters"
	}
	if s.Selection != "" {
		subject += ", where " + s.Selection
	}
	if len(s.Pooled) > 0 {
		subject += ", each a mean over the measured levels of " + list(s.Pooled)
	}
	switch measured := s.cellCount[modeling.Measured]; {
	case measured == 0:
		return subject + ". There is no sample yet."
	case !s.hasParams():
		return subject + "."
	case measured == len(s.cells):
		return subject + ", all measured."
	}
	parts := []string{whole(s.cellCount[modeling.Measured]) + " measured"}
	for _, b := range []modeling.Basis{modeling.Borrowed, modeling.Failed, modeling.Saturated, modeling.Predicted} {
		if s.cellCount[b] > 0 {
			parts = append(parts, whole(s.cellCount[b])+" "+string(b))
		}
	}
	return subject + ": " + list(parts) + "."
}

// errorTiles leads with the samples' own noise where that is wider than the model's error, which is a mean and not an interval.
func (s *surface) errorTiles(e errorStudy) []tile {
	var widths []float64
	for _, sample := range s.study.Samples() {
		if width := sample.CI95() / math.Abs(sample.Mean); finite(width) && (sample.StdErr > 0 || sample.Runs > 1) {
			widths = append(widths, width)
		}
	}
	slices.Sort(widths)
	modeled, share := s.errorTile(e)
	if len(widths) == 0 || !(widths[len(widths)/2] > share) {
		return []tile{modeled}
	}
	noise := tile{
		Label: "Noise of the samples", Value: "±" + chart.Percent(widths[len(widths)/2]),
		Note: fmt.Sprintf("the median 95%% interval; they run from ±%s to ±%s", chart.Percent(widths[0]), chart.Percent(widths[len(widths)-1])),
	}
	// With nothing predicted, the estimate is only a smaller figure for the same noise. A campaign that reports one keeps it.
	if s.cellCount[modeling.Predicted] == 0 && s.Recipe.TargetError == 0 && (s.Campaign == nil || s.Campaign.Status.Model == nil) {
		return []tile{noise}
	}
	return []tile{noise, modeled}
}

// errorTile also returns the error that it shows, or NaN.
func (s *surface) errorTile(e errorStudy) (t tile, share float64) {
	t, share = tile{Label: "Estimated error", Value: "unknown", Note: "the samples cannot speak for the whole space"}, math.NaN()
	if e.Estimate != nil {
		share = float64(e.Estimate.High)
	}
	switch {
	case e.Estimate != nil && s.cellCount[modeling.Predicted] == 0:
		t.Value, t.Note = chart.Percent(share), "the noise of the measurements, as nothing is predicted"
		if !slices.ContainsFunc(s.study.Samples(), func(sample dataset.Sample) bool { return sample.StdErr > 0 }) {
			t.Note = "the model's guess at the noise, as no sample has a spread of its own"
		}
	case e.Estimate != nil:
		t.Value, t.Note = chart.Percent(share), "likely "+chart.Percent(float64(e.Estimate.Likely))+"; a mean over all configurations, and no guarantee"
	case !s.estimates() && len(e.heldOut) > 0:
		last := e.heldOut[len(e.heldOut)-1]
		share = last.Y / 100
		t = tile{Label: "Held-out error", Value: chart.Percent(share), Note: fmt.Sprintf("from %s, on other measured ones", count(int(last.X), "sample"))}
	case !s.estimates() && e.obstacle != nil:
		t.Note = "this model has no estimate, and could not be tried on fewer samples"
	case len(s.study.Samples()) > 0 && !slices.ContainsFunc(s.study.Samples(), func(sample dataset.Sample) bool { return sample.Mean != 0 }):
		t.Note = "every sample is zero"
	}
	if target := s.Recipe.TargetError; target > 0 && s.estimates() {
		goal := "target " + target.String()
		t.Badge = badge{goal + " not met", "bad"}
		if e.TargetMet {
			t.Badge = badge{goal + " met", "good"}
		} else if s.Campaign != nil && !s.Campaign.Status.State.Ended() {
			t.Badge = badge{goal + ": not yet", "warn"}
		}
	}
	return t, share
}

// bestTile names one configuration only if it can be told from every other.
func (s *surface) bestTile(best *cell) tile {
	t := tile{Label: strings.ToUpper(s.extreme()[:1]) + s.extreme()[1:] + " " + s.Target.Metric, Value: best.spell(best.value)}
	rivals := s.where(func(c *cell) bool {
		return c != best && c.modeled() && math.Abs(best.value-c.value) <= math.Hypot(best.reach(c.value), c.reach(best.value))
	})
	if len(rivals) > 0 {
		t.Value, t.Badge = "about "+t.Value, badge{"no clear winner", "warn"}
		t.Note = fmt.Sprintf("%s are too close to tell apart, such as the one %s at %s", count(1+len(rivals), "configuration"), best.basis, s.name(best))
		return t
	}
	t.Note = fmt.Sprintf("%s at %s", best.basis, s.name(best))
	switch {
	case best.basis == modeling.Predicted:
		t.Note += "; 90% interval " + interval(best.known.Low, best.known.High)
	case best.sample.StdErr > 0:
		t.Note += "; ±" + chart.Number(best.sample.CI95()) + " at 95%"
	case best.sample.Runs < 2:
		t.Note += "; with no spread, its lead may be noise"
	}
	return t
}

// reach is how far the cell's interval goes toward another value. A sample's is the 95% one that the report prints.
func (c *cell) reach(toward float64) float64 {
	if toward < c.value {
		return max(c.value-c.known.Low, c.sample.CI95())
	}
	return max(c.known.High-c.value, c.sample.CI95())
}

func (s *surface) samplesTile() tile {
	t := tile{Label: "Samples", Value: whole(s.cellCount[modeling.Measured]) + " of " + whole(len(s.cells))}
	t.Note = "every configuration"
	if s.cellCount[modeling.Measured] < len(s.cells) {
		t.Note = chart.Percent(float64(s.cellCount[modeling.Measured])/float64(len(s.cells))) + " of the full grid"
	}
	if s.cellCount[modeling.Borrowed] > 0 {
		t.Note += "; " + whole(s.cellCount[modeling.Borrowed]) + " more borrowed"
	}
	return t
}

func (s *surface) timeTiles() []tile {
	runs, tried := s.allRuns(), len(s.where(func(c *cell) bool { return len(c.runs) > 0 }))
	if len(runs) == 0 {
		return nil
	}
	var spent time.Duration
	rejected := 0
	for _, run := range runs {
		spent += run.Elapsed
		if !accepted(run) {
			rejected++
		}
	}
	used := tile{Label: "Machine time", Value: span(spent), Note: count(len(runs), "run") + ", none rejected"}
	if rejected > 0 {
		used.Note = count(len(runs), "run") + ", " + whole(rejected) + " rejected"
	}
	grid := time.Duration(min(float64(spent)/float64(tried)*float64(len(s.cells)), 1<<62))
	switch {
	case len(s.Pooled) > 0 || !s.hasParams() || s.hasTenants():
		return []tile{used}
	case tried == len(s.cells):
		return []tile{used, {Label: "Time saved", Value: "none", Note: "every configuration was tried"}}
	case s.Campaign.Status.State != record.Completed:
		return []tile{used, {Label: "The full grid", Value: span(grid), Note: "estimated at this pace and these repeats"}}
	}
	return []tile{used, {Label: "Time saved", Value: span(grid - spent), Note: "the full grid would take about " + span(grid) + " at this pace"}}
}
