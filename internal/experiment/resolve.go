package experiment

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/workload"
)

// Resolved is the file of one campaign with its defaults written out, so that it means the same under any others.
type Resolved struct {
	*Experiment
	tree section.Tree
}

// Resolve reads a submission under some defaults. It applies no clue.
func (k Kinds) Resolve(submission record.Submission, defaults record.Defaults) (Resolved, error) {
	e, root, err := k.For(submission).parse(submission.Source, defaults)
	if err != nil {
		return Resolved{}, err
	}
	assumeDefaults(e, root)
	r, several := Resolved{e, root.Resolved()}, len(e.Workers.Pools) > 1
	if err := e.Narrow(submission.Pool); err != nil || !several {
		return r, err
	}
	r.tree = r.tree.With(section.Scalar(e.Name), "name").With(section.Scalar(e.Pool()), "workers", "pool")
	return r, nil
}

// assumeDefaults leaves those of the workload to its kind.
func assumeDefaults(e *Experiment, root section.Node) {
	root.Assume("seed", strconv.FormatUint(e.Seed, 10))
	root.Assume("metric", e.Metric)
	measure, sampling, m := root.Get("measure"), root.Get("sampling"), e.Measure
	if e.Mode == workload.Timed {
		measure.Assume("start", string(cmp.Or(m.Start, record.FreshStart)))
		assumeSpan(measure, "warmup", m.Warmup, m.AutoWarmup)
		assumeSpan(measure, "duration", m.Duration, m.AutoDuration)
	}
	if repeats := measure.Get("repeats"); m.Repeats.Adaptive() {
		repeats.Assume("min", strconv.Itoa(m.Repeats.Min))
		repeats.Assume("max", strconv.Itoa(m.Repeats.Max))
		repeats.Assume("precision", percentage(m.Repeats.Precision))
	}
	measure.Assume("max_failures", strconv.Itoa(m.MaxFailures))
	sampling.Assume("strategy", string(e.Sampling.Strategy))
	if e.Sampling.Sampler != "" {
		sampling.Assume("sampler", string(e.Sampling.Sampler))
	}
	if e.Sampling.Strategy == record.Compare {
		sampling.Assume("by", e.Sampling.By)
		sampling.Assume("threshold", percentage(e.Sampling.Threshold))
	}
}

func assumeSpan(measure section.Node, key string, span time.Duration, auto bool) {
	if auto {
		measure.Assume(key, "auto")
		key = "max_" + key
	}
	measure.Assume(key, section.SpellDuration(span))
}

// percentage keeps every digit that was typed.
func percentage(f quantity.Fraction) string {
	return strconv.FormatFloat(f.Percent(), 'g', 12, 64) + "%"
}

// File is the text, with no secret, for a campaign whose goal may have changed since.
func (r Resolved) File(goal record.Goal) string {
	t, own := r.tree.Concealed(), r.Sampling.Goal
	if goal.TargetError != own.TargetError {
		t = t.With(section.Scalar(percentage(goal.TargetError)), "sampling", "target_error")
	}
	if goal.Samples != own.Samples {
		t = t.With(section.Scalar(strconv.Itoa(goal.Samples)), "sampling", "budget", "samples")
	}
	if goal.Time != own.Time {
		t = t.With(section.Scalar(section.SpellDuration(goal.Time)), "sampling", "budget", "time")
	}
	return t.File()
}

// Settings is the workload's, on one line. A program's variables may hold secrets, and its metrics have names of their own.
func (r Resolved) Settings() string {
	if r.Tenancy != nil {
		return "tenants: " + r.tree.Get("tenants").Line()
	}
	line := r.tree.Get("workload").With(section.Tree{}, "env").With(section.Tree{}, "metrics").Line()
	return strings.TrimSuffix(strings.TrimPrefix(line, "{"), "}")
}
