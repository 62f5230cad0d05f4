// Package version names this build. It imports nothing else from the project.
package version

import "runtime/debug"

// stamped is set by scripts/build and scripts/package with the linker's -X flag.
var stamped string

// String is the stamped version, or else what the Go toolchain recorded.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && stamped == "" {
		return info.Main.Version
	}
	return stamped
}
