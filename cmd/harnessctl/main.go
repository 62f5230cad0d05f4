// Command harnessctl is the client of harnessd, and models datasets.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"harness/internal/cli"
)

func main() {
	// The largest table then fits a machine of 512 MiB. It is a goal for the garbage collector, and no limit on the work.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(440 << 20)
	}
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}
