package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/builtin"
	"harness/internal/cli/output"
	"harness/internal/engine"
	"harness/internal/record"
	"harness/internal/tpcc"
)

// tpccFlags are those that load, run and check share.
type tpccFlags struct {
	dsn        string
	database   engine.Database
	warehouses int
	seed       uint64
}

func tpccCommand() *cobra.Command {
	var flags tpccFlags
	cmd := &cobra.Command{
		Use:   "tpcc",
		Short: "Load, drive and check a TPC-C-like database on MariaDB, MySQL or PostgreSQL",
		Long: `Load, drive and check a TPC-C-like database on any MariaDB, MySQL or PostgreSQL
server, without the daemon. The figures are not audited TPC-C results.`,
		Example: `  harnessctl tpcc load  --dsn 'user:password@tcp(127.0.0.1:3306)/tpcc' --warehouses 2
  harnessctl tpcc load  --dsn postgres://user:password@127.0.0.1:5432/tpcc --warehouses 2
  harnessctl tpcc run   --dsn ... --warehouses 2 --connections 8 --duration 1m
  harnessctl tpcc check --dsn ... --warehouses 2`,
	}
	cmd.PersistentFlags().StringVar(&flags.dsn, "dsn", "", "the database, as user:password@tcp(host:port)/name, user@unix(/socket)/name or postgres://user:password@host:port/name")
	cmd.PersistentFlags().IntVar(&flags.warehouses, "warehouses", 0, "the database's size (default 1 for load, and all that it has for run and check)")
	cmd.PersistentFlags().Uint64Var(&flags.seed, "seed", 1, "seed of the data and of the transactions' inputs")
	for _, sub := range []*cobra.Command{tpccLoadCommand(&flags), tpccRunCommand(&flags), tpccCheckCommand(&flags)} {
		sub.Args = cobra.NoArgs
		sub.PreRunE = func(cmd *cobra.Command, _ []string) error { return withTPCCAdvice(flags.resolve(cmd)) }
		cmd.AddCommand(sub)
	}
	return cmd
}

// resolve finds the database, and its size unless a flag gives one.
func (f *tpccFlags) resolve(cmd *cobra.Command) (err error) {
	if f.dsn == "" {
		return errors.New("say which database with --dsn, such as user:password@tcp(127.0.0.1:3306)/tpcc or postgres://user:password@127.0.0.1/tpcc")
	}
	f.database, err = builtin.Kinds().Engines.ParseDSN(f.dsn)
	switch {
	case err != nil || cmd.Flags().Changed("warehouses"):
	case cmd.Name() == "load":
		f.warehouses = 1
	default:
		f.warehouses, err = tpcc.Warehouses(cmd.Context(), f.database)
	}
	return err
}

// withTPCCAdvice adds the command or the flag that would get past an error.
func withTPCCAdvice(err error) error {
	if size, ok := errors.AsType[*tpcc.SizeError](err); ok && size.Loaded > 0 {
		return fmt.Errorf("%w; pass --warehouses %d", err, size.Loaded)
	}
	table, ok := errors.AsType[*tpcc.TableError](err)
	if !ok {
		return err
	}
	advice := map[tpcc.TableState]string{
		tpcc.Missing:    "run `harnessctl tpcc load` first",
		tpcc.Unfinished: "run `harnessctl tpcc load --replace`",
		tpcc.Present:    "load into an empty database, or pass --replace to drop the nine tables",
	}
	return fmt.Errorf("%w; %s", err, advice[table.State])
}

func tpccLoadCommand(flags *tpccFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "load", Short: "Create and fill the nine tables"}
	replace := cmd.Flags().Bool("replace", false, "drop the nine tables if they exist")
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		started := time.Now()
		count, err := tpcc.Load(cmd.Context(), flags.database, tpcc.LoadOptions{Warehouses: flags.warehouses, Seed: flags.seed, Replace: *replace})
		if err != nil {
			return withTPCCAdvice(err)
		}
		rows := output.NewRows(cmd.OutOrStdout(), *format, "warehouses", "rows", "seconds")
		rows.Add(output.Count(flags.warehouses), output.Count(int(count)), output.Measured(time.Since(started).Seconds()))
		return rows.Close()
	}
	return cmd
}

func tpccRunCommand(flags *tpccFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "run", Short: "Drive the five transactions and report tpmC"}
	connections := cmd.Flags().Int("connections", 8, "concurrent connections")
	duration := cmd.Flags().Duration("duration", time.Minute, "how long to measure")
	warmup := cmd.Flags().Duration("warmup", 0, "how long to run before measuring")
	think := cmd.Flags().Bool("think-time", false, "add the specification's keying and think times")
	protocolName := cmd.Flags().String("protocol", string(tpcc.Procedures), "send transactions as procedures or batches")
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		protocol, err := tpcc.ParseProtocol(*protocolName)
		if err != nil {
			return err
		}
		if *duration <= 0 || *warmup < 0 {
			return errors.New("--duration must be above zero, and --warmup not below it")
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		// A second signal ends the program without waiting for the transactions in flight.
		context.AfterFunc(ctx, stop)
		result, err := tpcc.Run(ctx, flags.database, tpcc.Options{
			Warehouses: flags.warehouses, Connections: *connections, Seed: flags.seed, Protocol: protocol, ThinkTime: *think,
		}, *warmup, *duration)
		switch {
		case ctx.Err() != nil && result.Seconds > 0:
			return errors.Join(printTPCC(cmd, *format, result), fmt.Errorf("interrupted after %.1f s of %v", result.Seconds, *duration))
		case ctx.Err() != nil:
			return errors.New("interrupted before anything was measured")
		case err != nil:
			return withTPCCAdvice(err)
		}
		if result.Errors > 0 {
			output.Warn(cmd, fmt.Sprintf("%d transactions were given up after repeated lock conflicts; use more warehouses or fewer connections", result.Errors))
		}
		return printTPCC(cmd, *format, result)
	}
	return cmd
}

func printTPCC(cmd *cobra.Command, format output.Format, result record.Transactions) error {
	out := cmd.OutOrStdout()
	if format == output.JSON {
		return output.WriteJSON(out, result)
	}
	if format == output.Table {
		fmt.Fprintf(out, "%.0f tpmC (TPC-C-like, not an audited result)\n%d transactions in %.1f s: %d New-Orders committed, %d rolled back, %d retries, %d errors\n\n",
			result.TpmC, result.Transactions, result.Seconds, result.NewOrders, result.Rollbacks, result.Retries, result.Errors)
	}
	rows := output.NewRows(out, format, "transaction", "count", "tpmC", "mean_ms", "p50_ms", "p90_ms", "p95_ms", "p99_ms", "max_ms")
	for kind, latency := range result.Latencies {
		cells := []output.Cell{output.Text(latency.Transaction), output.Count(int(latency.Count)), {}}
		if tpcc.Kind(kind) == tpcc.NewOrder {
			cells[2] = output.Measured(result.TpmC)
		}
		for _, ms := range []record.Milliseconds{latency.Mean, latency.P50, latency.P90, latency.P95, latency.P99, latency.Max} {
			var cell output.Cell
			if latency.Count > 0 {
				cell = output.Measured(float64(ms))
			}
			cells = append(cells, cell)
		}
		rows.Add(cells...)
	}
	return rows.Close()
}

func tpccCheckCommand(flags *tpccFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "check", Short: "Test the twelve consistency conditions"}
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		findings, err := tpcc.Check(cmd.Context(), flags.database, flags.warehouses)
		if err != nil {
			return withTPCCAdvice(err)
		}
		rows := output.NewRows(cmd.OutOrStdout(), *format, "condition", "result", "violations", "description")
		var broken []int
		for _, f := range findings {
			result := "ok"
			if f.Violations > 0 {
				result, broken = "violated", append(broken, f.Condition)
			}
			rows.Add(output.Count(f.Condition), output.Text(result), output.Count(int(f.Violations)), output.Text(f.Description))
		}
		if err := rows.Close(); err != nil || len(broken) == 0 {
			return err
		}
		return fmt.Errorf("the database breaks consistency conditions %v", broken)
	}
	return cmd
}
