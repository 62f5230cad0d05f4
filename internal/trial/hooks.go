package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/moby/sys/mountinfo"

	"harness/internal/argv"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/process"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/workload"
)

// The workspaces of a campaign and of its current trial.
const (
	baseWorkspace  = "campaign"
	trialWorkspace = "trial"
)

// tidyTimeout is how long the hooks that tidy up may hold back a cancellation.
const tidyTimeout = 10 * time.Second

// input is the input at a path such as ./run.sh, or the zero Input.
func (b *Bench) input(path string) record.Input {
	for _, input := range b.inputs {
		if strings.Contains(path, "/") && input.Path == filepath.Clean(path) {
			return input
		}
	}
	return record.Input{}
}

// runHook takes an Opens that may be nil.
func (b *Bench) runHook(ctx context.Context, moment string, hook experiment.Hook, bindings argv.Bindings, dir string, opens *process.Opens) error {
	p := testbed.Program{Args: bindings.Args(hook.Run), Dir: dir, Env: bindings.Env(), Root: hook.Root, Opens: opens}
	if p.Root {
		// A workload could have rewritten its own copy.
		program := p.Args[0]
		if inside, found := strings.CutPrefix(program, dir+"/"); found {
			program = "./" + inside
		}
		p.Input = b.input(program).SHA256
	}
	_, ended := b.identities.Running(hook.Root)
	defer ended()
	ctx, cancel := context.WithTimeoutCause(ctx, hook.Timeout, fmt.Errorf("it ran past its timeout of %v", hook.Timeout))
	defer cancel()
	if output, err := b.machine.Run(ctx, p); err != nil {
		return &record.Fault{Kind: record.HookFailed, Reason: fmt.Sprintf("the %s hook %s failed: %v", moment, p.Args[0], err), Log: output}
	}
	return nil
}

// runBeforeHooks also identifies the files that the hooks read, such as the source of a program that they build.
func (b *Bench) runBeforeHooks(ctx context.Context, moment string, hooks []experiment.Hook, bindings argv.Bindings, dir string) error {
	if len(hooks) == 0 {
		return nil
	}
	opens := process.WatchOpens()
	var err error
	for i := 0; i < len(hooks) && err == nil; i++ {
		watched := opens
		// A watched program has mounts of its own, and what a root hook mounts must reach the host.
		if hooks[i].Root || b.experiment.Mode != workload.ToItsEnd {
			watched = nil
		}
		err = b.runHook(ctx, moment, hooks[i], bindings, dir, watched)
	}
	opened, _ := opens.Close() // Where nothing can be watched, only the programs that are named are identified.
	if err != nil {
		return err
	}
	return b.digestOpened(b.hookFiles, opened)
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
	if err := b.runBeforeHooks(ctx, "before_campaign", b.experiment.Hooks.BeforeCampaign, argv.Bind(nil, nil, b.experiment.Seed, dir), dir); err != nil {
		return err
	}
	if mounts, err := mountinfo.GetMounts(mountinfo.PrefixFilter(dir)); err != nil || len(mounts) > 0 {
		return cmp.Or(err, errors.New("a before_campaign hook left a mount, of which each trial would get only a copy; mount it in before_trial"))
	}
	b.baseMade = time.Now()
	// Writing it out now keeps that out of a trial.
	return testbed.Evict(dir)
}

func (b *Bench) afterCampaign(ctx context.Context) error {
	if b.base == "" {
		return nil
	}
	ctx, cancel := tidying(ctx)
	defer cancel()
	for _, hook := range b.experiment.Hooks.AfterCampaign {
		if err := b.runHook(ctx, "after_campaign", hook, argv.Bind(nil, nil, b.experiment.Seed, b.base), b.base, nil); err != nil {
			return err
		}
	}
	return nil
}

// betweenHooks gives work a fresh directory. The hooks after it run whatever became of it.
func (b *Bench) betweenHooks(ctx context.Context, config dataset.Config, seed uint64, work func(dir string) error) error {
	dir, err := b.machine.Restore(ctx, b.base, trialWorkspace)
	if err != nil {
		return err
	}
	hooks, bindings := b.experiment.Hooks, argv.Bind(b.experiment.Space, config, seed, dir)
	err = b.runBeforeHooks(ctx, "before_trial", hooks.BeforeTrial, bindings, dir)
	if err == nil && len(hooks.BeforeTrial) > 0 {
		err = testbed.Evict(dir)
	}
	var known testbed.Links
	if slices.ContainsFunc(hooks.AfterTrial, func(hook experiment.Hook) bool { return hook.Root }) {
		var linksErr error
		known, linksErr = b.machine.Links(dir)
		err = cmp.Or(err, linksErr)
	}
	if err == nil {
		err = work(dir)
	}
	return cmp.Or(err, b.afterTrial(ctx, bindings, dir, known))
}

// afterTrial takes the links that the directory had before the workload ran. A root hook finds no other that leads out of it.
func (b *Bench) afterTrial(ctx context.Context, bindings argv.Bindings, dir string, known testbed.Links) error {
	ctx, cancel := tidying(ctx)
	defer cancel()
	unprivileged := true
	for _, hook := range b.experiment.Hooks.AfterTrial {
		if hook.Root && unprivileged {
			if err := b.machine.RemoveNewLinks(dir, known); err != nil {
				return &record.Fault{Kind: record.HookFailed, Reason: fmt.Sprintf("a root after_trial hook was not run, as the links in its directory could not be checked: %v", err)}
			}
		}
		if err := b.runHook(ctx, "after_trial", hook, bindings, dir, nil); err != nil {
			return err
		}
		unprivileged = !hook.Root
	}
	return nil
}
