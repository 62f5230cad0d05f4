package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/record"
)

// request names what a command reads besides --legacy. Each may be empty.
type request struct {
	target string
	// via names samples of environments between the legacy and the target.
	via []string
	// list is a file of configurations.
	list string
	// saved is a model whose data stands in for the target, or is its legacy data if there is a target.
	saved *record.SavedModel
}

// loadOne reads the DATA of a command that compares it with nothing.
func (f *dataFlags) loadOne(cmd *cobra.Command, name string) (dataset.Reading, error) {
	s, err := f.open(cmd.Context(), name, f.all)
	if err != nil {
		return dataset.Reading{}, err
	}
	return f.readOne(cmd, s)
}

func (f *dataFlags) readOne(cmd *cobra.Command, s *source) (dataset.Reading, error) {
	if err := f.checkUsed(s); err != nil {
		return dataset.Reading{}, err
	}
	reading, err := s.table.Read(s.opts)
	output.Warn(cmd, reading.Warnings...)
	return reading, err
}

// sources is the tables of a command that compares datasets.
type sources struct {
	legacy, via []*source
	// These hold one table or none. space is that of the target's campaign.
	target, space, list []*source
	// brought is what came with the target: a campaign's or a saved model's.
	brought Stored
}

// load reads a command's datasets, and gives them the same parameters.
func (f *dataFlags) load(cmd *cobra.Command, req request) (inputs, error) {
	opened, err := f.openAll(cmd, req)
	if err != nil {
		return inputs{}, err
	}
	measured := slices.Concat(opened.legacy, opened.via, opened.target)
	all := slices.Concat(measured, opened.list)
	if f.several {
		f.opened = append(f.opened, all...)
	} else if err := f.checkUsed(all...); err != nil {
		return inputs{}, err
	}
	datasets, err := readAll(cmd, measured, all)
	if err != nil {
		return inputs{}, err
	}
	in := inputs{params: datasets[0].Params, legacy: datasets[:len(opened.legacy)], via: datasets[len(opened.legacy):][:len(opened.via)]}
	if len(opened.target) > 0 {
		in.target = datasets[len(datasets)-1]
	}
	if in.space, err = readConfigs(opened.space, in.params); err != nil {
		return inputs{}, err
	}
	if in.list, err = readConfigs(opened.list, in.params); err != nil {
		return inputs{}, err
	}
	for _, config := range opened.brought.Failed {
		if placed := f.place(opened.brought.Dataset, config, in.params); placed != nil {
			in.failed = append(in.failed, placed)
		}
	}
	in.direction = opened.brought.Direction
	if req.list != "" && len(in.list) == 0 {
		return inputs{}, fmt.Errorf("%s lists no configuration; add a row for each below the header", req.list)
	}
	if err := in.reconcile(cmd); err != nil {
		return inputs{}, err
	}
	err = f.loadTemplates(cmd, &in, opened.brought)
	return in, err
}

// place is a configuration of a campaign as the flags leave it, or nil if --where leaves it out.
func (f *dataFlags) place(stored dataset.Dataset, config dataset.Config, params []string) dataset.Config {
	stored.Samples = []dataset.Sample{{Config: config}}
	// The flags suited the whole space, so an error can only mean that no row is left.
	if s, err := f.openStored(Stored{Dataset: stored}, f.all); err == nil {
		if configs, err := readConfigs([]*source{s}, params); err == nil {
			return configs[0]
		}
	}
	return nil
}

func (f *dataFlags) openAll(cmd *cobra.Command, req request) (sources, error) {
	var opened sources
	var failed error
	into := func(list *[]*source) func(*source, error) {
		return func(s *source, err error) { *list, failed = append(*list, s), cmp.Or(failed, err) }
	}
	for _, name := range f.legacyNames {
		into(&opened.legacy)(f.open(cmd.Context(), name, f.legacySide()))
	}
	for _, name := range req.via {
		into(&opened.via)(f.open(cmd.Context(), name, f.legacySide()))
	}
	if req.list != "" {
		into(&opened.list)(f.openFile(req.list, f.all))
	}
	if req.target != "" {
		into(&opened.target)(f.open(cmd.Context(), req.target, f.all))
	}
	switch {
	case failed != nil:
		return opened, failed
	case req.saved != nil && req.target != "":
		opened.brought = outdated(req.saved)
	case req.saved != nil:
		opened.brought = Stored{Dataset: req.saved.Target, Space: req.saved.Space, Legacy: req.saved.Legacy, Templates: req.saved.Templates}
		into(&opened.target)(f.openStored(opened.brought, f.all))
		for _, via := range req.saved.Via {
			into(&opened.via)(f.openStored(Stored{Dataset: via}, f.legacySide()))
		}
	case req.target != "" && opened.target[0].stored != nil:
		opened.brought = *opened.target[0].stored
	default:
		return opened, nil
	}
	campaign := opened.brought
	if len(f.legacyNames) == 0 {
		for _, legacy := range campaign.Legacy {
			into(&opened.legacy)(f.openStored(Stored{Dataset: legacy}, f.legacySide()))
		}
	}
	space := campaign.Dataset
	space.Samples = make([]dataset.Sample, len(campaign.Space))
	for i, config := range campaign.Space {
		space.Samples[i].Config = config
	}
	into(&opened.space)(f.openStored(Stored{Dataset: space}, f.all))
	return opened, failed
}

// readAll lets the first table decide the parameters: legacy data has rows
// enough to show them, where a few samples do not.
func readAll(cmd *cobra.Command, measured, all []*source) ([]dataset.Dataset, error) {
	var shared []string
	if len(all) > 1 && len(measured[0].opts.Params) == 0 {
		shared = []string{}
		for _, name := range measured[0].table.Columns() {
			if !slices.ContainsFunc(all, func(s *source) bool { return !s.table.Has(name) }) {
				shared = append(shared, name)
			}
		}
	}
	datasets := make([]dataset.Dataset, len(measured))
	for i, s := range measured {
		opts := s.opts
		opts.Shared = shared
		if i > 0 {
			opts.Params = datasets[0].Params
			if opts.Metric == "" && s.stored == nil && s.table.Has(datasets[0].Metric) {
				opts.Metric = datasets[0].Metric
			}
		}
		reading, err := s.table.Read(opts)
		if err != nil {
			return nil, err
		}
		output.Warn(cmd, reading.Warnings...)
		datasets[i] = reading.Dataset
		if a, b := datasets[0], datasets[i]; s.opts.Metric == "" && measured[0].opts.Metric == "" && !sameMetric(a.Metric, b.Metric) {
			output.Warn(cmd, fmt.Sprintf("%s measures %q, and %s measures %q; if that is not meant, use --metric and --legacy-metric",
				a.Name, a.Metric, b.Name, b.Metric))
		}
	}
	return datasets, nil
}

func sameMetric(a, b string) bool {
	return dataset.Index([]string{a}, b) == 0 || a == predictedColumn || b == predictedColumn
}

func readConfigs(sources []*source, params []string) ([]dataset.Config, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	opts := sources[0].opts
	opts.Params = params
	return sources[0].table.Configs(opts)
}
