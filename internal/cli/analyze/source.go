package analyze

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/dataset"
	"harness/internal/flagset"
	"harness/internal/library"
	"harness/internal/quantity"
	"harness/internal/table"
)

// dataFlags are the flags that say how to read DATA.
type dataFlags struct {
	daemon      Daemon
	params      []string
	decimal     quantity.DecimalMark
	all, legacy sideFlags
	legacyNames []string
	// otherMetrics are columns that a condition names, and that are no parameters.
	otherMetrics []string
	// templateNames are files, or names in the store.
	templateNames []string
	// several says that a command loads more than once, and checks its flags against all that it opened.
	several bool
	opened  []*source
}

// sideFlags are the flags in which the legacy data may differ from the target's.
type sideFlags struct {
	metric        string
	where, rename pairs
}

// renamed is a column's name once --rename has applied.
func (f sideFlags) renamed(name string) string {
	for _, p := range f.rename {
		if dataset.Index([]string{name}, p.name) == 0 {
			name = p.value
		}
	}
	return name
}

func addDataFlags(cmd *cobra.Command, daemon Daemon) *dataFlags {
	f := &dataFlags{daemon: daemon}
	flags := cmd.Flags()
	flags.StringVar(&f.all.metric, "metric", "", "the `COLUMN` that was measured (default: inferred)")
	flags.StringSliceVar(&f.params, "params", nil, "the columns `A,B` that are parameters (default: inferred)")
	flags.Var(f.all.where.flag(), "where", "keep the rows with `COLUMN=VALUE`; repeat for more columns or values")
	flags.Var(f.all.rename.flag(), "rename", "rename a column, as `OLD=NEW`, before the other flags apply")
	flags.Var(flagset.OneOf(&f.decimal, quantity.DecimalPoint, quantity.DecimalComma), "decimal", "the decimal `MARK`, point or comma, where 1,234 could be read either way")
	return f
}

// addLegacy adds the flags for what is known beforehand: legacy data, templates and clues.
func (f *dataFlags) addLegacy(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.legacyNames, "legacy", nil, "`DATA` of an environment already known; repeat for several")
	flags.StringVar(&f.legacy.metric, "legacy-metric", "", "the metric's `COLUMN` in the legacy data, if it differs")
	flags.Var(f.legacy.where.flag(), "legacy-where", "keep the legacy rows with `COLUMN=VALUE`, in place of --where on that column")
	flags.Var(f.legacy.rename.flag(), "legacy-rename", "rename a column of the legacy data, as `OLD=NEW`")
	flags.StringArrayVar(&f.templateNames, "templates", nil, "a `FILE` of templates and clues, or a stored one's name; repeat for several")
}

// legacySide is the flags for all data, overridden by those for legacy data.
func (f *dataFlags) legacySide() sideFlags {
	return sideFlags{
		metric: cmp.Or(f.legacy.metric, f.all.metric),
		where:  f.all.where.overriddenBy(f.legacy.where),
		rename: f.all.rename.overriddenBy(f.legacy.rename),
	}
}

// source is a table with its renames made, and the options to read it with.
type source struct {
	table *table.Table
	opts  table.ReadOptions
	// stored is nil for a file.
	stored *library.Stored
	// used lists the pairs of --where and --rename that found their column.
	used pairs
}

// looksLikeFile reports whether a name has a folder, or the ending of a file that commands read.
func looksLikeFile(name string) bool {
	return strings.ContainsRune(name, os.PathSeparator) ||
		slices.Contains([]string{".csv", ".tsv", ".txt", ".json", ".jsonl", ".md", ".xlsx", ".templates"}, strings.ToLower(filepath.Ext(name)))
}

// namesFile takes a name for a file if there is one or it looks like one, and otherwise for something stored.
func namesFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir() || looksLikeFile(name)
}

func (f *dataFlags) open(ctx context.Context, name string, side sideFlags) (*source, error) {
	if namesFile(name) || f.daemon.Fetch == nil {
		return f.openFile(name, side)
	}
	metric := side.metric
	if i := slices.IndexFunc(side.rename, func(p pair) bool { return p.value == metric }); i >= 0 {
		metric = side.rename[i].name
	}
	stored, err := f.daemon.Fetch(ctx, name, metric)
	if err != nil {
		return nil, fmt.Errorf("%q is not a file, and cannot be read as a stored dataset: %w", name, err)
	}
	return f.openStored(stored, side)
}

func (f *dataFlags) openFile(path string, side sideFlags) (*source, error) {
	file, err := table.Open(path)
	if err != nil {
		return nil, err
	}
	return f.prepare(file, side)
}

func (f *dataFlags) openStored(stored library.Stored, side sideFlags) (*source, error) {
	side.metric = "" // A dataset has only the one that it was fetched with.
	// A campaign's clues come with it, and lend the same values again.
	s, err := f.prepare(table.Tabulate(stored.Dataset.Measured()), side)
	if err != nil {
		return nil, err
	}
	s.stored = &stored
	return s, nil
}

// prepare passes over flags for columns that the table lacks, as they may be meant for another.
func (f *dataFlags) prepare(t *table.Table, side sideFlags) (*source, error) {
	s := &source{table: t, opts: table.ReadOptions{Metric: side.metric, OtherMetrics: f.otherMetrics, Decimal: f.decimal}}
	for _, name := range f.params {
		s.opts.Params = append(s.opts.Params, strings.TrimSpace(name))
	}
	for _, p := range side.rename {
		if t.Has(p.name) {
			if err := t.Rename(p.name, p.value); err != nil {
				return nil, err
			}
			s.used = append(s.used, p)
		}
	}
	for _, p := range side.where {
		if t.Has(p.name) {
			s.opts.Where = append(s.opts.Where, table.Condition{Column: p.name, Value: p.value})
			s.used = append(s.used, p)
		}
	}
	return s, nil
}

// checkUsed refuses a --where or --rename that found its column in no table.
func (f *dataFlags) checkUsed(sources ...*source) error {
	for _, p := range slices.Concat(f.all.rename, f.legacy.rename, f.all.where, f.legacy.where) {
		if !slices.ContainsFunc(sources, func(s *source) bool { return slices.Contains(s.used, p) }) {
			return fmt.Errorf("%q names no column of the data that it applies to; %s has %s",
				p, sources[0].table.Name(), dataset.List(sources[0].table.Columns()))
		}
	}
	return nil
}
