package experiment

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"harness/internal/dataset"
	"harness/internal/quantity"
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
		return fmt.Errorf("set %s with the %s parameter", name, BufferPool)
	case slices.Contains(reserved, name):
		return fmt.Errorf("the testbed sets %s itself; remove it", name)
	}
	return nil
}

// serverValue reads a variable's level. A size is stored in bytes, as the server shows it.
func serverValue(n node) dataset.Value {
	if size, err := quantity.ParseBytes(n.text()); err == nil {
		return dataset.Number(float64(size))
	}
	return plainValue(n.text())
}

func plainValue(text string) dataset.Value {
	if on, ok := parseFlag(text); ok {
		return dataset.Bool(on)
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return dataset.Number(number)
	}
	return dataset.Category(text)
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
