package daemon

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/flagset"
	"harness/internal/testbed"
	"harness/internal/version"
)

// Command returns harnessd's command.
func Command() *cobra.Command {
	var options Options
	cmd := &cobra.Command{
		Use:   "harnessd",
		Short: "Run measurement campaigns on this machine",
		Long: `harnessd runs measurement campaigns on this machine, for harnessctl. It needs root
to make cgroups. Whoever can use its socket, or has its full token, can run
programs on this machine.`,
		Version: version.String(), Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
	}
	flags := cmd.Flags()
	flags.StringVar(&options.DataDir, "data-dir", testbed.DefaultDir, "where the store and the measured data live; its disk is the one throttled")
	flags.StringVar(&options.Socket, "socket", cmp.Or(os.Getenv("HARNESS_SOCKET"), api.DefaultSocket), "the Unix socket to listen on")
	flags.StringVar(&options.SocketGroup, "socket-group", os.Getenv("HARNESS_SOCKET_GROUP"), "a group that may use the socket, besides root, or set HARNESS_SOCKET_GROUP")
	flags.StringVar(&options.User, "user", cmp.Or(os.Getenv("HARNESS_USER"), testbed.DefaultUser), "the unprivileged account that runs servers and workloads, or set HARNESS_USER")
	options.TCP.addFlags(flags)
	options.Pool.AddFlags(flags)
	logFormat := flags.String("log-format", "text", "the form of the log on standard error: text or json")
	logLevel := flags.String("log-level", "info", "the least that is logged: debug, info, warn or error")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		log, err := newLog(cmd.ErrOrStderr(), *logFormat, *logLevel)
		if err != nil {
			return err
		}
		endings := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
		// Under nohup, a closed terminal must not end the daemon.
		if !signal.Ignored(syscall.SIGHUP) {
			endings = append(endings, syscall.SIGHUP)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), endings...)
		defer stop()
		return Run(ctx, options, log)
	}
	flagset.RefuseRepeats(cmd)
	return cmd
}

func newLog(w io.Writer, format, level string) (*slog.Logger, error) {
	var least slog.Level
	if least.UnmarshalText([]byte(level)) != nil {
		return nil, fmt.Errorf("--log-level cannot be %q; use debug, info, warn or error", level)
	}
	options := &slog.HandlerOptions{Level: least}
	switch format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("--log-format cannot be %q; use text or json", format)
}
