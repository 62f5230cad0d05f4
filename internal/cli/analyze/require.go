package analyze

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
)

// conditions is the value of --require.
type conditions []modeling.Condition

func addRequireFlag(cmd *cobra.Command, usage string) *conditions {
	c := &conditions{}
	cmd.Flags().Var(c, "require", usage)
	return c
}

func (c *conditions) String() string { return "" }
func (c *conditions) Repeatable()    {}
func (c *conditions) Type() string   { return "condition" }

var conditionPattern = regexp.MustCompile(`^\s*(.*\S)\s*([<>])=?(.*)$`)

func (c *conditions) Set(text string) error {
	parts := conditionPattern.FindStringSubmatch(text)
	if parts == nil || strings.ContainsAny(parts[1], "<>") {
		return errors.New("write one metric, <= or >=, and a number, in quotes so that no shell takes it apart, as in 'latency_p95_ms<=50'")
	}
	condition := modeling.Condition{Metric: parts[1], ServiceLevel: modeling.ServiceLevel{Direction: dataset.Higher}}
	if parts[2] == "<" {
		condition.Direction = dataset.Lower
	}
	var err error
	condition.Value, err = parsePlainNumber(parts[3])
	*c = append(*c, condition)
	return err
}

func (c conditions) metrics() (names []string) {
	for _, condition := range c {
		if dataset.Index(names, condition.Metric) < 0 {
			names = append(names, condition.Metric)
		}
	}
	return names
}

// loadMeeting is loadCandidates, with each option that misses a condition marked as unfit.
func loadMeeting(cmd *cobra.Command, data *dataFlags, models *modelFlags, req request, required conditions) (candidateSet, error) {
	data.otherMetrics = required.metrics()
	set, err := loadCandidates(cmd, data, models, req)
	if err != nil {
		return set, err
	}
	// Every other metric is read over the parameters of the first.
	other := *data
	other.params, other.legacy.metric, req.admit = set.params, "", nil
	for _, metric := range required.metrics() {
		if set.measures(metric) {
			continue
		}
		other.all.metric = metric
		loaded, err := loadCandidates(cmd, &other, models, req)
		if err != nil {
			return set, err
		}
		set.others = append(set.others, loaded)
	}
	for _, condition := range required {
		if own := set.of(condition.Metric); own.direction != "" && own.direction != condition.Direction {
			output.Warn(cmd, fmt.Sprintf("%q sounds like a metric to %s, and the condition is %s; check that < and > are not swapped", own.metric, own.direction.Verb(), condition.ServiceLevel))
		}
	}
	set.required = required
	err = set.markUnfit()
	return set, err
}

// of is the set itself, or the one among its others that has a condition's metric.
func (set candidateSet) of(metric string) candidateSet {
	all := append([]candidateSet{set}, set.others...)
	return all[slices.IndexFunc(all, func(s candidateSet) bool { return s.measures(metric) })]
}

// measures knows a metric by the name that it was asked for, too.
func (set candidateSet) measures(metric string) bool {
	return sameMetric(metric, set.metric) || sameMetric(metric, set.asked)
}

func (set *candidateSet) markUnfit() (err error) {
	var surfaces [][]modeling.Option
	for _, condition := range set.required {
		surfaces = append(surfaces, set.of(condition.Metric).options)
	}
	set.options, err = modeling.Require(set.options, set.required, surfaces)
	return err
}

// otherColumns has the value and the interval of each metric that only a condition names.
func (set candidateSet) otherColumns() (names []string) {
	for _, other := range set.others {
		names = append(names, other.metric, other.metric+"_low", other.metric+"_high")
	}
	return names
}

func (set candidateSet) otherCells(config dataset.Config) (cells []output.Cell) {
	for _, other := range set.others {
		o := other.option(config)
		cells = append(cells, output.Measured(o.Value), output.Measured(o.Low), output.Measured(o.High))
	}
	return cells
}

// option is the zero Option for a configuration that has none.
func (set candidateSet) option(config dataset.Config) modeling.Option {
	key := config.Key()
	if i := slices.IndexFunc(set.options, func(o modeling.Option) bool { return o.Config.Key() == key }); i >= 0 {
		return set.options[i]
	}
	return modeling.Option{}
}
