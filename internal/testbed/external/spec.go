// Package external is the testbed of a database server that harness did not start, and never stops.
// It notes each change on the disk before it makes it, so that it can be undone after any kind of end.
package external

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"strings"

	"harness/internal/dataset"
	"harness/internal/parameter"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/testbed"
)

// Kind is for the table of kinds.
func Kind() testbed.Kind {
	return testbed.Kind{Name: "external", Keys: []string{"dsn", "pid", "cgroup", "unit"}, Decode: decode, Recover: recoverAll}
}

// Spec is the testbed section.
type Spec struct {
	DSN    string
	Target Target
}

// Target leads to the server's processes on this machine. The zero Target leads nowhere.
type Target struct {
	By   TargetKey
	Name string
}

// TargetKey is the key that gives a target.
type TargetKey string

// The keys.
const (
	PID    TargetKey = "pid"
	Cgroup TargetKey = "cgroup"
	Unit   TargetKey = "unit"
)

func (t Target) given() bool    { return t != Target{} }
func (t Target) String() string { return fmt.Sprintf("%s %s", t.By, t.Name) }

func decode(n section.Node, common section.Fields, _ record.Defaults) testbed.Spec {
	var s Spec
	known := maps.Clone(common)
	delete(known, dataset.Server)
	known["dsn"] = func(n section.Node) {
		s.DSN = n.Text()
		n.Conceal(conceal(s.DSN))
	}
	for _, key := range []TargetKey{PID, Cgroup, Unit} {
		known[string(key)] = func(n section.Node) {
			if s.Target.given() {
				n.Fail(fmt.Sprintf("and %s both name the server; remove one of the two", s.Target.By))
			}
			if s.Target = (Target{key, n.Text()}); key == PID {
				n.Integer(1, math.MaxInt32)
			}
		}
	}
	if n.Read(known); s.DSN == "" {
		n.Fail(`needs a dsn, such as "root@tcp(127.0.0.1:3306)/bench" or postgres://postgres@127.0.0.1/bench`)
	}
	return s
}

var (
	scheme   = regexp.MustCompile(`^\w+://`)
	inLogin  = regexp.MustCompile(`(?s)^([^:]*:).*@`)
	inOption = regexp.MustCompile(`(?i)(password=)[^&]*`)
)

// conceal errs on the side of hiding too much.
func conceal(dsn string) string {
	start := scheme.FindString(dsn)
	rest := inOption.ReplaceAllString(strings.TrimPrefix(dsn, start), "${1}"+testbed.Password)
	return start + inLogin.ReplaceAllString(rest, "${1}"+testbed.Password+"@")
}

func rateLimits() parameter.Readers {
	return parameter.BuiltIn(dataset.CPU, dataset.IO, dataset.IORead, dataset.IOWrite, dataset.IOPS)
}

func (s Spec) Offer() testbed.Offer {
	offer := testbed.Offer{Limits: parameter.Readers{}, KeepsServers: true, RunningServer: true}
	if s.Target.given() {
		offer.Limits = rateLimits()
	}
	return offer
}

func (Spec) Misplaced(name string) error {
	switch {
	case rateLimits()[name] != nil:
		return errors.New("would limit nothing, as harness does not know the server's processes; give the testbed a pid, a cgroup or a unit")
	case name == dataset.Memory, name == dataset.PageCache:
		return errors.New("could get a running server killed, so an external one takes no such limit; leave it out")
	case name == dataset.CPUSet:
		return errors.New("would lose any affinity that an external server has of its own; use cpu")
	case name == dataset.Server:
		return errors.New("is the one that the dsn leads to; measure each in a campaign of its own, and use `harnessctl compare`")
	}
	return nil
}
