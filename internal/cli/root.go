// Package cli holds the commands of harnessctl, a file each.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"harness/internal/cli/analyze"
)

// Main runs harnessctl and returns its exit status.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{Use: "harnessctl", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(analyze.Commands(analyze.Daemon{})...)
	root.AddCommand(tpccCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(stderr, "harnessctl:", err)
		return 1
	}
	return 0
}
