package testbed

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"time"

	"harness/internal/dataset"
)

var refusedOption = regexp.MustCompile(`\[ERROR\].*((?:unknown variable|Error while setting value) '.*')`)

// CheckVariables has the server's program read each set of variables as its options, without starting a server.
// That finds an unknown name or a value that does not parse. Only a running server shows a value that it adjusts.
func (m *Machine) CheckVariables(ctx context.Context, server Server, sets []map[string]dataset.Value) error {
	var flags []string
	for _, variables := range sets {
		flags = append(flags, variableFlags(variables)...)
	}
	if flags == nil {
		return nil
	}
	// MariaDB would otherwise look into the data directory of the system's own server.
	args := append([]string{server.Path, "--no-defaults", "--datadir=/nonexistent"}, flags...)
	if server.Flavor == MySQL {
		args = append(args, "--validate-config")
	} else {
		args = append(args, "--help", "--verbose")
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	// The exit status says little: it is 0 after some refusals, and not 0 for want of the data directory.
	complaints, _ := m.Run(ctx, Program{Args: args, Dir: "/", Stdout: io.Discard})
	if found := refusedOption.FindStringSubmatch(complaints); found != nil {
		return fmt.Errorf("%v refuses a server variable: %s; spell names and values as SHOW VARIABLES does", server, found[1])
	}
	return nil
}
