package table

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/quantity"
)

var (
	errTooManyConfigurations = cause.New(cause.LargeTable, "the table is above the limit of %d configurations", dataset.MaxConfigurations)
	errOneColumn             = errors.New("the table has one column; separate the parameters and the metric with commas, semicolons or tabs")
)

// ReadOptions settles what a table leaves open. The zero value infers everything.
type ReadOptions struct {
	Metric string
	Params []string
	// OtherMetrics are columns that are not read, and are no parameters.
	OtherMetrics []string
	// Where keeps the rows that meet a condition on every column named.
	Where   []Condition
	Decimal quantity.DecimalMark
	// Shared, unless nil, lists the columns of the data that the table will be
	// compared with. Any other column that acts as a parameter is an error.
	Shared []string
}

// Condition holds for the rows whose cell in a column means the same as Value.
type Condition struct {
	Column, Value string
}

// Reading is a dataset with an account of the rows that it came from.
type Reading struct {
	Dataset dataset.Dataset
	// Rows counts the rows with a metric value, and Mean is over those rows.
	Rows int
	Mean float64
	// Skipped counts the rows with no metric value, or with a status other than accepted.
	Skipped  int
	Warnings []error
}

// ReadFile reads a dataset and names it after its file. It gives no warnings,
// so it refuses a file with a parameter beyond opts.Params, whose levels would
// be averaged together.
func ReadFile(path string, opts ReadOptions) (dataset.Dataset, error) {
	table, err := Open(path)
	if err != nil {
		return dataset.Dataset{}, err
	}
	if opts.Shared == nil && len(opts.Params) > 0 {
		opts.Shared = opts.Params
	}
	reading, err := table.Read(opts)
	reading.Dataset.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return reading.Dataset, err
}

// reader is one reading of a table.
type reader struct {
	*Table
	ReadOptions
	// marks has the decimal marks that a column may be using.
	marks      map[*column][]quantity.DecimalMark
	tableMarks func() []quantity.DecimalMark
	status     func() *column
	units      map[*column]unit
	warnings   []error
}

func newReader(t *Table, opts ReadOptions) *reader {
	r := &reader{
		Table: t, ReadOptions: opts, units: map[*column]unit{}, marks: make(map[*column][]quantity.DecimalMark),
		tableMarks: sync.OnceValue(func() []quantity.DecimalMark { return marksIn(t.columns...) }),
		status:     sync.OnceValue(t.statusColumn),
	}
	if t.note != nil {
		r.warn(t.note)
	}
	return r
}

func (r *reader) warn(warning error) {
	r.warnings = append(r.warnings, fmt.Errorf("%s: %w", r.name, warning))
}

// Read makes a dataset of the table. Rows of one configuration are its repeats.
func (t *Table) Read(opts ReadOptions) (Reading, error) {
	reading, err := newReader(t, opts).read()
	if err != nil {
		return Reading{}, fmt.Errorf("%s: %w", t.name, err)
	}
	return reading, nil
}

// Configs reads a table that needs no metric, and returns each row's configuration.
func (t *Table) Configs(opts ReadOptions) ([]dataset.Config, error) {
	configs, err := newReader(t, opts).list()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.name, err)
	}
	return configs, nil
}

func (r *reader) list() ([]dataset.Config, error) {
	rows, err := r.filter()
	if err != nil {
		return nil, err
	}
	params, names, err := r.chooseParams(nil, rows)
	if err != nil {
		return nil, err
	}
	distinct, index, err := r.configs(params, names, rows)
	if err != nil {
		return nil, err
	}
	configs := make([]dataset.Config, len(rows))
	for i := range rows {
		configs[i] = distinct[index[i]]
	}
	return configs, nil
}

func (r *reader) read() (Reading, error) {
	selected, err := r.filter()
	if err != nil {
		return Reading{}, err
	}
	metric, err := r.chooseMetric(selected)
	if err != nil {
		return Reading{}, err
	}
	saturated, rest := r.splitSaturated(metric, selected)
	rows := r.measured(metric, rest)
	params, names, err := r.chooseParams(metric, rows)
	if err != nil {
		return Reading{}, err
	}
	configs, index, err := r.configs(params, names, slices.Concat(rows, saturated))
	if err != nil {
		return Reading{}, err
	}
	measure := r.measurer(metric, params, rows)
	reading := Reading{
		Dataset: dataset.Dataset{Name: r.name, Params: names, Metric: r.metricName(metric, cmp.Or(r.Metric, metric.name)), Samples: make([]dataset.Sample, 0, len(configs))},
		Rows:    len(rows), Skipped: len(selected) - len(rows), Warnings: r.warnings,
	}
	repeats := make([]repeatSums, len(configs))
	sum := 0.0
	for i, row := range rows {
		measurement, err := measure(row)
		if err != nil {
			return Reading{}, err
		}
		repeats[index[i]].add(measurement)
		sum += measurement.Mean
	}
	reading.Mean = sum / float64(max(len(rows), 1))
	for i, config := range configs {
		if repeats[i].rows == 0 {
			reading.Dataset.Saturated = append(reading.Dataset.Saturated, config)
		} else {
			reading.Dataset.Samples = append(reading.Dataset.Samples, repeats[i].sample(config))
		}
	}
	return reading, nil
}

// filter returns the rows that meet the conditions.
func (r *reader) filter() ([]int, error) {
	rows := make([]int, len(r.lines))
	for i := range rows {
		rows[i] = i
	}
	wanted := make(map[*column][]string)
	for _, condition := range r.Where {
		c, err := r.find(condition.Column)
		if err != nil {
			return nil, err
		}
		wanted[c] = append(wanted[c], condition.Value)
	}
	for _, c := range r.columns {
		if wanted[c] == nil || len(rows) == 0 {
			continue
		}
		var err error
		if rows, err = r.matching(c, wanted[c], rows); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (r *reader) matching(c *column, wanted []string, rows []int) ([]int, error) {
	// Text that is there as typed is not also matched loosely: -c is not -C.
	var loose []dataset.Value
	for _, text := range wanted {
		if value := dataset.ParseLevel(c.name, text); value.Kind() != dataset.Categorical || !c.has(is(text)) {
			loose = append(loose, value)
		}
	}
	var kept []int
	var seen []string
	matches := make(map[string]bool)
	for _, row := range rows {
		cell := c.cell(row)
		if _, known := matches[cell]; !known {
			text, value := cell, dataset.ParseLevel(c.name, cell)
			if c.values == nil {
				text = UnescapeCell(cell)
				if number, ok, err := r.number(c, row); err != nil {
					return nil, err
				} else if ok {
					value = dataset.Number(number)
				}
			}
			matches[cell], seen = slices.Contains(wanted, text) || slices.Contains(loose, value), append(seen, text)
		}
		if matches[cell] {
			kept = append(kept, row)
		}
	}
	if len(kept) == 0 {
		return nil, cause.New(cause.NoMatchingRow, "no row has %s in column %q", dataset.List(wanted), c.name).About(dataset.List(seen))
	}
	return kept, nil
}
