package library

import (
	"errors"
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/refusal"
)

// LegacyRequest asks for the legacy datasets that an experiment names.
type LegacyRequest struct {
	Experiment *experiment.Experiment
	// Files is those that came with the submission. They go before stored ones of the same name.
	Files []dataset.Dataset
	// Expected names the campaigns that stand for the datasets that they will have filled.
	// Their samples have no values, so they are good only for a plan.
	Expected []string
}

// Legacy gathers the datasets, each aligned with the experiment's space.
func (l *Library) Legacy(r LegacyRequest) ([]dataset.Dataset, error) {
	var all []dataset.Dataset
	add := func(name string) error {
		data, err := l.alignedLegacy(r, name)
		if err == nil && indexOf(all, name) < 0 {
			all = append(all, data)
		}
		return err
	}
	for _, name := range r.Experiment.Sampling.Legacy {
		if name != experiment.AutoLegacy {
			if err := add(name); err != nil {
				return nil, err
			}
			continue
		}
		stored, err := l.datasetNames()
		if err != nil {
			return nil, err
		}
		for _, other := range stored {
			if other != r.Experiment.Name {
				_ = add(other) // One that does not fit is not compatible.
			}
		}
	}
	return all, nil
}

// NeedsStored says whether the request names a stored dataset outright.
func (r LegacyRequest) NeedsStored(name string) bool {
	return slices.Contains(r.Experiment.Sampling.Legacy, name) && indexOf(r.Files, name) < 0
}

func (l *Library) alignedLegacy(r LegacyRequest, name string) (data dataset.Dataset, err error) {
	if i := indexOf(r.Files, name); i >= 0 {
		data, err = r.Files[i], checkDataset(r.Files[i])
	} else {
		data, err = l.storedLegacy(r, name)
	}
	if err != nil {
		return dataset.Dataset{}, err
	}
	return dataset.Align(data, r.Experiment.Space.Names(), r.Experiment.Configs)
}

func (l *Library) storedLegacy(r LegacyRequest, name string) (dataset.Dataset, error) {
	stored, err := l.Dataset(name, r.Experiment.Metric)
	if errors.Is(err, refusal.ErrNotFound) {
		return dataset.Dataset{}, fmt.Errorf("legacy %q is neither a file nor a stored dataset; `harnessctl list` shows the stored ones", name)
	} else if err != nil {
		return dataset.Dataset{}, err
	}
	data := stored.Dataset.Measured()
	if slices.Contains(r.Expected, name) {
		data.Samples = nil
		for _, config := range stored.Space {
			data.Samples = append(data.Samples, dataset.Sample{Config: config})
		}
	}
	if len(data.Samples) == 0 {
		return data, fmt.Errorf("legacy %s has no samples; resume it, or name another", name)
	}
	return data, nil
}

// datasetNames lists the imported datasets, then the campaigns, oldest first.
func (l *Library) datasetNames() ([]string, error) {
	names, err := l.store.ImportedNames()
	if err != nil {
		return nil, err
	}
	campaigns, err := l.store.Campaigns()
	if err != nil {
		return nil, err
	}
	slices.SortFunc(campaigns, record.OldestFirst)
	for _, c := range campaigns {
		names = append(names, c.Name)
	}
	return names, nil
}

func indexOf(datasets []dataset.Dataset, name string) int {
	return slices.IndexFunc(datasets, func(data dataset.Dataset) bool { return data.Name == name })
}
