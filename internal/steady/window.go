package steady

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"harness/internal/quantity"
)

// Reading is a workload and its server at one moment. Its counts only grow.
type Reading struct {
	At      time.Time
	Commits int64
	// Written is what has passed the write limit, and Logged what has gone into the redo log.
	Written, Logged quantity.Bytes
	Debt            Debt
	Queue           Queue
}

// WritesBetween is the span between two readings, under a limit.
func WritesBetween(before, after Reading, limit quantity.Bandwidth) Writes {
	w := Writes{Before: before.Debt, After: after.Debt, Span: after.At.Sub(before.At), Limit: limit}
	if w.Span > 0 {
		w.Used = quantity.Bandwidth(w.perSecond(after.Written - before.Written))
	}
	return w
}

// Step is what to do with a window after a reading.
type Step int

// The steps.
const (
	Continue Step = iota
	// Reopen forgets the window so far, and starts it at this reading.
	Reopen
	Close
)

const (
	// interval is the time between readings. Each costs the server a query, which counts against its CPU limit.
	interval = 2 * time.Second
	// ShortestWindow holds one interval for each batch.
	ShortestWindow = batches * interval

	// Parts is how many a fixed window of an open loop is cut into.
	Parts = batches

	// The redo log is full from fullLog of its size, and can fill again once it is under emptyLog.
	fullLog, emptyLog = 0.8, 0.5
	// cycleMargin allows for the next cycle being longer than any so far.
	cycleMargin = 1.4
)

// A bar is how well a mean must be known.
type bar struct {
	stdErr quantity.Fraction
	// commits keeps a few batches that agree by luck from passing for a precise mean.
	commits int64
}

var (
	// precise ends a window early. Whole runs differ by about as much, so another run teaches more than a longer one.
	precise = bar{stdErr: 0.06, commits: 200}
	// usable is for a window that can grow no more. Its mean is unbiased, and repeats narrow it.
	usable = bar{stdErr: 0.10, commits: 50}
)

// Window decides where a measuring window starts and ends, so that its mean holds for a long run.
type Window struct {
	limit    quantity.Bandwidth
	longest  time.Duration
	deadline time.Time
	// readings start with the window.
	readings []Reading
	// fills is the readings at which the redo log became full. A cycle lies between each two.
	fills []Reading
	// logFull is its present state, and logBinds says that it has been so at a cost to throughput.
	logFull, logBinds bool
	doubt             string
}

// NewWindow opens a window under a write limit, or 0 for none. It closes within the longest time, reopenings included.
func NewWindow(first Reading, limit quantity.Bandwidth, longest time.Duration) *Window {
	w := &Window{limit: limit, longest: longest, deadline: first.At.Add(longest), readings: []Reading{first}}
	w.noteLog(first)
	return w
}

// Wait is the time from the last reading to the next.
func (w *Window) Wait() time.Duration { return min(w.interval(), w.left()) }

func (w *Window) interval() time.Duration { return min(interval, w.longest/(batches+1)) }
func (w *Window) last() Reading           { return w.readings[len(w.readings)-1] }
func (w *Window) middle() Reading         { return w.readings[(len(w.readings)-1)/2] }
func (w *Window) left() time.Duration     { return w.deadline.Sub(w.last().At) }

// Doubt says why the mean of a closed window cannot be trusted, or "" if it can.
func (w *Window) Doubt() string { return w.doubt }

// Cyclic says that a closed window holds whole cycles, so that a longer one would be biased.
func (w *Window) Cyclic() bool { return len(w.fills) > 1 }

// Observe takes the next reading.
func (w *Window) Observe(r Reading) Step {
	w.readings = append(w.readings, r)
	filled := w.noteLog(r)
	if filled {
		w.fills = append(w.fills, r)
	}
	switch {
	case w.left() < w.interval()/2:
		w.doubt = w.doubtAsFlat(usable)
		return Close
	case filled && len(w.fills) == 1:
		return w.reopen()
	case filled && w.coversCycles() && w.queueDoubt(usable) == "", w.outlastsWhatItDropped() && w.doubtAsFlat(precise) == "":
		return Close
	case !w.logBinds && w.left() > w.longest/2 && len(w.readings) > batches && (split(w.readings).startsOtherwise() || w.latencyStartsOtherwise()):
		return w.reopen()
	}
	return Continue
}

func (w *Window) reopen() Step {
	w.readings = []Reading{w.last()}
	return Reopen
}

// outlastsWhatItDropped keeps a short window from missing a change as slow as the one that reopened it.
func (w *Window) outlastsWhatItDropped() bool {
	return 2*w.last().At.Sub(w.readings[0].At) >= w.longest-w.left()
}

// laterWrites is the later half of the window, which shows where debt is going now.
func (w *Window) laterWrites() Writes {
	return WritesBetween(w.middle(), w.last(), w.limit)
}

// noteLog says whether the redo log has just become full, at a cost that makes its cycles worth waiting for.
func (w *Window) noteLog(r Reading) bool {
	if r.Debt.MaxAge == 0 {
		return false
	}
	was, used := w.logFull, float64(r.Debt.Age)/float64(r.Debt.MaxAge)
	w.logFull = used >= fullLog || was && used >= emptyLog
	w.logBinds = w.logBinds || w.logFull && w.flushIsCostly()
	return w.logBinds && w.logFull && !was
}

// flushIsCostly says whether a full log holds throughput back, now or each time that it goes round.
func (w *Window) flushIsCostly() bool {
	later := w.laterWrites()
	switch {
	case later.After.Timed:
		// A clock ends a cycle however little was written.
		return later.deferring() != ""
	case w.limit == 0:
		// The disk's own speed is unknown.
		return true
	}
	// The age of a full log stands still, so what went into it gives its pace.
	later.Before.Age = later.After.Age - (w.last().Logged - w.middle().Logged)
	return later.deferring() != "" || float64(later.Used) > saturated*float64(w.limit)
}

// coversCycles says whether the window, which ends at a fill, holds enough whole cycles.
func (w *Window) coversCycles() bool {
	cycles := stretchesBetween(w.fills)
	longest := slices.MaxFunc(cycles, func(a, b stretch) int { return cmp.Compare(a.span, b.span) }).span
	if roomForAnother := float64(w.left()) > cycleMargin*float64(longest); roomForAnother {
		return len(cycles) >= 3 && cycles.imprecision(precise) == ""
	}
	if len(cycles) == 1 {
		// A clock's cycles are alike, so one stands for all.
		return w.last().Debt.Timed && cycles[0].commits >= usable.commits
	}
	return cycles.imprecision(usable) == ""
}

// doubtAsFlat says why the window's mean misses a bar, if throughput is taken to have no cycles worth counting.
func (w *Window) doubtAsFlat(b bar) string {
	first, last := w.readings[0], w.last()
	switch {
	case !w.logBinds:
		if debt := w.laterWrites().Unsustainable(); debt != "" {
			return debt
		}
	case last.Logged-first.Logged < last.Debt.MaxAge:
		// A collapse is as flat as a steady state, and ends before the log has gone round.
		return "the redo log was full, and did not go round once in the window"
	}
	if len(w.readings) <= batches {
		return fmt.Sprintf("a window of %v is too short to show a steady rate", last.At.Sub(first.At).Round(time.Second))
	}
	parts := split(w.readings)
	return cmp.Or(parts.imprecision(b), parts.trend(2*b.stdErr), w.queueDoubt(b))
}

// hasLatency says that the window is of an open loop, and has kept up so far.
func (w *Window) hasLatency() bool {
	q := w.last().Queue
	return q.Rate > 0 && !q.Saturated(w.last().At.Sub(w.readings[0].At))
}

// queueDoubt says why an open loop has neither shown itself to be saturated nor given a steady latency.
func (w *Window) queueDoubt(b bar) string {
	if !w.hasLatency() || len(w.readings) <= batches {
		return ""
	}
	return latencyDoubt(batchBounds(w.readings), b)
}

// latencyStartsOtherwise is for a cache that went on warming in the first quarter, which an open loop's throughput does not show.
func (w *Window) latencyStartsOtherwise() bool {
	const tolerance = 0.3
	means := typicalLatencies(batchBounds(w.readings))
	head, rest := means[:batches/4], means[batches/4:]
	mean, deviation := stat.MeanStdDev(rest, nil)
	return w.hasLatency() && slices.Min(head) > mean+max(tolerance*mean, 4*deviation)
}
