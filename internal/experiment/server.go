package experiment

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"harness/internal/dataset"
)

// ServerPrefix starts the name of a parameter that sets a server variable.
const ServerPrefix = "server."

var variablePattern = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)

func checkVariable(name string) error {
	// These would move the server's files or its door out of the testbed.
	reserved := []string{
		"datadir", "tmpdir", "socket", "pid_file", "user", "port", "bind_address", "skip_networking", "log_error", "mysqlx",
		"innodb_data_home_dir", "innodb_log_group_home_dir", "innodb_undo_directory", "innodb_doublewrite_dir",
	}
	switch {
	case !variablePattern.MatchString(name):
		return fmt.Errorf("%q is not a server variable; spell it as SHOW VARIABLES does, such as innodb_io_capacity", name)
	case name == "innodb_buffer_pool_size":
		return fmt.Errorf("set %s with the %s parameter", name, dataset.BufferPool)
	case slices.Contains(reserved, name):
		return fmt.Errorf("the testbed sets %s itself; remove it", name)
	}
	return nil
}

// Variables is the server variables that a configuration sets, with the testbed's.
func (e *Experiment) Variables(config dataset.Config) map[string]dataset.Value {
	variables := maps.Clone(e.Testbed.Settings)
	for name, value := range config {
		if variable, ok := strings.CutPrefix(name, ServerPrefix); ok {
			variables[variable] = value
		}
	}
	return variables
}
