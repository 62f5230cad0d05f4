package library

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/refusal"
	"harness/internal/store"
)

// Import stores a dataset that was measured elsewhere.
func (l *Library) Import(data dataset.Dataset) error {
	if err := cmp.Or(experiment.CheckName(data.Name), checkDataset(data)); err != nil {
		return refusal.BadInput(err)
	}
	defer l.transfers.Begin()()
	err := l.store.Import(data)
	if errors.Is(err, store.ErrExists) {
		return NameTaken(data.Name)
	}
	return err
}

// Imported outlines the imported datasets, in order of name.
func (l *Library) Imported() iter.Seq2[store.Outline, error] {
	return func(yield func(store.Outline, error) bool) {
		names, err := l.store.ImportedNames()
		if err != nil {
			yield(store.Outline{}, err)
			return
		}
		for _, name := range names {
			if !yield(l.store.ImportedOutline(name)) {
				return
			}
		}
	}
}

// checkDataset holds a dataset from a client to what the table reader guarantees.
func checkDataset(data dataset.Dataset) error {
	named := data.Metric != "" && len(data.Params) > 0 && !slices.Contains(data.Params, data.Metric)
	if !named || len(data.Samples) == 0 || len(data.Samples) > dataset.MaxConfigurations {
		return fmt.Errorf("dataset %s needs a parameter, a separate metric, and from 1 to %d samples", data.Name, dataset.MaxConfigurations)
	}
	for _, sample := range data.Samples {
		lacks := func(param string) bool { _, ok := sample.Config[param]; return !ok }
		fits := len(sample.Config) == len(data.Params) && !slices.ContainsFunc(data.Params, lacks)
		if !fits || sample.StdErr < 0 || sample.Runs < 0 || sample.Unsteady < 0 {
			return fmt.Errorf("dataset %s has a sample, %v, that does not fit its parameters, or has a negative std_err or count of runs",
				data.Name, sample.Config)
		}
	}
	return nil
}
