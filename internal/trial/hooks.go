package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/sys/mountinfo"

	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/testbed"
)

// The workspaces of a campaign and of its current trial.
const (
	baseWorkspace  = "campaign"
	trialWorkspace = "trial"
)

// tidyTimeout is how long the hooks that tidy up may hold back a cancellation.
const tidyTimeout = 10 * time.Second

// program fills in a program of the experiment for one trial.
func program(p experiment.Program, bindings experiment.Bindings, dir string) testbed.Program {
	return testbed.Program{Args: bindings.Args(p), Dir: dir, Env: bindings.Env()}
}

// input is the input at a path such as ./run.sh, or the zero Input.
func (b *Bench) input(path string) record.Input {
	for _, input := range b.inputs {
		if strings.Contains(path, "/") && input.Path == filepath.Clean(path) {
			return input
		}
	}
	return record.Input{}
}

func (b *Bench) runHooks(ctx context.Context, moment string, hooks []experiment.Hook, bindings experiment.Bindings, dir string) error {
	for _, hook := range hooks {
		p := program(hook.Run, bindings, dir)
		if p.Root = hook.Root; p.Root {
			// A workload could have rewritten its own copy.
			p.Input = b.input(p.Args[0]).SHA256
		}
		limited, cancel := context.WithTimeoutCause(ctx, hook.Timeout, fmt.Errorf("it ran past its timeout of %v", hook.Timeout))
		output, err := b.machine.Run(limited, p)
		cancel()
		if err != nil {
			return &record.Fault{Kind: record.HookFailed, Reason: fmt.Sprintf("the %s hook %s failed: %v", moment, p.Args[0], err), Log: output}
		}
	}
	return nil
}

// tidying is a context that outlives a cancelled one for a while, since hooks undo what others did.
func tidying(ctx context.Context) (context.Context, context.CancelFunc) {
	outliving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(tidyTimeout, cancel) })
	return outliving, func() { stop(); cancel() }
}

// makeBase builds the directory that every trial starts from: the inputs, and what hooks make of them.
func (b *Bench) makeBase(ctx context.Context) error {
	dir, err := b.machine.Workspace(baseWorkspace)
	if err != nil {
		return err
	}
	if err := b.machine.PlaceInputs(dir, b.inputs); err != nil {
		return err
	}
	b.base = dir
	if err := b.runHooks(ctx, "before_campaign", b.experiment.Hooks.BeforeCampaign, b.experiment.Bind(nil, b.experiment.Seed), dir); err != nil {
		return err
	}
	if mounts, err := mountinfo.GetMounts(mountinfo.PrefixFilter(dir)); err != nil || len(mounts) > 0 {
		return cmp.Or(err, errors.New("a before_campaign hook left a mount, of which each trial would get only a copy; mount it in before_trial"))
	}
	// Writing it out now keeps that out of a trial.
	return testbed.Evict(dir)
}

func (b *Bench) afterCampaign(ctx context.Context) error {
	if b.base == "" {
		return nil
	}
	ctx, cancel := tidying(ctx)
	defer cancel()
	return b.runHooks(ctx, "after_campaign", b.experiment.Hooks.AfterCampaign, b.experiment.Bind(nil, b.experiment.Seed), b.base)
}

// betweenHooks gives work a fresh directory. The hooks after it run whatever became of it.
func (b *Bench) betweenHooks(ctx context.Context, bindings experiment.Bindings, work func(dir string) error) error {
	dir, err := b.machine.Restore(ctx, b.base, trialWorkspace)
	if err != nil {
		return err
	}
	hooks := b.experiment.Hooks
	if err = b.runHooks(ctx, "before_trial", hooks.BeforeTrial, bindings, dir); err == nil && len(hooks.BeforeTrial) > 0 {
		err = testbed.Evict(dir)
	}
	if err == nil {
		err = work(dir)
	}
	ctx, cancel := tidying(ctx)
	defer cancel()
	return cmp.Or(err, b.runHooks(ctx, "after_trial", hooks.AfterTrial, bindings, dir))
}
