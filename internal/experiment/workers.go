package experiment

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"harness/internal/record"
)

// Workers says where trials run. With no pool, that is the daemon's own machine.
type Workers struct {
	// Pools each get a campaign and a dataset of their own.
	Pools []string
	// Mixed lets hosts that differ in hardware or software fill one dataset.
	Mixed bool
}

const maxPools = 16

var poolName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,31}$`)

// CheckPool says whether a pool may have this name.
func CheckPool(name string) error {
	if !poolName.MatchString(name) {
		return fmt.Errorf("%q cannot be a pool's name; use up to 32 letters, digits, dashes and underscores", name)
	}
	return nil
}

func (e *Experiment) readWorkers(n node) {
	w := &e.Workers
	n.read(fields{
		"mixed": func(n node) { w.Mixed = n.flag() },
		"pool": func(n node) {
			for _, item := range n.items() {
				pool := item.text()
				if item.check(CheckPool(pool)); slices.Contains(w.Pools, pool) || len(w.Pools) == maxPools {
					item.fail(fmt.Sprintf("name each pool once, and at most %d", maxPools))
				}
				if w.Pools = append(w.Pools, pool); len(n.items()) > 1 {
					item.check(CheckName(e.Name + "-" + pool))
				}
			}
		},
	})
	if n.present() && len(w.Pools) == 0 {
		n.fail("names no pool; write workers: {pool: NAME}, or leave it out to measure on the daemon's machine")
	}
}

// Pool is the pool of an experiment that has at most one.
func (e *Experiment) Pool() string { return strings.Join(e.Workers.Pools, "") }

// ParseFor reads an experiment and, if it names several pools, narrows it to the campaign of one: NAME-POOL.
func ParseFor(source, pool string, defaults record.Defaults) (*Experiment, error) {
	e, err := parseWith(source, defaults)
	if err != nil || len(e.Workers.Pools) < 2 {
		return e, err
	}
	if !slices.Contains(e.Workers.Pools, pool) {
		return nil, fmt.Errorf("the experiment is for the pools %s; submit it once for each, naming it as the pool", strings.Join(e.Workers.Pools, ", "))
	}
	e.Name, e.Workers.Pools = e.Name+"-"+pool, []string{pool}
	return e, nil
}
