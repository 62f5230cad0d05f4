package analyze

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/verify"
	"harness/internal/record"
)

// ErrUnverified is wrapped by the error for a decision that was measured, and did not hold.
var ErrUnverified = errors.New("no allocation was shown to hold")

// shortfall is the share by which a total may miss its prediction before that is corrected.
const shortfall = 0.1

// verifyFlags are --verify and its budget.
type verifyFlags struct {
	daemon            Daemon
	asked             bool
	repeats, attempts int
}

func addVerifyFlags(cmd *cobra.Command, daemon Daemon, usage string) *verifyFlags {
	f := &verifyFlags{daemon: daemon}
	cmd.Flags().BoolVar(&f.asked, "verify", false, usage)
	cmd.Flags().IntVar(&f.repeats, "repeats", 4, "with --verify, make `N` runs of each allocation")
	cmd.Flags().IntVar(&f.attempts, "attempts", 3, "with --verify, measure up to `N` answers, each corrected by those before")
	return f
}

func (f *verifyFlags) check(cmd *cobra.Command, sets []candidateSet) error {
	data := slices.IndexFunc(sets, func(set candidateSet) bool { return len(set.stored.Space) == 0 })
	switch {
	case f.asked && data >= 0:
		return fmt.Errorf("--verify runs the experiment that a campaign stores, and %s is only data; measure the workload on the daemon's machine "+
			"with `harnessctl run`, for which that data can be the legacy, and give the campaign's name", sets[data].name)
	case !f.asked && (cmd.Flags().Changed("repeats") || cmd.Flags().Changed("attempts")):
		return errors.New("--repeats and --attempts are the budget of --verify; add that")
	case f.repeats < 2 || f.attempts < 1:
		return errors.New("give --repeats 2 or more, as an interval takes two runs, and --attempts 1 or more")
	}
	return nil
}

// A decision is a packing that can be made again from other options. A recommendation is one of a single tenant.
type decision struct {
	sets    []candidateSet
	tenants []decided
	decide  func([]candidateSet) (packing.Packing, error)
	// seeksTotal says that a total which falls short, of its prediction or of Equal, is a reason to decide again.
	seeksTotal bool
}

// decided is a tenant, in the order of the shares.
type decided struct {
	set   int
	floor *modeling.ServiceLevel
}

// An attempt is a packing with what was measured of it.
type attempt struct {
	packing.Packing
	number   int
	campaign string
	// measured and equal are nil for what was not measured, and the same if the packing is the equal division.
	measured, equal *verify.Allocation
}

// weightedTotal is for an attempt that holds.
func (a attempt) weightedTotal() modeling.Prediction { return *a.measured.WeightedTotal(a.weights()) }

func (a attempt) weights() []float64 {
	weights := make([]float64, len(a.Shares))
	for i, share := range a.Shares {
		weights[i] = share.Weight
	}
	return weights
}

// losesToEqual is for an attempt that holds, and says that equal shares hold too, and surely do better.
func (a attempt) losesToEqual() bool {
	if a.equal == nil || !a.equal.Holds() {
		return false
	}
	own, equal := a.weightedTotal(), *a.equal.WeightedTotal(a.weights())
	return a.Direction.Score(equal.Value) > a.Direction.Score(own.Value) && differ(own, equal)
}

// differ says that two measured values lie further apart than their noise.
func differ(one, other modeling.Prediction) bool {
	return math.Abs(one.Value-other.Value) >= math.Hypot(one.High-one.Value, other.High-other.Value)
}

func (a attempt) fallsShort() bool {
	measured, score := a.weightedTotal(), a.Direction.Score
	return score(a.WeightedTotal)-max(score(measured.Low), score(measured.High)) > shortfall*math.Abs(a.WeightedTotal)
}

// A verification is every attempt, with the one to show: the best that held, or else the last.
type verification struct {
	attempt
	all []attempt
	// failure wraps ErrUnverified, and is nil if an attempt held.
	failure error
}

// decide makes a decision, and verifies it if that was asked for. Otherwise the result has only a packing.
func (f *verifyFlags) decide(cmd *cobra.Command, d decision) (verification, error) {
	if err := f.check(cmd, d.sets); err != nil {
		return verification{}, err
	}
	packed, err := d.decide(d.sets)
	if err != nil {
		return verification{}, err
	}
	if f.asked {
		return f.verify(cmd, d, packed)
	}
	return verification{attempt: attempt{Packing: packed}}, nil
}

// verify measures a decision's first packing, and decides again until one holds or the budget is used up.
func (f *verifyFlags) verify(cmd *cobra.Command, d decision, packed packing.Packing) (verification, error) {
	var v verification
	for {
		a, err := f.measure(cmd, d, packed)
		if err != nil {
			return v, err
		}
		a.number = len(v.all) + 1
		v.all = append(v.all, a)
		if a.measured.Holds() && (!d.seeksTotal || !a.fallsShort() && !a.losesToEqual()) {
			return v.conclude(""), nil
		}
		if len(v.all) == f.attempts {
			return v.conclude("that was the last of --attempts " + fmt.Sprint(f.attempts)), nil
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s; deciding again by what was measured\n", a.campaign, a.complaint())
		sets, err := d.corrected(v.all)
		if err == nil {
			packed, err = d.decide(sets)
		}
		if err != nil {
			return v.conclude("by what was measured, " + err.Error()), cmd.Context().Err()
		}
		if slices.ContainsFunc(v.all, func(earlier attempt) bool { return d.sameShares(earlier.Allocation, packed.Allocation) }) {
			return v.conclude("what was measured leads to the same allocation"), nil
		}
	}
}

// conclude takes why no further attempt was made.
func (v verification) conclude(why string) verification {
	held := slices.DeleteFunc(slices.Clone(v.all), func(a attempt) bool { return !a.measured.Holds() })
	if len(held) == 0 {
		v.attempt = v.all[len(v.all)-1]
		v.failure = fmt.Errorf("%w: %s; %s", ErrUnverified, v.complaint(), why)
		return v
	}
	v.attempt = held[0]
	for _, a := range held {
		if a.Direction.Score(a.weightedTotal().Value) > a.Direction.Score(v.weightedTotal().Value) {
			v.attempt = a
		}
	}
	return v
}

func (a attempt) complaint() string {
	var parts []string
	if a.measured.Failure != "" {
		parts = append(parts, "a run failed: "+a.measured.Failure)
	}
	for _, share := range a.measured.Shares {
		if share.Saturated {
			parts = append(parts, fmt.Sprintf("tenant %s did not keep up with its arrival rate", share.Tenant))
		}
		for _, floor := range share.Floors {
			if floor.Outcome != verify.Held && floor.Measured != nil {
				level := modeling.ServiceLevel{Direction: floor.Direction, Value: floor.Value}
				parts = append(parts, fmt.Sprintf("the floor of tenant %s is %s (%s %s, measured %s)", share.Tenant, floor.Outcome, floor.Metric, level, output.Round(*floor.Measured)))
			}
		}
	}
	switch {
	case parts != nil:
		return strings.Join(parts, ", and ")
	case a.measured.Holds() && a.losesToEqual():
		return "equal shares did better"
	case a.measured.Holds():
		return fmt.Sprintf("the total of %s falls short of the predicted %s", output.Round(a.weightedTotal().Value), output.Round(a.WeightedTotal))
	}
	return "too few runs were accepted: " + a.measured.Rejection
}

// sameShares takes alike tenants to be interchangeable.
func (d decision) sameShares(one, other packing.Allocation) bool {
	keys := func(a packing.Allocation) (all []string) {
		for i, share := range a.Shares {
			all = append(all, fmt.Sprint(d.tenants[i].set, d.tenants[i].floor, share.Weight, share.Config.Key()))
		}
		slices.Sort(all)
		return all
	}
	return slices.Equal(keys(one), keys(other))
}

// isEqual says that a packing is the equal division, which then needs no runs of its own.
func (d decision) isEqual(packed packing.Packing) bool {
	return len(packed.Shares) > 1 && packed.Equal != nil && d.sameShares(packed.Allocation, *packed.Equal)
}

// corrected pools what was measured of the tenants of each set, so that a share which failed one is not just handed to the next.
func (d decision) corrected(attempts []attempt) ([]candidateSet, error) {
	sets := slices.Clone(d.sets)
	for at, set := range sets {
		measured, saturated := map[string][]modeling.Option{}, map[string]bool{}
		var interference []float64
		note := func(planned packing.Allocation, got verify.Allocation) {
			for i, share := range got.Shares {
				if config := planned.Shares[i].Config; d.tenants[i].set == at {
					saturated[config.Key()] = saturated[config.Key()] || share.Saturated
					if ratio, known := share.Interference(); known {
						interference = append(interference, ratio)
					}
					for metric, value := range share.Metrics {
						measured[metric] = append(measured[metric], modeling.Option{Config: config, Prediction: value})
					}
				}
			}
		}
		for _, a := range attempts {
			if note(a.Allocation, *a.measured); a.equal != nil {
				note(*a.Equal, *a.equal)
			}
		}
		set.options, set.others = verify.Correct(set.options, measured[set.stored.Dataset.Metric], interference), slices.Clone(set.others)
		for i, o := range set.options {
			set.options[i].MaySaturate = o.MaySaturate || saturated[o.Config.Key()]
		}
		for i, other := range set.others {
			set.others[i].options = verify.Correct(other.options, measured[other.stored.Dataset.Metric], nil)
		}
		if err := set.markUnfit(); err != nil {
			return nil, err
		}
		sets[at] = set
	}
	return sets, nil
}

func (f *verifyFlags) measure(cmd *cobra.Command, d decision, packed packing.Packing) (attempt, error) {
	name, file := d.experiment(cmd, packed, f.repeats)
	tenancy, runs, err := f.daemon.Measure(cmd, file)
	if err != nil {
		return attempt{}, fmt.Errorf("cannot verify: %w", err)
	}
	a := attempt{Packing: packed, campaign: name}
	for _, judged := range verify.Judge(tenancy, runs) {
		switch judged.Name {
		case record.PackingAllocation:
			a.measured = &judged
		case record.EqualAllocation:
			a.equal = &judged
		}
	}
	if d.isEqual(packed) {
		a.equal = a.measured
	}
	return a, nil
}
