package modeling

import (
	"fmt"
	"slices"
	"strings"
)

// Condition is a service level on a named metric.
type Condition struct {
	Metric string
	ServiceLevel
}

func (c Condition) String() string { return c.Metric + " " + c.ServiceLevel.String() }

// Eligible says that a decision may choose the option.
func (o Option) Eligible() bool { return !o.Unfit && !o.MaySaturate }

// Require marks as unfit each option that may be saturated, or whose whole interval does not meet every condition.
// The surfaces have the options of each condition's metric. If no option is left, the error wraps ErrUnmet.
func Require(options []Option, conditions []Condition, surfaces [][]Option) ([]Option, error) {
	fit := map[string]bool{}
	for _, o := range options {
		if !o.MaySaturate {
			fit[o.Config.Key()] = true
		}
	}
	if len(fit) == 0 && len(options) > 0 {
		return nil, fmt.Errorf("%w: each one may be saturated; measure lower rates", ErrUnmet)
	}
	var met []string
	for i, condition := range conditions {
		meeting, err := condition.Meeting(slices.DeleteFunc(slices.Clone(surfaces[i]), func(o Option) bool { return !fit[o.Config.Key()] }))
		if err != nil && i > 0 {
			return nil, fmt.Errorf("%s, among the configurations with %s: %w", condition.Metric, strings.Join(met, " and "), err)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", condition.Metric, err)
		}
		clear(fit)
		for _, o := range meeting {
			fit[o.Config.Key()] = true
		}
		met = append(met, condition.String())
	}
	marked := slices.Clone(options)
	for i, o := range marked {
		marked[i].Unfit = !fit[o.Config.Key()]
	}
	return marked, nil
}
