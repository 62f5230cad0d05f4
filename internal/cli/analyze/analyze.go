// Package analyze holds the harnessctl commands that work on datasets. Given
// files, they need neither the daemon nor root.
package analyze

import (
	"context"

	"github.com/spf13/cobra"

	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/remedy"
	"harness/internal/results"
)

// Daemon is how commands reach stored datasets.
type Daemon struct {
	// Fetch returns a dataset with the named metric, or its main one for "".
	Fetch func(ctx context.Context, name, metric string) (library.Stored, error)
	// Import stores a dataset under its name.
	Import func(ctx context.Context, data dataset.Dataset) error
	// Measure follows an experiment of tenants to its end, and returns them as the daemon read them, with the runs.
	Measure func(cmd *cobra.Command, file string) (record.Tenancy, []results.JudgedRun, error)
	// Library connects to the stored templates and models.
	Library func() Library
}

// Library is the daemon's stored templates and models.
type Library interface {
	Templates(ctx context.Context, name string) (record.Templates, error)
	AllTemplates(ctx context.Context) ([]record.Templates, error)
	SaveTemplates(ctx context.Context, templates record.Templates) error
	DeleteTemplates(ctx context.Context, name string) error
	Model(ctx context.Context, name string) (record.SavedModel, error)
	Models(ctx context.Context) ([]record.ModelSummary, error)
	SaveModel(ctx context.Context, saved record.SavedModel) error
	DeleteModel(ctx context.Context, name string) error
}

// Commands returns the commands of this package.
func Commands(daemon Daemon) []*cobra.Command {
	return withRemedies(
		describeCommand(daemon),
		importCommand(daemon),
		predictCommand(daemon),
		nextCommand(daemon),
		evaluateCommand(daemon),
		sensitivityCommand(daemon),
		compareCommand(daemon),
		regionsCommand(daemon),
		templatesCommand(daemon),
		modelsCommand(daemon),
	)
}

// withRemedies has each command name the flag that puts its error right.
func withRemedies(commands ...*cobra.Command) []*cobra.Command {
	for _, cmd := range commands {
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error { return remedy.Add(run(cmd, args)) }
	}
	return commands
}
