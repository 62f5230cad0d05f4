package record

import (
	"cmp"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

// Submission is what a client sends to start a campaign.
type Submission struct {
	// Source is the experiment file's text.
	Source string `json:"source"`
	// Legacy holds the legacy datasets that are files, named as in Source.
	Legacy []dataset.Dataset `json:"legacy,omitempty"`
	Inputs []Input           `json:"inputs,omitempty"`
	// Templates holds the texts of templates and clues, named as in Source. The daemon adds the stored ones.
	Templates map[string]string `json:"templates,omitempty"`
	// Pool chooses among the pools of an experiment that names several.
	Pool string `json:"pool,omitempty"`
	// Tenants is by the names of the campaigns that Source's tenants run. The daemon fills it in.
	Tenants map[string]TenantSource `json:"tenants,omitempty"`
}

// AllInputs includes those of the tenants.
func (s Submission) AllInputs() []Input {
	all := slices.Clone(s.Inputs)
	for _, tenant := range s.Tenants {
		all = append(all, tenant.Inputs...)
	}
	return all
}

// Limits on a campaign's inputs, in all.
const (
	MaxInputs    = 10_000
	MaxInputSize = 64 * quantity.GiB
)

// Input is a file for a command's directory. Its contents are sent apart, under their SHA-256.
type Input struct {
	Path       string         `json:"path"`
	SHA256     string         `json:"sha256"`
	Size       quantity.Bytes `json:"size_bytes"`
	Executable bool           `json:"executable,omitempty"`
}

// Setup is fixed when a campaign first starts.
type Setup struct {
	Environment Environment `json:"environment"`
	// Legacy is a copy, so that the campaign's model can be derived again.
	Legacy []dataset.Dataset `json:"legacy,omitempty"`
}

// State is where a campaign is in its life.
type State string

// The states. A campaign in any of the last four can be resumed.
const (
	Queued    State = "queued"
	Running   State = "running"
	Paused    State = "paused"
	Completed State = "completed"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Ended says whether following the campaign is over.
func (s State) Ended() bool { return s == Completed || s == Failed || s == Cancelled }

// StopReason is why a campaign, or a model that chooses samples, measures no more.
type StopReason string

// The reasons. Only TargetMet claims anything about the error.
const (
	AllMeasured    StopReason = "all_measured"
	TargetMet      StopReason = "target_error"
	Plateau        StopReason = "plateau"
	SampleBudget   StopReason = "budget_samples"
	TimeBudget     StopReason = "budget_time"
	Drifting       StopReason = "drift"
	VerdictReached StopReason = "verdict"
)

// Campaign is the part of a campaign that changes. Its size does not grow with the runs.
type Campaign struct {
	Name     string    `json:"name"`
	State    State     `json:"state"`
	Strategy Strategy  `json:"strategy"`
	Metric   string    `json:"metric"`
	Seed     uint64    `json:"seed"`
	Created  time.Time `json:"created"`
	// Pool is empty for a campaign on the daemon's own machine.
	Pool string `json:"pool,omitempty"`
	// Spellings is for showing the campaign's levels without reading its experiment.
	Spellings dataset.Spellings `json:"spellings,omitempty"`
	// QueuedAt orders the queue.
	QueuedAt   time.Time  `json:"queued_at"`
	Goal       Goal       `json:"goal"`
	StopReason StopReason `json:"stop_reason,omitempty" doc:"One of all_measured, target_error, plateau, budget_samples, budget_time, drift and verdict. More may be added."`
	IgnoredFaults
	// Message says why the campaign is in its state.
	Message string `json:"message,omitempty"`
	// Log is the output behind a failure.
	Log string `json:"log,omitempty"`
	Progress
	// ErrorHistory is empty until a model has estimated its error.
	ErrorHistory ErrorHistory `json:"error_history,omitempty"`
	// Findings is for the compare strategy, and has one for each level after the first that has a pair.
	Findings []Finding `json:"comparisons,omitempty"`
	// Workload is its settings, in a line.
	Workload string `json:"workload,omitempty"`
	// Caveats is what its testbed could not restore or verify between runs.
	Caveats []string `json:"caveats,omitempty"`
	// Tenancy is set for a campaign of tenants.
	Tenancy *Tenancy `json:"tenancy,omitempty"`
	// Widened says that it gained configurations after its first run.
	Widened bool `json:"widened,omitempty"`
}

// OldestFirst is the order in which campaigns are listed.
func OldestFirst(a, b Campaign) int {
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
}

// IgnoredFaults picks the faults that are not their configurations' own, and so use up none of their repeats.
type IgnoredFaults struct {
	// IgnoredThrough is the run count when the campaign was last resumed after failing, or after dismissing a worker.
	IgnoredThrough int `json:"excused_through,omitempty"`
	// Dismissed is the workers that kept failing, and get no trial until the campaign is resumed.
	Dismissed []string `json:"dismissed,omitempty"`
}

// Progress is derived from the runs, and kept so that a status need not read them.
type Progress struct {
	Configurations int `json:"configurations"`
	Samples        int `json:"samples"`
	// Borrowed counts the configurations that have an equivalent's value, on a clue's word. They are not among the samples.
	Borrowed int `json:"borrowed_values,omitempty"`
	// Imprecise counts samples that reached their most repeats short of the precision.
	Imprecise int `json:"imprecise_samples"`
	// Abandoned counts configurations that were given up with no accepted run.
	Abandoned int `json:"abandoned_configurations"`
	// SaturatedConfigurations counts those that cannot keep up with their arrival rate, and Saturated the runs that did not.
	SaturatedConfigurations int `json:"saturated_configurations,omitempty"`
	Saturated               int `json:"saturated,omitempty"`
	Runs                    int `json:"runs"`
	Accepted                int `json:"accepted"`
	Outliers                int `json:"outliers"`
	Unsteady                int `json:"unsteady"`
	Invalid                 int `json:"invalid"`
	Failed                  int `json:"failed"`
	// RunsLeft is the likely count.
	RunsLeft int `json:"runs_left"`
	// Spent is machine time in trials, which the budget counts.
	Spent time.Duration `json:"spent_ns"`
	// TrialTime is the mean so far, or an estimate before the first run.
	TrialTime time.Duration       `json:"trial_time_ns"`
	Warned    map[WarningKind]int `json:"warned_runs,omitempty"`
	Model     *Model              `json:"model,omitempty"`
	// Emulated counts the runs of guests without KVM.
	Emulated int `json:"emulated_runs,omitempty"`
	// Drifts has each time that a host's speed was found to have changed.
	Drifts []Drift `json:"drifts,omitempty"`
	// Hosts is given for a campaign on a pool.
	Hosts []HostShare `json:"hosts,omitempty"`
}

// Drift is a change in a host's speed during a campaign. The host's earlier runs are set aside.
type Drift struct {
	// Host is empty for the daemon's own machine.
	Host string `json:"host,omitempty"`
	// Before is the first run that is known to be from after the change.
	Before int `json:"before_run"`
	// Change is that of the metric, in the configurations that have runs on both sides.
	Change quantity.Fraction `json:"change"`
}

// HostShare is one worker's part in a campaign.
type HostShare struct {
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// Bias is set for a host that reads consistently above or below the others, as a share of their values.
	Bias quantity.Fraction `json:"bias,omitempty"`
}

// Model is what the model said of itself after the latest sample.
type Model struct {
	// EstimatedError errs on the high side, and LikelyError on neither. Both are nil while the samples cannot speak for the space.
	EstimatedError *quantity.Fraction `json:"estimated_error,omitempty"`
	LikelyError    *quantity.Fraction `json:"likely_error,omitempty"`
	LegacyWeights  map[string]float64 `json:"legacy_weights,omitempty"`
	Warnings       []string           `json:"warnings,omitempty"`
	// Winners counts, for each template of an ensemble, the regions that it won.
	Winners map[string]int `json:"regions_won,omitempty"`
}
