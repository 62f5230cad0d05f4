// Package cli holds the commands of harnessctl, a file each.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/cli/analyze"
	"harness/internal/dataset"
	"harness/internal/version"
)

// connect returns a client for the socket that the command line names.
type connect func() *api.Client

// Main runs harnessctl and returns its exit status.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := Root()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(stderr, "harnessctl:", err)
		return 1
	}
	return 0
}

// Root returns the tree of commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:     "harnessctl",
		Short:   "Measure a workload under resource limits, and model the rest from few samples",
		Version: version.String(), SilenceUsage: true, SilenceErrors: true,
	}
	socket := root.PersistentFlags().String("socket", cmp.Or(os.Getenv("HARNESS_SOCKET"), api.DefaultSocket), "the daemon's socket, or set HARNESS_SOCKET")
	client := func() *api.Client { return api.NewClient(*socket) }
	add := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	add("Measuring:", doctorCommand(client), initCommand(), planCommand(client), runCommand(client), listCommand(client), statusCommand(client),
		watchCommand(client), pauseCommand(client), resumeCommand(client), cancelCommand(client), tpccCommand())
	add("Datasets and models:", append(analyze.Commands(storedDatasets(client)), exportCommand(client), backupCommand(client), deleteCommand(client))...)
	return root
}

func storedDatasets(client connect) analyze.Daemon {
	return analyze.Daemon{
		Fetch: func(ctx context.Context, name, metric string) (analyze.Stored, error) {
			stored, err := client().Dataset(ctx, name, metric)
			return analyze.Stored(stored), err
		},
		Import: func(ctx context.Context, data dataset.Dataset) error { return client().Import(ctx, data) },
	}
}

// oneArgument asks for exactly the argument that the command's usage line names.
func oneArgument(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("usage: %s", cmd.UseLine())
	}
	return nil
}
