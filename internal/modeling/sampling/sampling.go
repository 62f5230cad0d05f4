// Package sampling chooses the next configuration to measure and says when to
// stop. Of the project it imports only dataset, quantity, record, modeling, auto and packing.
package sampling

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/quantity"
	"harness/internal/record"
)

// Sampler is a way of choosing configurations.
type Sampler string

const (
	// Variance chooses what most reduces the error over the whole space.
	Variance Sampler = "variance"
	// Bins is the Ensemble paper's sampler (equation 6), with its plateau stop.
	Bins Sampler = "bins"
)

// Request says what may be measured, and to what end.
type Request struct {
	// Candidates are the members of the problem's Space that may be measured.
	// Sampled ones are skipped, and nil means all of Space.
	Candidates []dataset.Config
	// Pending are the members of Space that are being measured. None is chosen
	// again, and the choice allows for what they will reveal. For a batch, ask
	// again with each choice added here. Sampled ones are skipped.
	Pending []dataset.Config
	// Repeatable are the sampled members that may be chosen for one more run. Only Variance chooses them.
	Repeatable []dataset.Config
	// References are sampled members whose next run would show whether the host's speed has changed.
	References []dataset.Config
	Costs      Costs
	// TargetError is a mean absolute percentage error over the whole space; 0
	// means no target.
	TargetError quantity.Fraction
	// NoClaim has the target steer the choice, and never stop it.
	NoClaim bool
	// Sampler is Variance when empty.
	Sampler Sampler
	// Packing, if set, has Variance choose for that packing and not for the whole space.
	Packing *PackingGoal
}

// Advice is what to do next.
type Advice struct {
	// Config is the next to measure, and nil only when nothing is left to choose.
	// While some configuration is pending, that is no reason to stop.
	Config dataset.Config
	// Suspect says that Config has a run that cannot be believed until it is repeated. No target is met meanwhile.
	Suspect bool
	// Reference is the one of the request's that shows most for its time, and nil if there is none.
	Reference dataset.Config
	// Stop is TargetMet, Plateau or AllMeasured, and empty while sampling should go on.
	Stop record.StopReason
	// Estimate is nil while the samples cannot speak for the space.
	Estimate      *Estimate
	LegacyWeights []float64
	Warnings      []error
}

// Next keeps no state, and the same input gives the same advice. It needs
// neither samples nor legacy data.
func Next(p modeling.Problem, r Request) (Advice, error) {
	if err := validate(p, r); err != nil {
		return Advice{}, err
	}
	model, err := auto.Fit(p)
	if err != nil {
		return Advice{}, err
	}
	sampled, unsampled := model.Members()
	members, err := divide(p.Space, sampled, unsampled, r)
	if err != nil {
		return Advice{}, err
	}
	advice := Advice{LegacyWeights: model.LegacyWeights(), Warnings: model.Warnings()}
	// The estimate and the choice take about as long as each other, and only read the model.
	var estimating sync.WaitGroup
	var estimateErr error
	estimating.Go(func() { advice.Estimate, estimateErr = estimateFor(r.TargetError, model, sampled, unsampled) })
	member, suspect, err := doubtful(model, members.repeatable)
	switch {
	case err != nil:
	case suspect:
		advice.Config = p.Space[member]
	case len(members.candidates)+len(members.repeatable) == 0:
		if len(members.pending) == 0 {
			advice.Stop = record.AllMeasured
		}
	case r.Sampler == Bins:
		advice.Config = p.Space[drawByBins(model, p, members)]
		advice.Stop, err = plateau(model, len(p.Samples))
	default:
		member, err = chooser{model, p, r, members}.choose()
		advice.Config = p.Space[member]
	}
	if len(members.references) > 0 {
		advice.Reference = p.Space[quietest(model, p, members.references, r.Costs)]
	}
	estimating.Wait()
	if err := cmp.Or(err, estimateErr); err != nil {
		return Advice{}, err
	}
	advice.Suspect = suspect
	if advice.Estimate.Meets(r.TargetError) && !suspect && !r.NoClaim {
		advice.Stop = record.TargetMet
	}
	if len(members.repeatable) == 0 {
		advice.Warnings = append(advice.Warnings, advice.Estimate.belowNoise(r.TargetError)...)
	}
	if r.TargetError > 0 && !r.NoClaim && (advice.Stop == record.AllMeasured || advice.Stop == record.Plateau) {
		advice.Warnings = append(advice.Warnings, shortfall(advice, r.TargetError, len(unsampled)))
	}
	return advice, nil
}

// shortfall explains a stop that came before the target.
func shortfall(advice Advice, target quantity.Fraction, unsampled int) error {
	reached := "there are too few samples to estimate the error"
	if e := advice.Estimate; e != nil && !e.Provisional {
		reached = fmt.Sprintf("the estimated error is %.1f%%", e.High.Percent())
	}
	remedy := "allow more candidates"
	switch {
	case advice.Stop == record.Plateau:
		remedy = fmt.Sprintf("go on with the %s sampler", Variance)
	case unsampled == 0:
		remedy = "repeat each configuration more often"
	}
	return fmt.Errorf("the target of %v is not met, and %s: %s", target, reached, remedy)
}

func validate(p modeling.Problem, r Request) error {
	switch {
	case !slices.Contains([]Sampler{"", Variance, Bins}, r.Sampler):
		return fmt.Errorf("there is no sampler %q: use %s or %s", r.Sampler, Variance, Bins)
	case r.Sampler == Bins && r.Packing != nil:
		return fmt.Errorf("the %s sampler cannot choose for a packing: use %s", Bins, Variance)
	case r.Sampler == Bins && len(r.Repeatable) > 0:
		return fmt.Errorf("the %s sampler cannot choose repeats: use %s", Bins, Variance)
	case !(r.TargetError >= 0):
		return fmt.Errorf("the target error %v is negative or not a number: give one such as 10%%", r.TargetError)
	case len(p.Space) == 0:
		return errors.New("the space has no configurations: give legacy data or candidates")
	}
	return nil
}
