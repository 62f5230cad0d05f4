// Command harnessd runs campaigns on this machine, for harnessctl.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/daemon"
	"harness/internal/version"
)

func main() {
	var options daemon.Options
	cmd := &cobra.Command{
		Use:   "harnessd",
		Short: "Run measurement campaigns on this machine",
		Long: `harnessd runs measurement campaigns on this machine, for harnessctl. It needs root
to make cgroups. Whoever can use its socket can run programs on this machine.`,
		Version: version.String(), Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			endings := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
			// Under nohup, a closed terminal must not end the daemon.
			if !signal.Ignored(syscall.SIGHUP) {
				endings = append(endings, syscall.SIGHUP)
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), endings...)
			defer stop()
			return daemon.Run(ctx, options, slog.New(slog.NewTextHandler(os.Stderr, nil)))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.DataDir, "data-dir", daemon.DefaultDataDir, "where the store and the measured data live; its disk is the one throttled")
	flags.StringVar(&options.Socket, "socket", cmp.Or(os.Getenv("HARNESS_SOCKET"), api.DefaultSocket), "the Unix socket to listen on")
	flags.StringVar(&options.SocketGroup, "socket-group", "", "a group that may use the socket, besides root")
	flags.StringVar(&options.User, "user", daemon.DefaultUser, "the unprivileged account that runs servers and workloads")
	if err := cmd.ExecuteContext(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "harnessd:", err)
		os.Exit(1)
	}
}
