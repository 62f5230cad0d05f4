package trial

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"harness/internal/record"
)

// A tenantResult is empty for a tenant that another's failure ended.
type tenantResult struct {
	tenant record.Tenant
	Result
}

// combine makes one run of the tenants' own.
func combine(parts []tenantResult, hasTotal bool) Result {
	all := Result{Run: record.Run{
		Metrics: map[string]float64{}, Units: map[string]string{}, Files: record.Digests{}, Tenants: map[string]record.TenantRun{},
	}}
	total, complete := 0.0, true
	for _, part := range parts {
		value, measured := part.Metrics[part.tenant.Metric.Name]
		total, complete = total+value, complete && measured
		all.add(part)
	}
	if hasTotal && complete {
		all.Metrics[record.TotalMetric] = total
	}
	// The host's figures are those of the longest window.
	longest := slices.MaxFunc(parts, func(a, b tenantResult) int { return cmp.Compare(a.Use.Span, b.Use.Span) })
	all.Use, all.Trace = longest.Use, slices.Clone(longest.Trace)
	for _, part := range parts {
		if part.tenant.Name == longest.tenant.Name {
			continue
		}
		all.Use = withNeighbour(all.Use, part.Use)
		for second := range all.Trace {
			// A job that has ended goes on unmeasured, much as it did.
			use := part.Use
			if second < len(part.Trace) {
				use = part.Trace[second]
			}
			all.Trace[second] = withNeighbour(all.Trace[second], use)
		}
	}
	return all
}

func (r *Result) add(part tenantResult) {
	name := part.tenant.Name
	r.Tenants[name] = record.TenantRun{Use: part.Use, Bottleneck: part.Bottleneck, Steady: part.Steady, Fault: withoutLog(part.Fault)}
	for metric, value := range part.Metrics {
		r.Metrics[record.MetricOf(name, metric)] = value
	}
	for metric, unit := range part.Units {
		r.Units[record.MetricOf(name, metric)] = unit
	}
	maps.Copy(r.Files, part.Files)
	r.Host = cmp.Or(r.Host, part.Host)
	r.Warmup, r.Utilisation = max(r.Warmup, part.Warmup), max(r.Utilisation, part.Utilisation)
	r.Emulated, r.Unmetered, r.CPUUnmetered = r.Emulated || part.Emulated, r.Unmetered || part.Unmetered, r.CPUUnmetered || part.CPUUnmetered
	if part.Steady != nil && (r.Steady == nil || *r.Steady) {
		r.Steady = part.Steady
	}
	for _, warning := range part.Warnings {
		// A campaign counts the runs with each kind.
		if !slices.ContainsFunc(r.Warnings, func(w record.Warning) bool { return w.Kind == warning.Kind }) {
			r.Warnings = append(r.Warnings, record.Warning{Kind: warning.Kind, Message: "tenant " + name + ": " + warning.Message})
		}
	}
	if fault := part.Fault; fault != nil && (r.Fault == nil || r.Fault.Measured() && !fault.Measured()) {
		r.Fault = &record.Fault{Kind: fault.Kind, Reason: "tenant " + name + ": " + fault.Reason, Log: fault.Log}
	}
}

func withoutLog(fault *record.Fault) *record.Fault {
	if fault == nil {
		return nil
	}
	return &record.Fault{Kind: fault.Kind, Reason: fault.Reason}
}

// withNeighbour adds another tenant's use, which the first had counted among that of other processes.
func withNeighbour(use, other record.Use) record.Use {
	use.CPU, use.OtherCPU, use.Memory = use.CPU+other.CPU, max(0, use.OtherCPU-other.CPU), use.Memory+other.Memory
	use.Read, use.Write = use.Read+other.Read, use.Write+other.Write
	use.ReadIOPS, use.WriteIOPS = use.ReadIOPS+other.ReadIOPS, use.WriteIOPS+other.WriteIOPS
	return use
}

// sharedEnvironment has no server's variables, as each tenant has its own.
func sharedEnvironment(all, own record.Environment) record.Environment {
	all.Server, all.Settings = joinDistinct(all.Server, own.Server), nil
	all.Hypervisor, all.Emulated = cmp.Or(all.Hypervisor, own.Hypervisor), all.Emulated || own.Emulated
	all.GuestShape, all.GuestStamp = joinDistinct(all.GuestShape, own.GuestShape), joinDistinct(all.GuestStamp, own.GuestStamp)
	if all.Programs == nil {
		all.Programs = own.Programs
	}
	maps.Copy(all.Programs, own.Programs)
	return all
}

func joinDistinct(list, more string) string {
	if strings.Contains(list, more) || list == "" {
		return cmp.Or(list, more)
	}
	return list + " and " + more
}
