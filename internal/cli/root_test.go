package cli

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"harness/internal/daemon"
)

func TestNoFlagSilentlyKeepsItsLastValue(t *testing.T) {
	lists := []string{
		"legacy", "via", "templates", "params", "map-params", "members", "budgets", "where", "rename", "legacy-where", "legacy-rename",
		"tenant", "capacity", "prices", "at-least", "at-most", "technique", "method", "require",
	}
	// These are two valid values for each type of flag, and numbers do for the rest.
	values := map[string][]string{"duration": {"1s", "2s"}, "percent": {"1%", "2%"}, "bool": {"true", "false"}, "format": {"csv", "json"}}
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if slices.Contains(lists, flag.Name) && (cmd.Name() != "next" || flag.Name != "technique") || cmd.Name() == "export" && flag.Name == "metric" {
				return
			}
			two := values[flag.Value.Type()]
			if words := strings.Split(flag.Value.Type(), "|"); len(words) > 1 {
				two = words
			} else if two == nil {
				two = []string{"1", "2"}
			}
			if err := flag.Value.Set(two[0]); err != nil {
				t.Errorf("%s --%s: %v", cmd.CommandPath(), flag.Name, err)
			}
			if err := flag.Value.Set(two[1]); err == nil || !strings.Contains(err.Error(), "give it once") {
				t.Errorf("%s --%s takes a second value: %v", cmd.CommandPath(), flag.Name, err)
			}
		})
		for _, child := range cmd.Commands() {
			check(child)
		}
	}
	check(Root())
	check(daemon.Command())

	const table = "../../testdata/tables/platform1.csv"
	var stderr strings.Builder
	gathered := []string{
		"recommend", "--samples", table, "--samples", table, "--where", "cpu=1", "--where", "cpu=0.5", "--prices", "cpu=1", "--prices", "io=1", "--at-least", "100",
	}
	if Main(t.Context(), gathered, io.Discard, &stderr) != 0 {
		t.Errorf("flags that gather, and one value given twice, were refused: %s", &stderr)
	}
}
