package experiment

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"harness/internal/section"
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

func (p *parser) readWorkers(n section.Node) {
	w := &p.Workers
	n.Read(section.Fields{
		"mixed": func(n section.Node) { w.Mixed = n.Flag() },
		"pool": func(n section.Node) {
			for _, item := range n.Items() {
				pool := item.Text()
				item.Check(CheckPool(pool))
				if slices.Contains(w.Pools, pool) || len(w.Pools) == maxPools {
					item.Fail(fmt.Sprintf("name each pool once, and at most %d", maxPools))
				}
				w.Pools = append(w.Pools, pool)
				if len(n.Items()) > 1 {
					item.Check(CheckName(p.Name + "-" + pool))
				}
			}
		},
	})
	if n.Present() && p.Testbed.Offer().RunningServer {
		n.Fail("would all drive the one external server, and disturb each other; leave them out")
	}
	if n.Present() && len(w.Pools) == 0 {
		n.Fail("names no pool; write workers: {pool: NAME}, or leave it out to measure on the daemon's machine")
	}
}

// Pool is the pool of an experiment that has at most one.
func (e *Experiment) Pool() string { return strings.Join(e.Workers.Pools, "") }

// Narrow makes an experiment that names several pools into the campaign of one: NAME-POOL.
func (e *Experiment) Narrow(pool string) error {
	if len(e.Workers.Pools) < 2 {
		return nil
	}
	if !slices.Contains(e.Workers.Pools, pool) {
		return fmt.Errorf("the experiment is for the pools %s; submit it once for each, naming it as the pool", strings.Join(e.Workers.Pools, ", "))
	}
	e.Name, e.Workers.Pools = e.Name+"-"+pool, []string{pool}
	return nil
}
