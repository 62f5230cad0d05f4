package steady

import (
	"cmp"
	"fmt"
	"time"

	"harness/internal/quantity"
)

// Debt is the writing that a server has put off.
type Debt struct {
	// Age is the redo log in use. At MaxAge, transactions wait for pages to be flushed.
	Age, MaxAge quantity.Bytes
	Dirty       quantity.Bytes
	// Period, if set, is the longest that a cycle lasts.
	Period time.Duration
	// Timed says that a clock, and not the log's size, will end this cycle. Age then follows the clock.
	Timed bool
	// Upkeep is other writing that is due, such as a vacuum's, spread over the time in which it falls due.
	Upkeep quantity.Bandwidth
}

// Writes is a span under a limit on write bandwidth, which is 0 for none.
type Writes struct {
	Before, After Debt
	Span          time.Duration
	Used, Limit   quantity.Bandwidth
}

const (
	// copies is how often a page is written: once in case the write is torn, and once to its place.
	copies = 2
	// material is the share of the limit below which debt cannot move a result by much.
	material = 0.1
	// stalling is the share of the limit from which deferred writes matter. They cost about half their share of throughput.
	stalling = 0.15
	// saturated is the share of the limit at which it binds.
	saturated = 0.85
)

// Unsustainable says why throughput will change when write debt falls due or is paid off, or "" if it will not.
func (w Writes) Unsustainable() string { return cmp.Or(w.deferring(), w.Repaying()) }

// Bound says whether the limit holds throughput back, or will once the redo log is full.
func (w Writes) Bound() bool {
	return w.Limit > 0 && float64(w.Used) > saturated*float64(w.Limit) || w.deferring() != ""
}

func (w Writes) perSecond(change quantity.Bytes) float64 { return float64(change) / w.Span.Seconds() }

// deferring finds a redo log that is filling. Throughput can be flat for minutes meanwhile, and then collapse.
func (w Writes) deferring() string {
	if w.Limit == 0 || w.After.MaxAge == 0 || w.Span == 0 {
		return ""
	}
	ageRate := w.perSecond(w.After.Age - w.Before.Age)
	if w.After.Period > 0 {
		ageRate = max(ageRate, float64(w.After.MaxAge)/w.After.Period.Seconds())
	}
	if ageRate <= 0 {
		return ""
	}
	// Each time the log goes round, every page that is dirty by then must be flushed. The server does
	// that in a burst, and commits queue behind it at the throttle, however little of the limit they need.
	untilFull := max(0, float64(w.After.MaxAge-w.After.Age)) / ageRate
	dirty := float64(w.After.Dirty) + max(0, w.perSecond(w.After.Dirty-w.Before.Dirty))*min(untilFull, w.Span.Seconds())
	deferred := copies*dirty*ageRate/float64(w.After.MaxAge) + float64(w.After.Upkeep)
	if deferred <= stalling*float64(w.Limit) {
		return ""
	}
	return fmt.Sprintf("the redo log will fill in about %.0f s, and then needs %v of writes on top of %v, under a limit of %v",
		untilFull, quantity.Bandwidth(deferred), w.Used, w.Limit)
}

// Repaying says so if the write limit is going to pages that were dirtied before the span, and is otherwise "".
func (w Writes) Repaying() string {
	limit := float64(w.Limit)
	if limit > 0 && float64(w.Used) > saturated*limit && copies*w.perSecond(w.Before.Dirty-w.After.Dirty) > material*limit {
		return "the write limit is being spent on pages dirtied earlier"
	}
	return ""
}
