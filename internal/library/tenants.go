package library

import (
	"errors"
	"fmt"

	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/store"
)

// TenantSources copies the campaigns that some tenants name.
func (l *Library) TenantSources(tenants []record.Tenant) (map[string]record.TenantSource, error) {
	sources := map[string]record.TenantSource{}
	for _, tenant := range tenants {
		if _, copied := sources[tenant.Campaign]; copied {
			continue
		}
		submission, defaults, err := l.submitted(tenant.Campaign)
		if errors.Is(err, store.ErrNotFound) {
			return nil, fmt.Errorf("tenant %s: %w", tenant.Name, l.NotACampaign(tenant.Campaign))
		} else if err != nil {
			return nil, err
		}
		driver, err := l.driverOf(tenant.Campaign)
		if err != nil {
			return nil, err
		}
		sources[tenant.Campaign] = record.TenantSource{Source: submission.Source, Inputs: submission.Inputs, Defaults: defaults, Driver: driver}
	}
	return sources, nil
}

func (l *Library) driverOf(name string) (driver record.Driver, _ error) {
	var driving, working quantity.Cores
	for entry, err := range l.store.Runs(name, false) {
		if err != nil {
			return driver, err
		}
		if use := entry.Use; entry.Fault == nil {
			driving, working, driver.Most = driving+use.HarnessCPU, working+use.CPU, max(driver.Most, use.HarnessCPU)
		}
	}
	if working > 0 {
		driver.Share = quantity.Fraction(driving / working)
	}
	return driver, nil
}
