package record

import (
	"slices"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

const (
	// AllocationParameter is the one parameter of a campaign of tenants.
	AllocationParameter = "allocation"
	// TotalMetric is the sum of the tenants' metrics, where those have one name.
	TotalMetric = "total"
	// A verification gives these names to the decision, and to equal shares.
	PackingAllocation, EqualAllocation = "packing", "equal"
)

// Tenancy is some workloads that run together, and the ways in which a host is divided among them.
type Tenancy struct {
	Capacity    dataset.Config `json:"capacity,omitempty"`
	Tenants     []Tenant       `json:"tenants"`
	Allocations []Allocation   `json:"allocations"`
}

// Tenant runs the workload of a stored campaign.
type Tenant struct {
	Name     string         `json:"name"`
	Campaign string         `json:"campaign"`
	Metric   dataset.Metric `json:"metric"`
	Floors   []Floor        `json:"floors,omitempty"`
}

// MetricOf is the name that a run of several tenants gives to a metric of one.
func MetricOf(tenant, metric string) string { return tenant + "." + metric }

// Floor is the worst value of a metric that will do. Higher values than it are better, or lower ones.
type Floor struct {
	Metric    string            `json:"metric"`
	Direction dataset.Direction `json:"direction"`
	Value     float64           `json:"value"`
}

// Allocation has a share for each tenant that runs in it.
type Allocation struct {
	Name   string  `json:"name"`
	Shares []Share `json:"shares"`
}

// Share is a tenant's configuration, with what was predicted of its metric there, if anything was.
type Share struct {
	Tenant    string         `json:"tenant"`
	Config    dataset.Config `json:"config"`
	Predicted *float64       `json:"predicted,omitempty"`
}

// HasTotal says that the tenants' metrics can be added up.
func (t Tenancy) HasTotal() bool {
	return !slices.ContainsFunc(t.Tenants, func(each Tenant) bool { return each.Metric != t.Tenants[0].Metric })
}

// Tenant is the zero Tenant for a name that none has.
func (t Tenancy) Tenant(name string) Tenant {
	if i := slices.IndexFunc(t.Tenants, func(each Tenant) bool { return each.Name == name }); i >= 0 {
		return t.Tenants[i]
	}
	return Tenant{}
}

// Allocation has no shares for a name that none has.
func (t Tenancy) Allocation(name string) Allocation {
	if i := slices.IndexFunc(t.Allocations, func(each Allocation) bool { return each.Name == name }); i >= 0 {
		return t.Allocations[i]
	}
	return Allocation{}
}

// TenantSource is a copy of what a stored campaign was submitted with, which outlasts that campaign.
type TenantSource struct {
	Source   string   `json:"source"`
	Inputs   []Input  `json:"inputs,omitempty"`
	Defaults Defaults `json:"defaults"`
	Driver   Driver   `json:"driver"`
}

// Driver is the CPU that the daemon took to send a workload, in a campaign's runs.
type Driver struct {
	// Share is of the limited program's own CPU, and Most is the most in any run.
	Share quantity.Fraction `json:"share"`
	Most  quantity.Cores    `json:"most_cores"`
}

// Beside is what the driver is likely to take while its program may use so much.
func (d Driver) Beside(program quantity.Cores) quantity.Cores {
	return min(quantity.Cores(d.Share)*program, d.Most)
}

// TenantRun is one tenant's part in a run. Its metrics are among the run's.
type TenantRun struct {
	Use        Use        `json:"use"`
	Bottleneck Bottleneck `json:"bottleneck,omitempty"`
	Steady     *bool      `json:"steady,omitempty"`
	Fault      *Fault     `json:"fault,omitempty"`
}
