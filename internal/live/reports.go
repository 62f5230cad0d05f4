package live

import (
	"bytes"
	"context"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"harness/internal/campaign"
	"harness/internal/library"
	"harness/internal/modeling/compare"
	"harness/internal/record"
	"harness/internal/report"
)

// rest is how many times longer a campaign runs undisturbed than a report took
// to draw, so that viewers cost it at most a twentieth of its time.
const rest = 19

// Reports draws campaigns' reports on request, and never during a trial on this host.
type Reports struct {
	manager *campaign.Manager
	library *library.Library
	local   *campaign.LocalHost
	latest  atomic.Pointer[drawn]
	// drawing guards rested.
	drawing *semaphore.Weighted
	rested  time.Time
}

type drawn struct {
	edition
	html []byte
}

// An edition changes whenever a campaign's report would.
type edition struct {
	name   string
	queued int64
	state  record.State
	goal   record.Goal
	runs   int
}

func editionOf(s campaign.Status) edition {
	return edition{s.Name, s.QueuedAt.UnixNano(), s.State, s.Goal, s.Runs}
}

// NewReports draws nothing until it is asked.
func NewReports(m *campaign.Manager, lib *library.Library, local *campaign.LocalHost) *Reports {
	return &Reports{manager: m, library: lib, local: local, drawing: semaphore.NewWeighted(1)}
}

// Get returns a campaign's report. Unless the last one drawn is still true, it waits for the trial in progress to end.
func (r *Reports) Get(ctx context.Context, name string) ([]byte, error) {
	if html, err := r.kept(name); html != nil || err != nil {
		return html, err
	}
	if err := r.drawing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.drawing.Release(1)
	if html, err := r.kept(name); html != nil || err != nil {
		return html, err
	}
	if err := r.awaitRest(ctx); err != nil {
		return nil, err
	}
	if err := r.local.BetweenTrials(ctx, func() error { return r.draw(ctx, name) }); err != nil {
		return nil, err
	}
	return r.latest.Load().html, nil
}

func (r *Reports) kept(name string) ([]byte, error) {
	status, err := r.manager.Status(name)
	if latest := r.latest.Load(); err == nil && latest != nil && latest.edition == editionOf(status) {
		return latest.html, nil
	}
	return nil, err
}

// awaitRest returns early once there is no campaign to hold up.
func (r *Reports) awaitRest(ctx context.Context) error {
	rested := time.After(time.Until(r.rested))
	for {
		queue, changed := r.manager.Queue()
		if !slices.ContainsFunc(queue, func(s campaign.Status) bool { return s.State == record.Running || s.State == record.Queued }) {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-rested:
			return nil
		case <-changed:
		}
	}
}

func (r *Reports) draw(ctx context.Context, name string) error {
	started := time.Now()
	defer func() {
		// Otherwise the garbage would be collected, beside the driver, in the next trial.
		debug.FreeOSMemory()
		r.rested = time.Now().Add(rest * time.Since(started))
	}()
	status, err := r.manager.Status(name)
	if err != nil {
		return err
	}
	in, err := r.read(status)
	if err != nil {
		return err
	}
	in.Brief = status.State == record.Running
	var html bytes.Buffer
	if err := report.Write(ctx, &html, in); err != nil {
		return err
	}
	r.latest.Store(&drawn{editionOf(status), html.Bytes()})
	return nil
}

// read gathers what a campaign's report is made from.
func (r *Reports) read(status campaign.Status) (report.Input, error) {
	stored, err := r.library.Dataset(status.Name, "")
	if err != nil {
		return report.Input{}, err
	}
	c := &report.Campaign{
		Status: report.Status{Campaign: status.Campaign, Warnings: status.Warnings, Environment: status.Environment},
		Metric: stored.Dataset.Metric,
	}
	_, runs, err := r.library.Runs(status.Name, false)
	if err != nil {
		return report.Input{}, err
	}
	for run, err := range runs {
		if err != nil {
			return report.Input{}, err
		}
		c.Runs = append(c.Runs, run)
	}
	c.Sketches, err = r.library.Sketches(status.Name)
	in := report.Input{Data: stored.Data(), Recipe: stored.Recipe, Direction: stored.Direction, Campaign: c}
	// A campaign that compares nothing, or has no pair yet, gets its report without.
	if result, err := compare.Levels(stored.Side(), stored.Origin.By, stored.Comparing()); err == nil {
		in.Comparison = &result
	}
	return in, err
}
