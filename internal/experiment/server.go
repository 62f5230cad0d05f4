package experiment

import (
	"maps"
	"strings"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/parameter"
	"harness/internal/testbed"
)

// ServerPrefix starts the name of a parameter that sets a server variable.
const ServerPrefix = dataset.Server + "."

// Database is the server, its settings and its data in one configuration, for a workload that needs them.
func (e *Experiment) Database(config dataset.Config) (_ testbed.Database, needed bool) {
	demand, needed := e.Workload.Database(config)
	if !needed {
		return testbed.Database{}, false
	}
	database := testbed.Database{Server: e.Testbed.Server, Data: demand.Data, Fixed: e.Testbed.Settings}
	settings := engine.Settings{Pool: parameter.Size(config, dataset.BufferPool), Connections: demand.Connections, Variables: maps.Clone(e.Testbed.Settings)}
	for name, level := range config {
		variable, isVariable := strings.CutPrefix(name, ServerPrefix)
		switch {
		case isVariable:
			settings.Variables[variable] = engine.Variable{Value: level, Typed: e.Space.Spell(name, level)}
		case name == dataset.Server:
			database.Server = level.String()
		case name == dataset.PageCache:
			settings.Cache = engine.SizedCache
		case dataset.Resource(name) == dataset.Memory:
			settings.Cache = engine.WithinMemory
		}
	}
	database.Settings = settings
	return database, true
}

// Demand is all that the experiment will ask of its testbed.
func (e *Experiment) Demand() testbed.Demand {
	demand := testbed.Demand{Space: e.Space, Configs: e.Configs}
	for _, config := range e.Configs {
		if database, needed := e.Database(config); needed {
			demand.Databases = append(demand.Databases, database)
		}
	}
	return demand
}
