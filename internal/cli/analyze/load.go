package analyze

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/modeling/packing"
	"harness/internal/record"
	"harness/internal/remedy"
	"harness/internal/table"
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
	// showsOnly lets a target through that has no parameters, as a command that needs no model can still show it.
	showsOnly bool
	// admit, if set, may refuse so many candidates before a model is fitted for them.
	admit func(candidates int) error
}

// loadOne reads the DATA of a command that compares it with nothing.
func (f *dataFlags) loadOne(cmd *cobra.Command, name string) (table.Reading, dataset.Spellings, error) {
	s, err := f.open(cmd.Context(), name, f.all)
	if err != nil {
		return table.Reading{}, nil, err
	}
	reading, err := f.readOne(cmd, s)
	if err != nil || s.stored == nil {
		return reading, nil, err
	}
	return reading, f.renameLevels(s.stored.Levels, reading.Dataset.Params).Spellings(), nil
}

func (f *dataFlags) readOne(cmd *cobra.Command, s *source) (table.Reading, error) {
	if err := f.checkUsed(s); err != nil {
		return table.Reading{}, err
	}
	reading, err := s.table.Read(s.opts)
	output.Warn(cmd, remedy.Texts(reading.Warnings)...)
	return reading, err
}

// sources is the tables of a command that compares datasets.
type sources struct {
	legacy, via []*source
	// These hold one table or none. space is that of the target's campaign.
	target, space, list []*source
	// brought is what came with the target: a campaign's or a saved model's.
	brought library.Stored
}

// load reads a command's datasets, gives them the same parameters, and prints the warnings that it returns.
func (f *dataFlags) load(cmd *cobra.Command, req request) (inputs, error) {
	var in inputs
	err := f.read(cmd.Context(), req, &in)
	output.Warn(cmd, in.warnings...)
	return in, err
}

func (f *dataFlags) read(ctx context.Context, req request, in *inputs) error {
	opened, err := f.openAll(ctx, req)
	if err != nil {
		return err
	}
	measured := slices.Concat(opened.legacy, opened.via, opened.target)
	all := slices.Concat(measured, opened.list)
	if f.several {
		f.opened = append(f.opened, all...)
	} else if err := f.checkUsed(all...); err != nil {
		return err
	}
	datasets, err := in.readAll(measured, all)
	if err != nil {
		return err
	}
	if len(datasets[0].Params) == 0 && (!req.showsOnly || len(datasets) > 1) {
		return nothingToModel(datasets[0])
	}
	in.params, in.legacy, in.via = datasets[0].Params, datasets[:len(opened.legacy)], datasets[len(opened.legacy):][:len(opened.via)]
	if len(opened.target) > 0 {
		in.target = datasets[len(datasets)-1]
	}
	if in.space, err = readConfigs(opened.space, in.params); err != nil {
		return err
	}
	if in.list, err = readConfigs(opened.list, in.params); err != nil {
		return err
	}
	if req.list != "" && len(in.list) == 0 {
		return fmt.Errorf("%s lists no configuration; add a row for each below the header", req.list)
	}
	in.stored = opened.brought
	in.failed, in.pending = f.placeAll(in.stored.Dataset, in.stored.Failed, in.params), f.placeAll(in.stored.Dataset, in.stored.Pending, in.params)
	for _, u := range in.stored.Utilisations {
		if u.Config = f.place(in.stored.Dataset, u.Config, in.params); u.Config != nil {
			in.utilisations = append(in.utilisations, u)
		}
	}
	if err := in.reconcile(); err != nil {
		return err
	}
	f.inherit(in)
	return f.loadTemplates(ctx, in)
}

func nothingToModel(data dataset.Dataset) error {
	return fmt.Errorf("%s has no parameters, so there is nothing to model; `harnessctl export` or `describe` shows its one value, and a space in the experiment gives it more", data.Name)
}

// paramName is what a stored parameter is called among params, once the flags have applied.
func (f *dataFlags) paramName(stored string, params []string) string {
	renamed := f.all.renamed(stored)
	if i := dataset.Index(params, renamed); i >= 0 {
		return params[i]
	}
	return renamed
}

// renameLevels gives a campaign's parameters the names that they have among params.
func (f *dataFlags) renameLevels(stored dataset.Space, params []string) dataset.Space {
	levels := slices.Clone(stored)
	for i, p := range levels {
		levels[i].Name = f.paramName(p.Name, params)
	}
	return levels
}

// inherit takes over the stored recipe and levels, under the names that the flags give.
func (f *dataFlags) inherit(in *inputs) {
	in.levels = f.renameLevels(in.stored.Levels, in.params)
	in.recipe = in.stored.Recipe
	if len(in.space) < len(in.stored.Space) {
		// The campaign's target and host are about its whole space.
		in.recipe.TargetError, in.recipe.Packing = 0, nil
	}
	if in.recipe.Packing == nil {
		return
	}
	host := *in.recipe.Packing
	host.Capacity = nil
	for _, resource := range in.recipe.Packing.Capacity {
		if name := f.paramName(resource.Name, in.params); slices.Contains(in.params, name) {
			host.Capacity = append(host.Capacity, packing.Resource{Name: name, Amount: resource.Amount})
		}
	}
	if len(host.Capacity) < len(in.recipe.Packing.Capacity) {
		in.recipe.Packing = nil
		return
	}
	in.recipe.Packing = &host
}

func (f *dataFlags) placeAll(stored dataset.Dataset, configs []dataset.Config, params []string) (placed []dataset.Config) {
	for _, config := range configs {
		if config := f.place(stored, config, params); config != nil {
			placed = append(placed, config)
		}
	}
	return placed
}

// place is a configuration of a campaign as the flags leave it, or nil if --where leaves it out.
func (f *dataFlags) place(stored dataset.Dataset, config dataset.Config, params []string) dataset.Config {
	stored.Samples, stored.Saturated = []dataset.Sample{{Config: config}}, nil
	// The flags suited the whole space, so an error can only mean that no row is left.
	if s, err := f.openStored(library.Stored{Dataset: stored}, f.all); err == nil {
		if configs, err := readConfigs([]*source{s}, params); err == nil {
			return configs[0]
		}
	}
	return nil
}

func (f *dataFlags) openAll(ctx context.Context, req request) (sources, error) {
	var opened sources
	var failed error
	into := func(list *[]*source) func(*source, error) {
		return func(s *source, err error) { *list, failed = append(*list, s), cmp.Or(failed, err) }
	}
	for _, name := range f.legacyNames {
		into(&opened.legacy)(f.open(ctx, name, f.legacySide()))
	}
	for _, name := range req.via {
		into(&opened.via)(f.open(ctx, name, f.legacySide()))
	}
	if req.list != "" {
		into(&opened.list)(f.openFile(req.list, f.all))
	}
	if req.target != "" {
		into(&opened.target)(f.open(ctx, req.target, f.all))
	}
	switch {
	case failed != nil:
		return opened, failed
	case req.saved != nil && req.target != "":
		opened.brought = outdated(req.saved)
	case req.saved != nil:
		opened.brought = asStored(req.saved)
		into(&opened.target)(f.openStored(opened.brought, f.all))
		for _, via := range req.saved.Via {
			into(&opened.via)(f.openStored(library.Stored{Dataset: via}, f.legacySide()))
		}
	case req.target != "" && opened.target[0].stored != nil:
		opened.brought = *opened.target[0].stored
	default:
		return opened, nil
	}
	brought := opened.brought
	if len(f.legacyNames) == 0 {
		for _, legacy := range brought.Legacy {
			into(&opened.legacy)(f.openStored(library.Stored{Dataset: legacy}, f.legacySide()))
		}
	}
	space := brought.Dataset
	space.Samples, space.Saturated = make([]dataset.Sample, len(brought.Space)), nil
	for i, config := range brought.Space {
		space.Samples[i].Config = config
	}
	into(&opened.space)(f.openStored(library.Stored{Dataset: space}, f.all))
	return opened, failed
}

// readAll lets the first table decide the parameters: legacy data has rows
// enough to show them, where a few samples do not.
func (in *inputs) readAll(measured, all []*source) ([]dataset.Dataset, error) {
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
		in.warn(remedy.Texts(reading.Warnings)...)
		datasets[i] = reading.Dataset
		if a, b := datasets[0], datasets[i]; s.opts.Metric == "" && measured[0].opts.Metric == "" && !sameMetric(a.Metric, b.Metric) {
			in.warn(fmt.Sprintf("%s measures %q, and %s measures %q; if that is not meant, use --metric and --legacy-metric",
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
