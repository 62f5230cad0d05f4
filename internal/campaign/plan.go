package campaign

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"harness/internal/builtin"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/library"
	"harness/internal/modeling/compare"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/results"
	"harness/internal/schedule"
	"harness/internal/trial"
	"harness/internal/workload"
)

// Plan is what an experiment would take.
type Plan struct {
	Name           string          `json:"name"`
	Strategy       record.Strategy `json:"strategy"`
	Metric         string          `json:"metric"`
	Server         string          `json:"server,omitempty"`
	Legacy         []string        `json:"legacy,omitempty"`
	Configurations int             `json:"configurations"`
	// Samples is the most that will be measured; a target error may stop it sooner.
	Samples int `json:"samples"`
	// Runs and Seconds are for all those samples with the fewest repeats, and MaxRuns and MaxSeconds with the most.
	Runs    int `json:"runs"`
	MaxRuns int `json:"max_runs"`
	// The times are 0 where a trial's length cannot be known.
	TrialSeconds float64 `json:"trial_seconds"`
	// MaxTrialSeconds is set where a trial's window may grow. The other times are for windows that need not.
	MaxTrialSeconds float64        `json:"max_trial_seconds,omitempty"`
	Seconds         float64        `json:"estimated_seconds"`
	MaxSeconds      float64        `json:"max_estimated_seconds"`
	Disk            quantity.Bytes `json:"disk_bytes"`
	// Pruned and Borrowed count the configurations that clues spare, and SavedRuns and SavedSeconds what a grid would spend on them.
	Pruned       int     `json:"pruned_configurations,omitempty"`
	Borrowed     int     `json:"borrowed_configurations,omitempty"`
	SavedRuns    int     `json:"saved_runs,omitempty"`
	SavedSeconds float64 `json:"saved_seconds,omitempty"`
	// Pool and Workers are set for a campaign on a pool, whose times are for that many workers.
	Pool    string `json:"pool,omitempty"`
	Workers int    `json:"workers,omitempty"`
	// Warnings are about what the file asks for and cannot get.
	Warnings []string `json:"warnings,omitempty"`
	// LikelyRuns and LikelySeconds are a guess, from campaigns on other machines.
	LikelyRuns    int     `json:"likely_runs"`
	LikelySeconds float64 `json:"likely_seconds"`
	// MinRuns and MinSeconds are below Runs and Seconds where a target error may stop the campaign early.
	MinRuns    int     `json:"min_runs"`
	MinSeconds float64 `json:"min_seconds"`
	// OpenEnded says that the model chooses the repeats and no time budget tells how many, so MaxRuns is far from any real campaign.
	OpenEnded bool `json:"open_ended,omitempty"`
	// KeptRuns is those of the stored campaign that the experiment lets grow. The other runs and times are then of what is new.
	KeptRuns int `json:"kept_runs,omitempty"`
}

// Plan checks an experiment against this machine, and measures nothing.
func (m *Manager) Plan(ctx context.Context, submission record.Submission) (Plan, error) {
	e, err := readSubmission(m.library, &submission)
	if err != nil {
		return Plan{}, refusal.BadInput(err)
	}
	stored, _, err := m.observe(e.Name)
	if err != nil || givesWay(stored.Campaign) {
		return m.plan(ctx, e, submission, nil)
	}
	growth, refused := m.library.Grow(e.Name, submission)
	if refused != nil {
		plan, err := m.plan(ctx, e, submission, nil)
		plan.Warnings = append(plan.Warnings, refused.Error())
		return plan, err
	}
	kept, err := m.library.Kept(growth.Experiment)
	if err != nil {
		return Plan{}, err
	}
	return m.plan(ctx, growth.Experiment, submission, kept)
}

// plan takes the results that a growing campaign keeps, or nil.
func (m *Manager) plan(ctx context.Context, e *experiment.Experiment, submission record.Submission, kept *results.Set) (Plan, error) {
	legacy, err := m.library.Legacy(library.LegacyRequest{Experiment: e, Files: submission.Legacy, Expected: m.queuedOrRunning()})
	if err != nil {
		return Plan{}, refusal.BadInput(err)
	}
	var needs trial.Needs
	hosts := 1
	if e.Pool() == "" {
		_, needs, err = m.local.openBench(ctx, e, submission)
	} else {
		needs, hosts, err = poolNeeds(ctx, m.coordinator, e)
	}
	if err != nil {
		return Plan{}, refusal.BadInput(err)
	}
	plan := estimate(e, legacy, needs, hosts, kept)
	for _, data := range legacy {
		plan.Legacy = append(plan.Legacy, data.Name)
	}
	return plan, nil
}

// queuedOrRunning names the campaigns whose datasets are still being filled.
func (m *Manager) queuedOrRunning() (names []string) {
	queue, _ := m.Queue()
	for _, s := range queue {
		if s.State == record.Queued || s.State == record.Running {
			names = append(names, s.Name)
		}
	}
	return names
}

// readSubmission completes the submission with the stored templates and campaigns that it names.
func readSubmission(lib *library.Library, submission *record.Submission) (*experiment.Experiment, error) {
	submission.Tenants = nil
	e, err := builtin.ParseFor(*submission, experiment.CurrentDefaults())
	if err == nil && e.Tenancy != nil {
		if submission.Tenants, err = lib.TenantSources(e.Tenancy.Tenants); err == nil {
			e, err = builtin.ParseFor(*submission, experiment.CurrentDefaults())
		}
	}
	if err != nil {
		return nil, err
	}
	submission.Templates, err = lib.CompleteTemplates(submission.Templates, e.Sampling.Templates)
	if err != nil {
		return nil, err
	}
	if err := e.Guide(submission.Templates); err != nil {
		return nil, err
	}
	return e, checkBufferPools(e)
}

// checkBufferPools refuses a buffer pool that its server could not fill without being killed. A guest's is checked with its domain.
func checkBufferPools(e *experiment.Experiment) error {
	for _, config := range e.Configs {
		bufferPool, memory := parameter.Size(config, dataset.BufferPool), parameter.Size(config, dataset.Memory)
		if e.Mode == workload.Timed && memory > 0 && bufferPool >= memory {
			return fmt.Errorf("buffer_pool %v does not fit in %v of memory; raise that memory level, or add constraints: ['buffer_pool < memory']", bufferPool, memory)
		}
	}
	return nil
}

// specOf is what a scheduler needs of an experiment. The goal is the campaign's, which resuming may have changed.
func specOf(e *experiment.Experiment, goal record.Goal, legacy []dataset.Dataset) schedule.Spec {
	spec := schedule.Spec{
		Name: e.Name, Space: e.Space, Configs: e.Configs, Strategy: e.Sampling.Strategy, Goal: goal, Seed: e.Seed,
		Recipe: library.Recipe(e, goal, e.Metric), Legacy: legacy, KeepsServer: e.KeepsServer(),
		By: e.Sampling.By, Comparing: compare.Options{Direction: e.Direction(e.Metric), Threshold: e.Sampling.Threshold},
	}
	if e.Guidance != nil {
		spec.Clues = e.Guidance.Clues
	}
	return spec
}

// estimate counts an experiment's runs, and their time on so many hosts.
func estimate(e *experiment.Experiment, legacy []dataset.Dataset, needs trial.Needs, hosts int, kept *results.Set) Plan {
	spec := specOf(e, e.Sampling.Goal, legacy)
	goal, samples, repeats := spec.Goal, spec.MaxSamples(), e.Measure.Repeats
	runs := spec.Runs(repeats)
	if kept != nil {
		runs = spec.RunsAfter(kept)
		needs.Trial = cmp.Or(spec.Progress(kept).TrialTime, needs.Trial)
		if goal.Time > 0 {
			goal.Time = max(1, goal.Time-kept.Spent())
		}
	}
	within := func(runs int) (int, float64) {
		if needs.Trial == 0 {
			return runs, 0
		}
		if goal.Time > 0 {
			runs = min(runs, max(1, int(goal.Time/needs.Trial)))
		}
		return runs, math.Round(needs.Setup.Seconds() + math.Ceil(float64(runs)/float64(hosts))*needs.Trial.Seconds())
	}
	plan := Plan{
		Name: e.Name, Strategy: e.Sampling.Strategy, Metric: e.Metric, Server: needs.Server, Configurations: len(e.Configs),
		Samples: samples, TrialSeconds: needs.Trial.Round(100 * time.Millisecond).Seconds(), Disk: needs.Disk, Warnings: append(spec.Warnings(), needs.Caveats...),
	}
	if m := e.Measure; e.Mode == workload.Timed && m.AutoDuration {
		plan.MaxTrialSeconds = math.Round((needs.Trial - trial.DrivingTime(m) + m.Warmup + m.Duration).Seconds())
	}
	if e.Pool() != "" {
		plan.Pool, plan.Workers = e.Pool(), hosts
	}
	if clues := spec.Clues; clues != nil {
		plan.Pruned, plan.Borrowed = clues.Pruned, clues.Spared
		plan.SavedRuns = (clues.Pruned + clues.Spared) * repeats.Min
		plan.SavedSeconds = math.Round(float64(plan.SavedRuns) * needs.Trial.Seconds() / float64(hosts))
	}
	plan.Runs, plan.Seconds = within(runs.Plain)
	plan.MaxRuns, plan.MaxSeconds = within(runs.Most)
	plan.LikelyRuns, plan.LikelySeconds = within(runs.Likely)
	plan.MinRuns, plan.MinSeconds = within(runs.Fewest)
	if kept != nil {
		plan.KeptRuns = kept.Runs()
	}
	plan.OpenEnded = repeats.ByModel && (goal.Time == 0 || needs.Trial == 0)
	return plan
}
