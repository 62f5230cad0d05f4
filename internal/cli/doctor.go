package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/cli/output"
	"harness/internal/doctor"
	"harness/internal/testbed"
)

func doctorCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try the machine for a few seconds: do limits bind, how noisy is it, what is missing",
		Long: `Try the daemon's machine for a few seconds. With no daemon, or with --data-dir,
it tries this machine itself, which needs root.`,
		Args: cobra.NoArgs,
	}
	dataDir := cmd.Flags().String("data-dir", "", "try this directory's disk, without the daemon")
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		var findings []doctor.Finding
		if *dataDir == "" {
			findings, err = client().Doctor(cmd.Context())
		}
		if errors.Is(err, api.ErrNoDaemon) {
			output.Warn(cmd, err.Error())
		}
		if *dataDir != "" || errors.Is(err, api.ErrNoDaemon) {
			findings, err = examineHere(cmd.Context(), cmp.Or(*dataDir, testbed.DefaultDir))
		}
		if err != nil {
			return err
		}
		rows := output.NewRows(cmd.OutOrStdout(), *format, "check", "result", "detail", "remedy")
		failed := 0
		for _, f := range findings {
			rows.Add(output.Text(f.Check), output.Text(string(f.Verdict)), output.Text(f.Detail), output.Text(f.Remedy))
			if f.Verdict == doctor.Failure {
				failed++
			}
		}
		if err := rows.Close(); err != nil || failed == 0 {
			return err
		}
		return fmt.Errorf("%d of %d checks failed", failed, len(findings))
	}
	return cmd
}

// examineHere works in a folder of its own, on the disk that holds or would hold the directory.
func examineHere(ctx context.Context, dir string) ([]doctor.Finding, error) {
	if testbed.Measuring(dir) {
		return nil, fmt.Errorf("a campaign is measuring in %s, and this would disturb it; pause it first", dir)
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	for _, err := os.Stat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	own, err := os.MkdirTemp(dir, "harness-doctor-")
	if err != nil {
		return nil, fmt.Errorf("%w; run doctor with sudo, or start harnessd first", err)
	}
	defer os.RemoveAll(own)
	machine, err := testbed.OpenMachine(own, testbed.DefaultUser)
	if err != nil {
		return nil, err
	}
	findings := doctor.Examine(ctx, machine)
	return findings, ctx.Err()
}
