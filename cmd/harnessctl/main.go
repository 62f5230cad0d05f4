// Command harnessctl is the client of harnessd, and models datasets.
package main

import (
	"context"
	"os"

	"harness/internal/cli"
	"harness/internal/heap"
)

func main() {
	heap.Fit()
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}
