package campaign

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/library"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/testbed"
	"harness/internal/trial"
)

// LocalHost shares the daemon's own machine between trials and the requests that would disturb one.
type LocalHost struct {
	machine   *testbed.Machine
	transfers *library.Transfers
	// reserved is held by the campaign that measures here, and turn by each of its trials.
	reserved sync.Mutex
	turn     chan struct{}
}

// NewLocalHost marks each trial that overlaps one of the transfers, and counts its own uploads among them.
func NewLocalHost(machine *testbed.Machine, transfers *library.Transfers) *LocalHost {
	return &LocalHost{machine: machine, transfers: transfers, turn: make(chan struct{}, 1)}
}

func (h *LocalHost) takeTurn(ctx context.Context) (release func(), err error) {
	select {
	case h.turn <- struct{}{}:
		return func() { <-h.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// BetweenTrials runs work while no trial runs on this host. The next trial waits for it.
func (h *LocalHost) BetweenTrials(ctx context.Context, work func() error) error {
	release, err := h.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// Exclusively runs work while no campaign measures on this host, or refuses.
func (h *LocalHost) Exclusively(work func(*testbed.Machine)) error {
	if !h.reserved.TryLock() {
		return refusal.Conflict(errors.New("a campaign is measuring, and this would disturb it; pause it first"))
	}
	defer h.reserved.Unlock()
	return h.BetweenTrials(context.Background(), func() error { work(h.machine); return nil })
}

// StoreInput keeps an input file's contents for a campaign that is about to be submitted. A size that is unknown is negative.
func (h *LocalHost) StoreInput(sha256 string, size quantity.Bytes, contents io.Reader) error {
	if free, err := h.machine.Free(); err == nil && size > 0 && size+trial.Headroom > free {
		return refusal.BadInput(fmt.Errorf(
			"an input of %v would fill the disk under %s, which has %v free; free some space", size, h.machine.Dir(), free))
	}
	defer h.transfers.Begin()()
	err := h.machine.StoreInput(sha256, contents)
	if errors.Is(err, testbed.ErrChecksum) {
		return refusal.BadInput(err)
	}
	return err
}

// A bench makes the trials of one workload, or of several tenants.
type bench interface {
	Prepare(context.Context, func(trial.Activity)) (record.Environment, error)
	Measure(ctx context.Context, config dataset.Config, seed uint64, report func(trial.Activity)) (trial.Result, error)
	Close(context.Context) error
}

// openBench checks an experiment against the machine, and changes nothing.
func (h *LocalHost) openBench(ctx context.Context, e *experiment.Experiment, submission record.Submission) (bench, trial.Needs, error) {
	if e.Tenancy != nil {
		tenants, err := trial.NewTenants(ctx, h.machine, e.Tenancy, submission.Tenants)
		if err != nil {
			return nil, trial.Needs{}, err
		}
		return tenants, tenants.Needs, nil
	}
	one, err := trial.NewBench(ctx, h.machine, e, submission.Inputs)
	if err != nil {
		return nil, trial.Needs{}, err
	}
	return one, one.Needs, nil
}
