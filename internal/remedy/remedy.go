// Package remedy says which of harnessctl's flags puts a cause right. It is for
// the packages that word messages for users. Of the project it imports only cause.
package remedy

import (
	"errors"
	"fmt"

	"harness/internal/cause"
)

// Add ends an error with the remedy for its cause. It leaves any other error, and nil, as it is.
func Add(err error) error {
	if c, ok := errors.AsType[cause.Error](err); ok {
		return fmt.Errorf("%w; %s", err, of(c))
	}
	return err
}

// Texts is each warning with its remedy.
func Texts(warnings []error) (texts []string) {
	for _, warning := range warnings {
		texts = append(texts, Add(warning).Error())
	}
	return texts
}

// of has no default case, so that the linter finds a kind without a remedy.
func of(c cause.Error) string {
	switch c.Kind {
	case cause.GuessedMetric:
		return "name it with --metric to be sure"
	case cause.UnclearMetric:
		return "name it with --metric"
	case cause.UnclearParameters:
		return "name the parameters with --params"
	case cause.MetricAmongParameters:
		return "check --metric and --params"
	case cause.DoubtfulParameter:
		return fmt.Sprintf("name the parameters, as in --params %s", c.Subject)
	case cause.UnsharedColumn:
		return fmt.Sprintf("match it with --rename %s=NEW, keep one level with --where %[1]s=VALUE, or ignore it with --params", c.Subject)
	case cause.AveragedColumn:
		return "to keep them apart, add it to --params or pick a level with --where"
	case cause.IgnoredColumns:
		return "to choose the parameters, use --params"
	case cause.NoColumn:
		return fmt.Sprintf("if it has another name here, use --rename OLD=%s", c.Subject)
	case cause.BadLevel:
		return "correct the cell, or if the column is not a parameter, leave it out of --params"
	case cause.NoUnit:
		return fmt.Sprintf("add one, or if it is MiB, use --rename %s=%[1]s_mib", c.Subject)
	case cause.BadSummary:
		return "correct them, or if they mean something else, use --rename"
	case cause.BadCount:
		return "correct it, or if it means something else, use --rename"
	case cause.BadMeasurement:
		return "correct or empty the cell, remove the row if it holds units or totals, or check --metric"
	case cause.AmbiguousNumber:
		return "say which with --decimal point or --decimal comma"
	case cause.LargeTable:
		return "narrow it with --where or --params"
	case cause.NoMatchingRow:
		return fmt.Sprintf("give --where one of %s", c.Subject)
	case cause.ExtraLegacyParameter:
		return fmt.Sprintf("import it with --rename %s=NEW or --where %[1]s=VALUE", c.Subject)
	case cause.MissingLegacyParameter:
		return fmt.Sprintf("if it has another name there, import it with --rename OLD=%s", c.Subject)
	case cause.NoSharedLevel:
		return "give both the same units and spelling, or leave it out of --params"
	case cause.LargeSpace:
		return "narrow them with --where"
	case cause.UnknownTechnique:
		return "choose one with --technique"
	case cause.SmallEnsemble:
		return "measure more, or use --technique auto"
	case cause.NothingToRefit:
		return "give --legacy and --samples, or use --technique ensemble"
	case cause.StaleRefit:
		return "--technique auto learns the change"
	case cause.MultitaskLegacy:
		return "give one --legacy, or use --technique auto"
	case cause.MultitaskSize:
		return "use --technique auto"
	case cause.MethodSize:
		return "use --technique auto, or change the samples"
	case cause.Singular:
		return "try another --method"
	case cause.ManyCategories:
		return "leave it out of --params"
	case cause.InterpolatedLegacy:
		return "use --technique auto to include it"
	case cause.MapWithoutLegacy:
		return "give --legacy, or use --technique direct"
	case cause.UnknownMapParameter:
		return fmt.Sprintf("give --map-params some of %s, or none", c.Subject)
	case cause.ZeroInRatio:
		return "use --map-form composition or difference"
	case cause.InfiniteValue:
		return "try another --method or --map-form"
	case cause.NegativeValues:
		return "--technique auto or --map-form ratio may suit the data better"
	case cause.ShortSeries:
		return "give each with --legacy, oldest first"
	case cause.UncheckedExtrapolation:
		return "measure a few configurations and use --samples before relying on it"
	case cause.MissingCorners:
		return "measure them, choose fewer parameters with --params, or analyse the output of `predict --format csv`"
	case cause.ManyCorners:
		return "choose fewer parameters with --params"
	case cause.ConstantMetric:
		return "check --metric"
	case cause.RunCount:
		return fmt.Sprintf("give --runs from 1 to %s", c.Subject)
	case cause.Budgets:
		return "give --budgets from 1 up that leave some of them to test on"
	case cause.UnsharedResource:
		return "if they share that, add it to --capacity"
	case cause.UncertainPacking:
		return "measure what next chooses with the same --tenants and --capacity"
	}
	return "see the command's --help"
}
