// Command harnessd runs campaigns on this machine, for harnessctl.
package main

import (
	"fmt"
	"os"

	"harness/internal/daemon"
	"harness/internal/heap"
)

func main() {
	heap.Fit()
	if err := daemon.Command().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "harnessd:", err)
		os.Exit(1)
	}
}
