package analyze

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/outfile"
	"harness/internal/report"
	"harness/internal/results"
	"harness/internal/workload"
)

// History fetches how a campaign was measured.
type History func(ctx context.Context, name string) (report.Campaign, error)

// ReportCommand is apart from Commands because it needs a campaign's runs too.
func ReportCommand(daemon Daemon, history History) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [--legacy DATA]... DATA --output FILE.html",
		Short: "Write a dataset, its model and its runs as one HTML file",
		Long: `Write one HTML file that works offline: the error reached and what it cost, heat
maps of the surface and its uncertainty, sensitivity, the map from the legacy
data, a packing, and for a campaign its bottlenecks, runs and traces.

DATA is a file or a stored dataset's name. A campaign brings its own legacy data,
model and packing, and may still be running.`,
		Example: `  harnessctl report new-host --output new-host.html
  harnessctl report --legacy old.csv new.csv --output new.html`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return nil
		},
	}
	path := cmd.Flags().StringP("output", "o", "", "the HTML `FILE` to write")
	_ = cmd.MarkFlagRequired("output") // The flag exists.
	r := reporter{data: addDataFlags(cmd, daemon), history: history}
	r.data.addLegacy(cmd)
	r.models = addModelFlags(cmd, "a campaign's, or else auto", "linear for mapping, otherwise gp")
	r.host = addHostFlags(cmd)
	r.objective = addRequireFlag(cmd, "a latency objective to draw against the arrival rate, as a `CONDITION` such as 'latency_p95_ms<=50'")
	r.comparing = addCompareFlags(cmd)
	cmd.Flags().StringVar(&r.comparing.against, "against", "", "show where the data is better and worse than this other `DATA`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseToReplace(*path, slices.Concat(args, r.data.legacyNames, []string{r.comparing.against})); err != nil {
			return err
		}
		in, err := r.gather(cmd, args[0])
		if err != nil {
			return err
		}
		var document bytes.Buffer
		if err := report.Write(cmd.Context(), &document, in); err != nil {
			return err
		}
		return outfile.Replace(*path, 0o666, outfile.Bytes(document.Bytes()))
	}
	return withRemedies(cmd)[0]
}

func refuseToReplace(path string, inputs []string) error {
	out, outErr := os.Stat(path)
	for _, name := range inputs {
		if in, err := os.Stat(name); outErr == nil && err == nil && os.SameFile(in, out) {
			return fmt.Errorf("--output %s would replace the data; name another file, such as report.html", path)
		}
	}
	return nil
}

type reporter struct {
	data      *dataFlags
	models    *modelFlags
	host      *hostFlags
	history   History
	objective *conditions
	comparing *compareFlags
}

func (r reporter) gather(cmd *cobra.Command, name string) (report.Input, error) {
	r.data.otherMetrics = r.objective.metrics()
	in, err := r.data.load(cmd, request{target: name, showsOnly: true})
	if err != nil {
		return report.Input{}, err
	}
	out := report.Input{Data: in.data(), Selection: r.selection(), Warnings: in.warnings}
	if len(in.space) > 0 {
		if out.Campaign, err = r.campaign(cmd.Context(), in.stored.Dataset, in.params); err != nil {
			return out, err
		}
		out.Pooled = r.pooled(in.stored, in.params)
	} else if len(in.target.Samples)+len(in.legacy) == 0 {
		return out, fmt.Errorf("%s has no row with a value of %q; check --metric", in.target.Name, in.target.Metric)
	}
	if out.Recipe, err = r.models.one(in); err != nil {
		return out, err
	}
	out.Space = in.shown()
	if out.Space == nil {
		out.Scattered = true
		out.Warnings = append(out.Warnings, "the samples are too scattered for the grid of their levels to be predicted, so only they are shown; give --legacy data of the space")
	}
	out.Direction = cmp.Or(r.host.flagged(), in.goal().direction)
	if cmd.Flags().Changed("tenants") || cmd.Flags().Changed("capacity") || r.host.given() && out.Recipe.Packing != nil {
		var warnings []string
		if out.Host, warnings, err = r.host.of(in); err != nil {
			return out, err
		}
		output.Warn(cmd, warnings...)
		out.Warnings = append(out.Warnings, warnings...)
	}
	// A campaign that has no pair yet still gets its report.
	if out.Comparison, err = r.comparing.compare(cmd, r.data, in, r.host.flagged()); err != nil && *r.comparing != (compareFlags{}) {
		return out, err
	}
	shortenNames(&out)
	out.Load, err = r.load(cmd, name, in, out.Campaign)
	return out, err
}

// load is the objective's metric, or else the report's own if less of it is better, or else a campaign's 95th percentile.
func (r reporter) load(cmd *cobra.Command, name string, in inputs, campaign *report.Campaign) (*report.Load, error) {
	hasRate, load := slices.Contains(in.params, dataset.ArrivalRate) && (in.data().OpenLoop() || len(*r.objective) > 0), &report.Load{}
	hasP95 := func(run results.JudgedRun) bool {
		_, found := run.Metrics[workload.LatencyP95]
		return found && run.Status == results.Accepted
	}
	switch objectives := *r.objective; {
	case len(objectives) > 1, len(objectives) == 1 && (!hasRate || objectives[0].Direction != dataset.Lower):
		return nil, fmt.Errorf("--require takes one latency objective here, such as '%s<=50', for data with %s among its parameters", workload.LatencyP95, dataset.ArrivalRate)
	case len(objectives) == 1:
		load.Metric, load.Objective = objectives[0].Metric, &objectives[0].ServiceLevel
	case !hasRate || len(in.target.Samples) == 0:
		return nil, nil
	case in.goal().direction == dataset.Lower:
		load.Metric = in.target.Metric
	case campaign != nil && slices.ContainsFunc(campaign.Runs, hasP95):
		load.Metric = workload.LatencyP95
	default:
		return nil, nil
	}
	data := *r.data
	data.all.metric, data.params = load.Metric, in.params
	set, err := loadCandidates(cmd, &data, r.models, request{target: name})
	load.Options = set.options
	return load, err
}

// shown is the configurations that predict would give. Scattered samples, whose
// levels would combine into a grid that is nearly all guesses, stand alone.
func (in *inputs) shown() []dataset.Config {
	const mostPerSample = 100
	wanted, err := in.wanted("")
	if err != nil || len(in.knownSpace()) == 0 && len(wanted) > mostPerSample*len(in.target.Samples) {
		return nil
	}
	return wanted
}

// pooled lists the campaign's parameters that vary in what was selected, and that --params left out.
func (r reporter) pooled(stored library.Stored, params []string) (names []string) {
	for _, p := range dataset.SpaceOf(stored.Dataset.Params, stored.Space) {
		name := r.data.all.renamed(p.Name)
		held := 0
		for _, condition := range r.data.all.where {
			held += dataset.Index([]string{name}, condition.name) + 1
		}
		if len(p.Levels) > 1 && held != 1 && dataset.Index(params, name) < 0 {
			names = append(names, name)
		}
	}
	return names
}

func (r reporter) selection() string {
	var conditions []string
	for _, p := range r.data.all.where {
		conditions = append(conditions, p.String())
	}
	return strings.Join(conditions, ", ")
}

// campaign fetches the runs, and applies to them the flags that were applied to their samples.
func (r reporter) campaign(ctx context.Context, stored dataset.Dataset, params []string) (*report.Campaign, error) {
	c, err := r.history(ctx, stored.Name)
	if err != nil {
		return nil, err
	}
	c.Metric = stored.Metric
	placed := map[string]dataset.Config{}
	for i, run := range c.Runs {
		key := run.Config.Key()
		if _, known := placed[key]; !known {
			placed[key] = r.data.place(stored, run.Config, params)
		}
		c.Runs[i].Config = placed[key]
	}
	c.Runs = slices.DeleteFunc(c.Runs, func(run results.JudgedRun) bool { return run.Config == nil })
	return &c, nil
}

// shortenNames leaves out the folders of files, unless they alone tell two apart.
func shortenNames(in *report.Input) {
	names := []*string{&in.Target.Name}
	for i := range in.Legacy {
		names = append(names, &in.Legacy[i].Name)
	}
	paths := map[string]string{}
	for _, name := range names {
		if other, taken := paths[filepath.Base(*name)]; taken && other != *name {
			return
		}
		paths[filepath.Base(*name)] = *name
	}
	for _, name := range names {
		*name = filepath.Base(*name)
	}
}
