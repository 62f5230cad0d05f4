// Package heap keeps the garbage collector within the memory that a program has.
package heap

import "github.com/KimMachineGun/automemlimit/memlimit"

// Fit sets the collector's goal from the program's cgroup, or else from the machine, unless GOMEMLIMIT does.
func Fit() {
	// Without a goal, the heap only grows to twice what is in use.
	_, _ = memlimit.Set(memlimit.WithRatio(0.8), memlimit.WithProvider(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)))
}
