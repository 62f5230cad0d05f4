package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
)

// tenantSpec is one --tenant. What it leaves out comes from the command's flags.
type tenantSpec struct {
	name, samples string
	legacy        []string
	count         int
	weight        float64
	floor         *modeling.ServiceLevel
	required      conditions
}

// tenantSpecs is the value of --tenant.
type tenantSpecs []tenantSpec

func (t *tenantSpecs) String() string { return "" }
func (t *tenantSpecs) Repeatable()    {}
func (t *tenantSpecs) Type() string   { return "tenant" }

func (t *tenantSpecs) Set(text string) error {
	var keys pairs
	if err := keys.listFlag().Set(text); err != nil {
		return err
	}
	spec := tenantSpec{count: 1, weight: 1}
	for i, p := range keys {
		if p.name != "legacy" && p.name != "require" && slices.ContainsFunc(keys[:i], func(other pair) bool { return other.name == p.name }) {
			return fmt.Errorf("%s is given twice; use a --tenant for each", p.name)
		}
		if err := spec.set(p.name, p.value); err != nil {
			return fmt.Errorf("%s=%s: %w", p.name, p.value, err)
		}
	}
	*t = append(*t, spec)
	return nil
}

func (t *tenantSpec) set(key, value string) (err error) {
	switch key {
	case "name":
		t.name = value
	case "samples":
		t.samples = value
	case "legacy":
		t.legacy = append(t.legacy, value)
	case "require":
		return t.required.Set(value)
	case "count":
		if t.count, err = strconv.Atoi(value); err != nil || t.count < 1 || t.count > packing.MaxTenants {
			return fmt.Errorf("give a whole number from 1 to %d", packing.MaxTenants)
		}
	case "weight":
		if t.weight, err = parsePlainNumber(value); err != nil || t.weight <= 0 {
			return errors.New("give a number above 0")
		}
	case "at-least", "at-most":
		if t.floor != nil {
			return errors.New("give either at-least or at-most")
		}
		t.floor = &modeling.ServiceLevel{Direction: dataset.Higher}
		if key == "at-most" {
			t.floor.Direction = dataset.Lower
		}
		t.floor.Value, err = parsePlainNumber(value)
	default:
		return errors.New("the keys are name, samples, legacy, count, weight, require, at-least and at-most")
	}
	return err
}

// complete fills in the command's --samples, --legacy and floor, and adds its conditions.
func (t tenantSpecs) complete(samples string, legacy []string, floor *modeling.ServiceLevel, required conditions) error {
	count, inherited := 0, false
	for i := range t {
		spec := &t[i]
		spec.samples, spec.floor = cmp.Or(spec.samples, samples), cmp.Or(spec.floor, floor)
		spec.required = append(spec.required, required...)
		if spec.samples == "" {
			return errors.New("a tenant has no data; give --samples DATA, or samples=DATA in each --tenant")
		}
		// Another workload's legacy data would mislead, so --legacy goes with --samples.
		if spec.legacy == nil && spec.samples == samples {
			spec.legacy, inherited = legacy, true
		}
		count += spec.count
	}
	switch {
	case count > packing.MaxTenants:
		return fmt.Errorf("there are %d tenants; give up to %d", count, packing.MaxTenants)
	case len(legacy) > 0 && !inherited:
		return errors.New("--legacy goes with --samples, and no tenant uses both; put legacy=DATA in the --tenant that it belongs to")
	}
	return nil
}

// dataKey is the same for tenants that have the same options.
func (t tenantSpec) dataKey() string {
	return strings.Join(append([]string{t.samples, fmt.Sprint([]modeling.Condition(t.required))}, t.legacy...), "\x00")
}

// kindsOf counts the tenants that differ, among those with a dataKey.
func (t tenantSpecs) kindsOf(key string) int {
	kinds := map[string]bool{}
	for _, spec := range t {
		if spec.dataKey() == key {
			kinds[fmt.Sprint(spec.weight, spec.floor)] = true
		}
	}
	return len(kinds)
}

// addTo appends the tenants, and lets a floor set the problem's direction.
func (t tenantSpec) addTo(p *packing.Problem, options []modeling.Option) error {
	tenant := packing.Tenant{Options: options, Weight: t.weight}
	if t.floor != nil {
		if p.Direction != "" && p.Direction != t.floor.Direction {
			return errors.New("some floors are at-least and some at-most; the tenants share one metric, so use one of them")
		}
		p.Direction, tenant.Floor = t.floor.Direction, &t.floor.Value
	}
	for i := range t.count {
		switch {
		case t.name == "":
			tenant.Name = strconv.Itoa(len(p.Tenants) + 1)
		case t.count == 1:
			tenant.Name = t.name
		default:
			tenant.Name = fmt.Sprintf("%s-%d", t.name, i+1)
		}
		if slices.ContainsFunc(p.Tenants, func(other packing.Tenant) bool { return other.Name == tenant.Name }) {
			return fmt.Errorf("two tenants are named %q; rename one, or use count=2", tenant.Name)
		}
		p.Tenants = append(p.Tenants, tenant)
	}
	return nil
}
