package trial

import (
	"context"
	"strings"
	"testing"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/testbed"
)

// replaced is a site whose server is no longer the one that was prepared.
type replaced struct{ site }

func (replaced) with(_ context.Context, _ dataset.Config, _ testbed.Settings, use func(rig, *testbed.Client) error) error {
	return use(nil, &testbed.Client{Variables: map[string]string{"version": "11.4.2"}})
}

func TestAnUpgradedServerIsNotMeasured(t *testing.T) {
	d := database{Bench: &Bench{experiment: &experiment.Experiment{TPCC: &record.TPCC{}}}, site: replaced{}, version: "10.11.6"}
	if err := d.measure(t.Context(), "", &Result{}, nil); err == nil || !strings.Contains(err.Error(), "was 10.11.6 when the campaign began, and is now 11.4.2") {
		t.Error(err)
	}
}
