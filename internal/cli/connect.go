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
	flags := root.PersistentFlags()
	socket := flags.String("socket", "", "the daemon's socket, or set HARNESS_SOCKET (default "+api.DefaultSocket+")")
	url := flags.String("url", "", "a daemon's TCP address, such as https://host:7433, or set HARNESS_URL")
	tokenFile := flags.String("token-file", "", "a file with the token for --url, or set "+api.TokenVariable+" to the token")
	caFile := flags.String("tls-ca", "", "a PEM file with the certificate to trust for --url, or set HARNESS_TLS_CA")
	return func() *api.Client {
		address := api.Address{Socket: *socket, URL: *url, TokenFile: *tokenFile, CAFile: cmp.Or(*caFile, os.Getenv("HARNESS_TLS_CA"))}
		// Either flag overrules both variables.
		if address.Socket == "" && address.URL == "" {
			address.Socket, address.URL = os.Getenv("HARNESS_SOCKET"), os.Getenv("HARNESS_URL")
		}
		if address.URL == "" {
			address.Socket = cmp.Or(address.Socket, api.DefaultSocket)
		}
		return api.NewClient(address)
	}
}
