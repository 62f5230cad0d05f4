package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/workload"
)

// Tenants runs the trials of an experiment with tenants. Each tenant has a bench of its own.
type Tenants struct {
	machine *testbed.Machine
	tenancy *experiment.Tenancy
	benches map[string]*Bench
	Needs   Needs
}

// NewTenants checks that the machine can run each tenant, and each allocation. It changes nothing.
func NewTenants(ctx context.Context, machine *testbed.Machine, tenancy *experiment.Tenancy, sources map[string]record.TenantSource) (*Tenants, error) {
	t := &Tenants{machine: machine, tenancy: tenancy, benches: map[string]*Bench{}}
	for _, tenant := range tenancy.Tenants {
		b, err := NewBench(ctx, machine.ForTenant(tenant.Name), tenancy.Own[tenant.Name], sources[tenant.Campaign].Inputs)
		if err != nil {
			return nil, fmt.Errorf("tenant %s: %w", tenant.Name, err)
		}
		t.benches[tenant.Name] = b
		all, own := &t.Needs, b.Needs
		all.Setup, all.Disk, all.Trial = max(all.Setup, own.Setup), all.Disk+own.Disk, max(all.Trial, own.Trial)
		all.Server, all.Caveats = joinDistinct(all.Server, own.Server), append(all.Caveats, own.Caveats...)
	}
	first := t.benches[tenancy.Tenants[0].Name]
	return t, cmp.Or(checkCapacity(first.host, tenancy.Tenancy, sources), first.requireFree(t.Needs.Disk+Headroom))
}

// Prepare is as a bench's.
func (t *Tenants) Prepare(ctx context.Context, report func(Activity)) (all record.Environment, _ error) {
	for i, tenant := range t.tenancy.Tenants {
		own, err := t.benches[tenant.Name].Prepare(ctx, report)
		if err != nil {
			return all, fmt.Errorf("tenant %s: %w", tenant.Name, err)
		}
		if i == 0 {
			all = own
		} else {
			all = sharedEnvironment(all, own)
		}
	}
	return all, nil
}

// Close is as a bench's.
func (t *Tenants) Close(ctx context.Context) (err error) {
	for _, tenant := range t.tenancy.Tenants {
		err = errors.Join(err, t.benches[tenant.Name].Close(ctx))
	}
	return errors.Join(err, t.machine.ClearScratch())
}

// errTenantFailed ends the other tenants of a trial.
var errTenantFailed = errors.New("a tenant failed")

// Measure runs the tenants of one allocation together, and is otherwise as a bench's.
func (t *Tenants) Measure(ctx context.Context, config dataset.Config, seed uint64, report func(Activity)) (Result, error) {
	shares := t.tenancy.Allocation(config[record.AllocationParameter].String()).Shares
	loads := 0
	for _, share := range shares {
		if t.benches[share.Tenant].experiment.Mode == workload.Timed {
			loads++
		}
	}
	started, m := time.Now(), newMeeting(loads, len(shares)-loads)
	parts, reports := make([]tenantResult, len(shares)), slowestPhase(len(shares), report)
	group, together := errgroup.WithContext(ctx)
	for i, share := range shares {
		group.Go(func() error {
			// Tenants of one campaign would otherwise send the same transactions.
			own := record.Trial{Config: share.Config, Seed: seed + uint64(i)}
			result, err := t.benches[share.Tenant].attend(together, m, own, reports[i])
			parts[i] = tenantResult{t.tenancy.Tenant(share.Tenant), result}
			if err == nil && result.Fault != nil && !m.over() {
				return errTenantFailed
			}
			return err
		})
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	if err != nil && !errors.Is(err, errTenantFailed) {
		return Result{}, err
	}
	result := combine(parts, t.tenancy.HasTotal())
	result.Config, result.Seed, result.Started, result.Elapsed = config, seed, started, time.Since(started)
	return result, ctx.Err()
}

// attend makes one tenant's trial. A job also runs, unmeasured, while the others warm up and until they have ended.
func (b *Bench) attend(ctx context.Context, m meeting, own record.Trial, report func(Activity)) (Result, error) {
	joined := m.join()
	measure := func() (Result, error) {
		b.company = joined
		defer func() { b.company = nil }()
		return b.Measure(ctx, own.Config, own.Seed, report)
	}
	if b.experiment.Mode == workload.Timed {
		return measure()
	}
	report(Activity{Phase: Settling})
	select {
	case <-m.started.open:
	case <-ctx.Done():
	}
	early := Result{Run: record.Run{Host: b.host.Name, Fault: b.fill(ctx, own, m.settled)}}
	if early.Fault != nil {
		return early, ctx.Err()
	}
	result, err := measure()
	if err != nil || result.Fault != nil {
		return result, err
	}
	joined.measured()
	result.Fault = b.fill(ctx, own, m.measured, m.closed)
	return result, nil
}

// fill runs a job again and again until some barriers are open. It returns the fault of a run that failed.
func (b *Bench) fill(ctx context.Context, own record.Trial, until ...*barrier) *record.Fault {
	filling, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		for _, each := range until {
			select {
			case <-each.open:
			case <-filling.Done():
			}
		}
	}()
	for filling.Err() == nil && slices.ContainsFunc(until, func(each *barrier) bool { return !each.isOpen() }) {
		err := b.attempt(filling, &Result{Run: record.Run{Config: own.Config, Seed: own.Seed}}, func(Activity) {})
		if err != nil && filling.Err() == nil && !record.AsFault(err).Measured() {
			return record.AsFault(err)
		}
	}
	return nil
}

// slowestPhase gives each tenant a function to report to, and passes on the phase of the one that is furthest behind.
func slowestPhase(tenants int, report func(Activity)) (reports []func(Activity)) {
	order := []Phase{Restoring, Warming, Settling, Measuring, Verifying}
	var mu sync.Mutex
	reached := make([]int, tenants)
	for i := range tenants {
		reports = append(reports, func(activity Activity) {
			mu.Lock()
			defer mu.Unlock()
			reached[i] = max(0, slices.Index(order, activity.Phase))
			report(Activity{Phase: order[slices.Min(reached)]})
		})
	}
	return reports
}
