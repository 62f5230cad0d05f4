// Package cli holds the commands of harnessctl, a file each.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"harness/internal/cli/analyze"
	"harness/internal/flagset"
	"harness/internal/version"
)

// Main runs harnessctl and returns its exit status.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := Root()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(stderr, "harnessctl:", err)
		if errors.Is(err, analyze.ErrWorse) || errors.Is(err, analyze.ErrUnverified) {
			return 3
		}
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
	client := addConnectionFlags(root)
	add := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	add("Measuring:", doctorCommand(client), initCommand(), schemaCommand(), planCommand(client), runCommand(client), listCommand(client), statusCommand(client),
		showCommand(client), logCommand(client), watchCommand(client), reportCommand(client), pauseCommand(client), resumeCommand(client), cancelCommand(client), workersCommand(client), tpccCommand())
	stored := storedDatasets(client)
	add("Datasets and models:", append(analyze.Commands(stored), exportCommand(client), backupCommand(client), deleteCommand(client))...)
	add("Decisions:", analyze.Decisions(stored)...)
	flagset.RefuseRepeats(root)
	return root
}

// oneArgument asks for exactly the argument that the command's usage line names.
func oneArgument(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("usage: %s", cmd.UseLine())
	}
	return nil
}
