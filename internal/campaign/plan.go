package campaign

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"time"

	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/trial"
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
	// Runs and Seconds are with the fewest repeats, and MaxRuns and MaxSeconds with the most.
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
}

// Plan checks an experiment against this machine, and measures nothing.
func (m *Manager) Plan(ctx context.Context, submission record.Submission) (Plan, error) {
	_, plan, err := m.plan(ctx, &submission)
	return plan, err
}

// plan completes the submission with the stored templates that it names.
func (m *Manager) plan(ctx context.Context, submission *record.Submission) (*experiment.Experiment, Plan, error) {
	e, err := experiment.ParseFor(submission.Source, submission.Pool, experiment.CurrentDefaults())
	if err == nil {
		err = m.guide(e, submission)
	}
	if err == nil {
		err = checkPools(e)
	}
	if err != nil {
		return nil, Plan{}, refusal{ErrRefused, err}
	}
	legacy, err := m.resolveLegacy(e, *submission, true)
	if err != nil {
		return nil, Plan{}, refusal{ErrRefused, err}
	}
	needs, hosts, err := m.needs(ctx, e, *submission)
	if err != nil {
		return nil, Plan{}, refusal{ErrRefused, err}
	}
	plan := estimate(e, needs, hosts)
	for _, data := range legacy {
		plan.Legacy = append(plan.Legacy, data.Name)
	}
	return e, plan, nil
}

// guide copies stored templates into the submission, so that a later change to them leaves the campaign alone.
func (m *Manager) guide(e *experiment.Experiment, submission *record.Submission) error {
	texts := map[string]string{}
	maps.Copy(texts, submission.Templates)
	for _, name := range e.Sampling.Templates {
		if _, sent := texts[name]; !sent {
			text, err := m.Templates(name)
			if errors.Is(err, ErrNotFound) {
				return fmt.Errorf("templates %q is neither a file nor stored; `harnessctl templates list` shows the stored ones", name)
			} else if err != nil {
				return err
			}
			texts[name] = text
		}
		submission.Templates = texts
	}
	return e.Guide(texts)
}

func (m *Manager) needs(ctx context.Context, e *experiment.Experiment, submission record.Submission) (_ trial.Needs, hosts int, _ error) {
	if e.Pool() != "" {
		return m.poolNeeds(ctx, e)
	}
	bench, err := trial.NewBench(ctx, m.machine, e, submission.Inputs)
	if err != nil {
		return trial.Needs{}, 0, err
	}
	return bench.Needs, 1, nil
}

// estimate counts an experiment's runs, and their time on so many hosts.
func estimate(e *experiment.Experiment, needs trial.Needs, hosts int) Plan {
	goal, samples := e.Sampling.Goal, planned(e, e.Sampling.Goal)
	within := func(repeats int) (int, float64) {
		runs := samples * repeats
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
		Samples: samples, TrialSeconds: needs.Trial.Round(100 * time.Millisecond).Seconds(), Disk: needs.Disk, Warnings: targetWarnings(e),
	}
	if m := e.Measure; e.TPCC != nil && m.AutoDuration {
		plan.MaxTrialSeconds = math.Round((needs.Trial - trial.DrivingTime(m) + m.Warmup + m.Duration).Seconds())
	}
	if e.Pool() != "" {
		plan.Pool, plan.Workers = e.Pool(), hosts
	}
	if g := e.Guidance; g != nil {
		plan.Pruned, plan.Borrowed, plan.SavedRuns = g.Clues.Pruned, g.Clues.Spared, (g.Clues.Pruned+g.Clues.Spared)*e.Measure.Repeats.Min
		plan.SavedSeconds = math.Round(float64(plan.SavedRuns) * needs.Trial.Seconds() / float64(hosts))
	}
	plan.Runs, plan.Seconds = within(e.Measure.Repeats.Min)
	plan.MaxRuns, plan.MaxSeconds = within(e.Measure.Repeats.Max)
	return plan
}
