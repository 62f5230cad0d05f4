// Package analyze holds the harnessctl commands that work on datasets. Given
// files, they need neither the daemon nor root.
package analyze

import (
	"context"

	"github.com/spf13/cobra"

	"harness/internal/dataset"
)

// Stored is a dataset that the daemon holds.
type Stored struct {
	Dataset dataset.Dataset
	// Space and Legacy are those of the campaign that filled the dataset, and
	// are empty for an imported one.
	Space  []dataset.Config
	Legacy []dataset.Dataset
}

// Daemon is how commands reach stored datasets.
type Daemon struct {
	// Fetch returns a dataset with the named metric, or its main one for "".
	Fetch func(ctx context.Context, name, metric string) (Stored, error)
	// Import stores a dataset under its name.
	Import func(ctx context.Context, data dataset.Dataset) error
}

// Commands returns the commands of this package.
func Commands(daemon Daemon) []*cobra.Command {
	return []*cobra.Command{
		describeCommand(daemon),
		importCommand(daemon),
		predictCommand(daemon),
		nextCommand(daemon),
		evaluateCommand(daemon),
		sensitivityCommand(daemon),
	}
}
