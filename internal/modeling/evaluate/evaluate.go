// Package evaluate scores models by Monte Carlo cross-validation (Iorio's
// thesis, section 4.4.2), and by the decisions that they lead to (its algorithm
// 2). It imports cause, dataset, modeling, packing, quantity and recommend.
package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/quantity"
)

// MaxRuns bounds a study's draws.
const MaxRuns = 10_000

// Model predicts a problem's space.
type Model func(modeling.Problem) (modeling.Surface, error)

// Entrant is a model under test. Claims is nil for one that has no estimate of its own error.
type Entrant struct {
	Predict Model
	Claims  Claimant
}

// Chooser picks one of the candidates to sample next. Those pending are chosen
// already, and their values are not known yet.
type Chooser func(p modeling.Problem, candidates, pending []dataset.Config) (dataset.Config, error)

// Study is a fully measured target, and the models to try on parts of it.
type Study struct {
	Legacy  []dataset.Dataset
	Target  dataset.Dataset
	Models  []Entrant
	Budgets []int
	Runs    int
	// Choose is nil for samples drawn at random.
	Choose Chooser
	// Batch is how many are chosen before any of their values is seen; 0 means 1.
	Batch int
	// Ideal is a packing of tenants that are alike, made on the whole target. If
	// it is set, each model packs the same host.
	Ideal *packing.Packing
	// Service is nil unless recommendations are to be scored.
	Service *Service
	// TargetError is what the models may claim; with 0 they are not asked.
	TargetError quantity.Fraction
	Seed        uint64
}

// Statistic is a mean over the runs. StdErr is NaN for a single run.
type Statistic struct{ Mean, StdErr float64 }

// Score is a model's error on the configurations that it was not given. MAPE
// and Coverage, the share of them inside the 90% interval, are in percent.
// MAPE leaves out true values of 0.
type Score struct {
	RMSE, MAPE, Coverage Statistic
	Claims               Claims
	// PackingLoss is in percent of Ideal's total. It and Advice are zero unless the study asks for them.
	PackingLoss Statistic
	Advice      Advice
}

// errorsOfRun is the figures of a Score for one run.
type errorsOfRun struct {
	rmse, mape, coverage, packingLoss float64
	advice                            adviceSums
	claim                             claim
}

// Run returns the scores by budget and then by model. In a run, every model
// gets the same samples, and a larger budget adds to those of a smaller one.
func (s Study) Run(ctx context.Context) ([][]Score, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	// The draws are by position, which should not depend on the order of a file's rows.
	s.Target.Samples = slices.SortedFunc(slices.Values(s.Target.Samples), func(a, b dataset.Sample) int {
		return cmp.Compare(a.Config.Key(), b.Config.Key())
	})
	runs := make([][]errorsOfRun, s.Runs)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for run := range runs {
		group.Go(func() (err error) {
			runs[run], err = s.runOnce(ctx, uint64(run))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	scores := make([][]Score, len(s.Budgets))
	for cell := range runs[0] {
		var rmse, mape, coverage, loss []float64
		var sums []adviceSums
		var claims []claim
		for _, run := range runs {
			rmse, mape, coverage = append(rmse, run[cell].rmse), append(mape, run[cell].mape), append(coverage, run[cell].coverage)
			loss, sums = append(loss, run[cell].packingLoss), append(sums, run[cell].advice)
			claims = append(claims, run[cell].claim)
		}
		score := Score{RMSE: summarize(rmse), MAPE: summarize(mape), Coverage: summarize(coverage)}
		if s.Ideal != nil {
			score.PackingLoss = summarize(loss)
		}
		if s.Service != nil {
			score.Advice = meanAdvice(sums)
		}
		budget := cell / len(s.Models)
		score.Claims = countClaims(claims, s.Budgets[budget])
		scores[budget] = append(scores[budget], score)
	}
	return scores, nil
}

func (s Study) validate() error {
	if s.Runs < 1 || s.Runs > MaxRuns {
		return cause.New(cause.RunCount, "there cannot be %d runs", s.Runs).About(strconv.Itoa(MaxRuns))
	}
	if len(s.Budgets) == 0 || slices.Min(s.Budgets) < 1 || slices.Max(s.Budgets) >= len(s.Target.Samples) {
		return cause.New(cause.Budgets, "the budgets are %v, and %s has %d configurations",
			s.Budgets, s.Target.Name, len(s.Target.Samples))
	}
	return nil
}

func (s Study) runOnce(ctx context.Context, run uint64) ([]errorsOfRun, error) {
	random := rand.New(rand.NewPCG(s.Seed, run))
	problem := modeling.Problem{Params: s.Target.Params, Space: s.Target.Configs(), Legacy: s.Legacy, Seed: random.Uint64()}
	order, err := s.draw(ctx, problem, random.Perm(len(problem.Space)))
	if err != nil {
		return nil, err
	}
	claims := make([]claim, len(s.Models))
	for m, model := range s.Models {
		if claims[m], err = s.firstClaim(ctx, model, problem, order); err != nil {
			return nil, err
		}
	}
	var results []errorsOfRun
	for _, budget := range s.Budgets {
		problem.Samples = s.samples(order[:budget])
		for m, model := range s.Models {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			surface, err := model.Predict(problem)
			if err != nil {
				return nil, fmt.Errorf("with a budget of %d: %w", budget, err)
			}
			result := s.compare(surface.Predictions, order[budget:])
			result.claim = claims[m]
			if err := s.decide(ctx, problem, surface, &result); err != nil {
				return nil, fmt.Errorf("with a budget of %d: %w", budget, err)
			}
			results = append(results, result)
		}
	}
	return results, nil
}

// decide makes the study's decisions on a surface, and adds how they truly fare to a result.
func (s Study) decide(ctx context.Context, problem modeling.Problem, surface modeling.Surface, result *errorsOfRun) (err error) {
	if s.Ideal == nil && s.Service == nil {
		return nil
	}
	values := make(truth, len(s.Target.Samples))
	for _, sample := range s.Target.Samples {
		values[sample.Config.Key()] = sample.Mean
	}
	options := modeling.Options(problem, surface)
	if s.Ideal != nil {
		if result.packingLoss, err = values.packingLoss(ctx, s.Ideal, options, problem.Seed); err != nil {
			return err
		}
	}
	if s.Service != nil {
		result.advice, err = values.recommendations(s.Service, options)
	}
	return err
}

// draw moves the chosen samples to the front of a shuffled order. The chooser
// sees a random half of the space, or every run would choose alike.
func (s Study) draw(ctx context.Context, problem modeling.Problem, order []int) ([]int, error) {
	if s.Choose == nil {
		return order, nil
	}
	budget := slices.Max(s.Budgets)
	choosable := order[:min(len(order), max(len(order)/2, 2*budget))]
	for taken := range budget {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		known := taken - taken%max(s.Batch, 1)
		problem.Samples = s.samples(order[:known])
		candidates := dataset.Dataset{Samples: s.samples(choosable[taken:])}.Configs()
		choice, err := s.Choose(problem, candidates, dataset.Dataset{Samples: s.samples(order[known:taken])}.Configs())
		if err != nil {
			return nil, err
		}
		key := choice.Key()
		at := slices.IndexFunc(candidates, func(c dataset.Config) bool { return c.Key() == key })
		if at < 0 {
			return nil, fmt.Errorf("the sampler chose %q, which is not a candidate", choice)
		}
		order[taken], order[taken+at] = order[taken+at], order[taken]
	}
	return order, nil
}

func (s Study) samples(rows []int) []dataset.Sample {
	samples := make([]dataset.Sample, len(rows))
	for i, row := range rows {
		samples[i] = s.Target.Samples[row]
	}
	return samples
}

// compare is equations 4.2 and 4.3 of the thesis.
func (s Study) compare(predictions []modeling.Prediction, unsampled []int) errorsOfRun {
	var squares, shares, nonzero, inside float64
	for _, row := range unsampled {
		truth, p := s.Target.Samples[row].Mean, predictions[row]
		squares += (truth - p.Value) * (truth - p.Value)
		if truth != 0 {
			shares, nonzero = shares+math.Abs((truth-p.Value)/truth), nonzero+1
		}
		if p.Low <= truth && truth <= p.High {
			inside++
		}
	}
	count := float64(len(unsampled))
	return errorsOfRun{rmse: math.Sqrt(squares / count), mape: 100 * shares / nonzero, coverage: 100 * inside / count}
}

func summarize(values []float64) Statistic {
	mean, deviation := stat.MeanStdDev(values, nil)
	return Statistic{Mean: mean, StdErr: stat.StdErr(deviation, float64(len(values)))}
}
