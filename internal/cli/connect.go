package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"harness/internal/api"
)

// connect returns a client for the daemon that the command line names.
type connect func() *api.Client

func addConnectionFlags(root *cobra.Command) connect {
	socket := root.PersistentFlags().String("socket", cmp.Or(os.Getenv("HARNESS_SOCKET"), api.DefaultSocket), "the daemon's socket, or set HARNESS_SOCKET")
	return func() *api.Client { return api.NewClient(*socket) }
}
