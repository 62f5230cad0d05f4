package cli

import (
	"cmp"
	"fmt"
	"strings"

	"harness/internal/record"
)

// describeHistory gives a few evenly spaced estimates, with the first and the latest. One alone is no history.
func describeHistory(history record.ErrorHistory) string {
	shown := min(len(history), 5)
	if shown < 2 {
		return ""
	}
	texts := make([]string, shown)
	for i := range texts {
		texts[i] = describeEstimate(history[i*(len(history)-1)/(shown-1)])
	}
	return strings.Join(texts, ", ")
}

func describeEstimate(point record.ErrorPoint) string {
	if point.Estimated > 1 {
		return "over 100% after " + roughly(point.Spent)
	}
	return fmt.Sprintf("%.1f%% after %s", point.Estimated.Percent(), roughly(point.Spent))
}

func describeDrift(drift record.Drift) string {
	return fmt.Sprintf("the results of %s moved by %+.0f%% before run %d", cmp.Or(drift.Host, "the host"), drift.Change.Percent(), drift.Before)
}
