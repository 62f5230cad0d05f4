// Package builtin is the one table of engines, testbeds and workloads, and the only package that imports them.
package builtin

import (
	"context"
	"errors"

	"harness/internal/engine"
	"harness/internal/engine/mysql"
	"harness/internal/engine/postgres"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/testbed/external"
	"harness/internal/testbed/libvirt"
	"harness/internal/testbed/local"
	"harness/internal/tpcc"
	"harness/internal/workload"
	"harness/internal/workload/command"
	"harness/internal/workload/rubis"
	"harness/internal/workload/sql"
	"harness/internal/workload/tpcw"
)

// Kinds lists the default engine and the default testbed first.
func Kinds() experiment.Kinds {
	return experiment.Kinds{
		Engines: engine.Table{
			mysql.Engine{},
			postgres.Engine{},
		},
		Testbeds: []testbed.Kind{
			local.Kind(),
			libvirt.Kind(),
			external.Kind(),
		},
		Workloads: []workload.Kind{
			tpcc.WorkloadKind(),
			tpcw.Kind(),
			rubis.Kind(),
			sql.Kind(),
			command.Kind(),
		},
	}
}

// Recover has each kind of testbed undo what a killed daemon left.
func Recover(ctx context.Context, machine *testbed.Machine) (err error) {
	for _, kind := range Kinds().Testbeds {
		if kind.Recover != nil {
			err = errors.Join(err, kind.Recover(ctx, testbed.Site{Machine: machine, Engines: Kinds().Engines}))
		}
	}
	return err
}

// Parse reads a new experiment, with this release's defaults.
func Parse(source string) (*experiment.Experiment, error) {
	return Kinds().Parse(source, experiment.CurrentDefaults())
}

// ParseFor reads the experiment of one campaign.
func ParseFor(submission record.Submission, defaults record.Defaults) (*experiment.Experiment, error) {
	e, err := Kinds().For(submission).Parse(submission.Source, defaults)
	if err != nil {
		return nil, err
	}
	return e, e.Narrow(submission.Pool)
}
