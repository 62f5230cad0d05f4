// Package doctor tries a machine for a few seconds, to find out whether its measurements can be trusted.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"harness/internal/actuator"
	"harness/internal/builtin"
	"harness/internal/collector"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

// Verdict is how a check went.
type Verdict string

// A failure rules out some experiments; a warning only makes them slower or noisier.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Failure Verdict = "failed"
)

// Finding is one check's result.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"result"`
	Detail  string  `json:"detail"`
	Remedy  string  `json:"remedy,omitempty"`
}

// Examine runs every check that the machine allows.
func Examine(ctx context.Context, m *testbed.Machine) []Finding {
	noise := checkNoise(ctx)
	findings := []Finding{checkCgroups(m)}
	if findings[0].Verdict == OK {
		findings = append(findings, checkCPU(ctx, m))
		findings = append(findings, checkDisk(ctx, m)...)
		findings = append(findings, checkTestbeds(ctx, m)...)
	}
	return slices.Concat(findings, []Finding{checkSpace(m)}, noise)
}

// failure takes an error that ends in its remedy.
func failure(check string, err error) Finding {
	detail, remedy, _ := strings.Cut(err.Error(), "; ")
	return Finding{check, Failure, detail, remedy}
}

func checkCgroups(m *testbed.Machine) Finding {
	group, err := m.Group("doctor")
	if err == nil {
		err = group.Remove()
	}
	if err != nil {
		return failure("cgroups", err)
	}
	return Finding{Check: "cgroups", Verdict: OK, Detail: fmt.Sprintf("version %d, and writable", m.Cgroups.Version())}
}

// checkTestbeds finds only warnings, since an experiment needs just one testbed, and may need no server.
func checkTestbeds(ctx context.Context, m *testbed.Machine) (findings []Finding) {
	host, err := collector.Fingerprint()
	if err != nil {
		return []Finding{failure("host", err)}
	}
	kinds := builtin.Kinds()
	for _, kind := range kinds.Testbeds {
		if kind.Examine == nil {
			continue
		}
		for _, check := range kind.Examine(ctx, testbed.Site{Machine: m, Host: host, Engines: kinds.Engines}) {
			finding := Finding{Check: check.Name, Verdict: OK, Detail: check.Detail}
			if check.Err != nil {
				finding = failure(check.Name, check.Err)
				finding.Verdict = Warning
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

func checkSpace(m *testbed.Machine) Finding {
	free, err := m.Free()
	if err != nil {
		return failure("disk space", err)
	}
	finding := Finding{Check: "disk space", Verdict: OK, Detail: fmt.Sprintf("%v free", free)}
	if free < 2*quantity.GiB {
		finding.Verdict, finding.Remedy = Warning, "free some; a database takes about 200MiB a warehouse, and 600MiB besides"
	}
	return finding
}

func checkCPU(ctx context.Context, m *testbed.Machine) Finding {
	const quota quantity.Cores = 0.25
	use, err := strain(ctx, m, "/", actuator.Limits{CPU: quota}, "while :; do :; done")
	if err != nil {
		return failure("cpu limit", err)
	}
	return binds("cpu limit", float64(use.CPU/quota), fmt.Sprintf("a busy loop used %v of a core under a quota of %v", use.CPU, quota))
}

func checkDisk(ctx context.Context, m *testbed.Machine) []Finding {
	const limit = quantity.Bandwidth(4 * quantity.MiB)
	if m.DiskErr != nil {
		return []Finding{failure("io limit", m.DiskErr)}
	}
	dir, err := m.Workspace("doctor")
	if err != nil {
		return []Finding{failure("io limit", err)}
	}
	defer func() { _ = m.ClearScratch() }() // The next campaign or start clears it too.
	var findings []Finding
	// Each loop moves the same 2 MiB file for as long as it is let.
	for _, probe := range []struct {
		check, loop string
		used        func(record.Use) quantity.Bandwidth
	}{
		{"write limit", "if=/dev/urandom of=probe oflag=direct conv=notrunc", func(u record.Use) quantity.Bandwidth { return u.Write }},
		{"read limit", "if=probe of=/dev/null iflag=direct", func(u record.Use) quantity.Bandwidth { return u.Read }},
	} {
		use, err := strain(ctx, m, dir, actuator.Limits{Read: limit, Write: limit}, "while dd bs=64K count=32 status=none "+probe.loop+"; do :; done")
		if err != nil {
			return append(findings, failure(probe.check, fmt.Errorf("%w; use a filesystem with direct IO, such as ext4 or XFS", err)))
		}
		detail := fmt.Sprintf("direct IO on %s moved %v under a limit of %v", m.Disk.Name, probe.used(use), limit)
		findings = append(findings, binds(probe.check, float64(probe.used(use))/float64(limit), detail))
	}
	return findings
}

// binds judges use as a share of its limit.
func binds(check string, share float64, detail string) Finding {
	switch {
	case share > 1.15:
		return Finding{check, Failure, detail, "this kernel does not enforce the limit; use another kernel or host"}
	case share < 0.01:
		return Finding{check, Failure, detail, "the kernel does not count this use against the cgroup; put the data directory on ext4 or XFS on a plain disk"}
	case share < 0.85:
		return Finding{check, Warning, detail, "something else holds it below the limit; stop other work and try again"}
	}
	return Finding{Check: check, Verdict: OK, Detail: detail}
}

// strain meters a shell loop that would use all that it could get.
func strain(ctx context.Context, m *testbed.Machine, dir string, limits actuator.Limits, loop string) (_ record.Use, err error) {
	const settle, span = 200 * time.Millisecond, 1500 * time.Millisecond
	group, err := m.Group("doctor")
	if err != nil {
		return record.Use{}, err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()
	if err := group.Apply(limits); err != nil {
		return record.Use{}, err
	}
	printed := process.NewTail(quantity.KiB)
	p, err := m.Launch(group, testbed.Program{Args: []string{"sh", "-c", loop}, Dir: dir, Stderr: printed})
	if err != nil {
		return record.Use{}, err
	}
	time.Sleep(settle)
	tracing := collector.Start(group.Usage)
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case <-p.Exited():
		p.Wait()
		err = fmt.Errorf("the probe stopped: %s", strings.TrimSpace(printed.String()))
	case <-time.After(span):
	}
	trace, traceErr := tracing.Stop()
	return trace.Mean, errors.Join(err, traceErr)
}
