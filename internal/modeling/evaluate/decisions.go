package evaluate

import (
	"context"
	"errors"
	"math"

	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/recommend"
)

// truth is the target's value for each configuration, by key.
type truth map[string]float64

// packingLoss is equation 4.13 of the thesis: how far, in percent, the true
// total of the model's packing falls short of Ideal's.
func (t truth) packingLoss(ctx context.Context, ideal *packing.Packing, options []modeling.Option, seed uint64) (float64, error) {
	packed, err := packing.Solve(ctx, packing.Problem{
		Tenants: packing.Alike(len(ideal.Shares), options), Capacity: ideal.Capacity, Direction: ideal.Direction, Seed: seed,
	})
	if err != nil {
		return 0, err
	}
	total := 0.0
	for _, share := range packed.Shares {
		total += t[share.Config.Key()]
	}
	// The same shares, added in another order, must lose nothing.
	const digits = 12
	return 100 * ideal.Direction.Score(modeling.Significant(ideal.Total, digits)-modeling.Significant(total, digits)) / math.Abs(ideal.Total), nil
}

// Service is the recommendations to ask of each model.
type Service struct {
	Levels []modeling.ServiceLevel
	Prices recommend.Prices
	// Count is the most configurations recommended for a level.
	Count int
}

// Advice is how a model's recommendations fared over all runs and levels. Each
// figure is in percent, and NaN where there was nothing to count.
type Advice struct {
	// Answered is the share of levels that got a recommendation.
	Answered float64
	// Met is the share of recommended configurations that truly meet their level,
	// and FirstMet that of the cheapest. Sampled ones, which are sure to, are left out.
	Met, FirstMet float64
	// ExtraCost is how much more than the truly cheapest the first one costs, where it meets its level.
	ExtraCost float64
}

// adviceSums collects the figures that an Advice has the means of.
type adviceSums struct{ answered, met, firstMet, extraCost mean }

type mean struct{ sum, count float64 }

func (m *mean) add(other mean) { m.sum, m.count = m.sum+other.sum, m.count+other.count }

func outcome(success bool) mean {
	if success {
		return mean{1, 1}
	}
	return mean{0, 1}
}

func (m mean) percent() float64 { return 100 * m.sum / m.count }

func meanAdvice(sums []adviceSums) Advice {
	var all adviceSums
	for _, t := range sums {
		all.answered.add(t.answered)
		all.met.add(t.met)
		all.firstMet.add(t.firstMet)
		all.extraCost.add(t.extraCost)
	}
	return Advice{all.answered.percent(), all.met.percent(), all.firstMet.percent(), all.extraCost.percent()}
}

func (t truth) recommendations(service *Service, options []modeling.Option) (adviceSums, error) {
	var result adviceSums
	for _, level := range service.Levels {
		choices, err := recommend.Cheapest(options, level, service.Prices, service.Count)
		if err != nil && !errors.Is(err, modeling.ErrUnmet) {
			return adviceSums{}, err
		}
		result.answered.add(outcome(len(choices) > 0))
		for i, choice := range choices {
			met := level.MetBy(t[choice.Config.Key()])
			if choice.Basis == modeling.Predicted {
				result.met.add(outcome(met))
			}
			if i == 0 && choice.Basis == modeling.Predicted {
				result.firstMet.add(outcome(met))
			}
			if i > 0 || !met {
				continue
			}
			// Nothing is a share of what is free.
			if least := t.leastCost(service.Prices, level, options); least > 0 {
				result.extraCost.add(mean{choice.Cost/least - 1, 1})
			}
		}
	}
	return result, nil
}

func (t truth) leastCost(prices recommend.Prices, level modeling.ServiceLevel, options []modeling.Option) float64 {
	least := math.Inf(1)
	for _, o := range options {
		if level.MetBy(t[o.Config.Key()]) {
			least = min(least, prices.Cost(o.Config))
		}
	}
	return least
}
