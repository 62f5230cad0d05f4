package experiment_test

import (
	"fmt"
	"strings"
	"testing"

	"harness/internal/builtin"
	"harness/internal/experiment"
)

func TestFilesPastALimitAreRefused(t *testing.T) {
	wide := "name: x\nworkload: {kind: command, run: ['true']}\nspace:\n"
	for i := range 21 {
		wide += fmt.Sprintf("  p%d: [%s]\n", i, map[bool]string{true: "0, 1, 2, 3, 4, 5, 6, 7, 8, 9", false: "0"}[i < 5])
	}
	constrained := database + oneLevel + "constraints: [" + strings.Repeat("cpu > 0, ", 51) + "]"
	for source, says := range map[string]string{
		"name: " + strings.Repeat("[", 30_000):   "limit of 32 levels",
		"name:\n" + strings.Repeat("- ", 30_000): "limit of 32 levels",
		wide:                                     "limit of 2000000 levels",
		database + oneLevel + "constraints: [" + strings.Repeat("cpu > 0 && ", 60) + "true]": "maximum allowed nodes",
		constrained: "limit of 50",
	} {
		if _, err := builtin.Parse(source); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%.40q: %v", source, err)
		}
	}
	stored := experiment.CurrentDefaults()
	stored.MaxConstraints = 0
	if _, err := builtin.Kinds().Parse(constrained, stored); err != nil {
		t.Errorf("a campaign from before the limit: %v", err)
	}
}
