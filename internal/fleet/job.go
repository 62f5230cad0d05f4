package fleet

import (
	"context"
	"fmt"
	"sync"
	"time"

	"harness/internal/builtin"
	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/trial"
)

// A job is a worker's part in one order.
type job struct {
	*worker
	order Order
	// decided brings the order once it names a kind of host.
	decided chan Order
	// kind is this host's, once it is prepared.
	kind    string
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// longestWait is between two tries at preparing.
const longestWait = 5 * time.Minute

func (w *worker) begin(ctx context.Context, order Order) *job {
	j := &job{worker: w, order: order, decided: make(chan Order, 1)}
	j.revise(order)
	ctx, j.cancel = context.WithCancel(ctx)
	w.log.Info("campaign started", "name", order.Campaign)
	w.announce(func(p *Presence) { p.Order, p.Campaign, p.Message = order.ID, order.Campaign, "" })
	j.running.Go(func() {
		for wait := 2 * heartbeat; ; wait = min(2*wait, longestWait) {
			err := j.serve(ctx)
			if ctx.Err() != nil {
				return
			}
			// A host that could not prepare may be mended.
			w.refuse(err)
			if j.kind != "" || sleep(ctx, wait) != nil {
				return
			}
		}
	})
	return j
}

func (j *job) revise(order Order) {
	if order.Kind != "" && len(j.decided) == 0 {
		j.decided <- order
	}
}

// end returns once the host is clean. There may be no job.
func (j *job) end() {
	if j == nil {
		return
	}
	j.cancel()
	j.running.Wait()
	if err := j.machine.KeepInputs(nil); err != nil {
		j.log.Error("cannot delete the inputs", "error", err)
	}
	j.rest()
	j.log.Info("campaign stopped", "name", j.order.Campaign)
}

func (j *job) reporter(config dataset.Config) func(trial.Activity) {
	started := time.Now()
	return func(activity trial.Activity) {
		j.announce(func(p *Presence) { p.State, p.Activity, p.Config, p.Started = Busy, activity, config, started })
	}
}

func (j *job) idle(edit func(*Presence)) {
	j.announce(func(p *Presence) {
		p.State, p.Activity, p.Config, p.Started = Idle, trial.Activity{}, nil, time.Time{}
		edit(p)
	})
}

// serve returns only with the reason why the worker can do no more for the order.
func (j *job) serve(ctx context.Context) error {
	j.reporter(nil)(trial.Activity{Phase: trial.Preparing})
	e, err := builtin.ParseFor(record.Submission{Source: j.order.Source, Pool: j.order.Pool}, j.order.Defaults)
	if err == nil {
		err = e.Guide(j.order.Templates)
	}
	if err != nil {
		return fmt.Errorf("this worker cannot read the experiment (%w); install the coordinator's release on it", err)
	}
	bench, err := trial.NewBench(ctx, j.machine, e, j.order.Inputs)
	if err != nil {
		return err
	}
	defer func() {
		if err := bench.Close(ctx); err != nil {
			j.log.Error("the host may not be as it was found", "error", err)
		}
	}()
	for _, input := range j.order.Inputs {
		if err := j.fetch(ctx, input); err != nil {
			return fmt.Errorf("cannot fetch the input %s: %w", input.Path, err)
		}
	}
	environment, err := bench.Prepare(ctx, j.reporter(nil))
	if err != nil {
		return err
	}
	j.kind = environment.Kind()
	j.idle(func(p *Presence) { p.Kind, p.Environment, p.Message = j.kind, &environment, "" })
	select {
	case <-ctx.Done():
		return ctx.Err()
	case order := <-j.decided:
		if !order.admits(j.kind) {
			return fmt.Errorf("it has %s, and the campaign's hosts have %s; put it in another pool, or write mixed: true under workers", j.kind, order.Kind)
		}
		if err := order.Programs.Check(environment.Programs); err != nil && !order.Mixed {
			return fmt.Errorf("its program is not the campaign's: %w", err)
		}
	}
	j.idle(func(p *Presence) { p.Environment = nil })
	return j.takeTrials(ctx, bench)
}
