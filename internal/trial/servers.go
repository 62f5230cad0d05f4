package trial

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/workload"
)

// tryServers starts each server, and again with each level that it might refuse or adjust.
func (b *Bench) tryServers(ctx context.Context, environment *record.Environment) error {
	var releases []string
	tried := map[[2]string]bool{}
	for _, config := range b.experiment.Configs {
		database, needed := b.experiment.Database(config)
		if !needed {
			return nil
		}
		novel := false
		for _, level := range doubtfulLevels(config) {
			key := [2]string{database.Server, level}
			novel, tried[key] = novel || !tried[key], true
		}
		if !novel {
			continue
		}
		// With no limits, a memory level that is too small fails its own runs and not the campaign.
		system, err := b.testbed.Start(ctx, testbed.Request{Database: &database})
		if err != nil {
			return err
		}
		server := system.Server()
		if environment.Settings == nil {
			environment.Settings = server.Variables()
		}
		if _, known := b.releases[database.Server]; !known {
			b.releases[database.Server], releases = server.Release(), append(releases, server.Release().String())
		}
		if err := system.Close(ctx, cmp.Or(server.Verify(database.Settings), b.rehearse(ctx, system, config))); err != nil {
			return err
		}
	}
	environment.Server = cmp.Or(b.Needs.Server, strings.Join(slices.Compact(releases), " and "))
	return nil
}

// rehearse has a server read a user's own statements, so that a mistake in one ends the campaign before any trial.
func (b *Bench) rehearse(ctx context.Context, system testbed.System, config dataset.Config) error {
	e := b.experiment
	if _, own := e.Workload.(workload.FileBased); !own {
		return nil
	}
	driver, err := e.Workload.Connect(ctx, system, workload.Trial{Space: e.Space, Config: config, Metric: e.Metric})
	if err != nil {
		return err
	}
	return driver.Close(nil)
}

// doubtfulLevels begins with "", which stands for the server itself.
func doubtfulLevels(config dataset.Config) []string {
	levels := []string{""}
	for name, level := range config {
		// Every server keeps a pool of whole 8 MiB up to a usual chunk, and of whole chunks until it makes several instances.
		const chunk = 128 * quantity.MiB
		pool := parameter.Size(config, name)
		oddPool := name == dataset.BufferPool && (pool%(8*quantity.MiB) != 0 || pool > chunk && pool%chunk != 0 || pool >= quantity.GiB)
		if oddPool || strings.HasPrefix(name, experiment.ServerPrefix) {
			levels = append(levels, name+"="+level.String())
		}
	}
	return levels
}
