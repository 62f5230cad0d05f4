package campaign

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
)

// resolveLegacy gathers an experiment's legacy datasets. While planning, a
// campaign ahead in the queue stands for the dataset that it will have filled.
func (m *Manager) resolveLegacy(e *experiment.Experiment, submission record.Submission, planning bool) ([]dataset.Dataset, error) {
	var all []dataset.Dataset
	add := func(name string) error {
		data, err := m.legacy(e, submission, name, planning)
		if err == nil && !slices.ContainsFunc(all, func(d dataset.Dataset) bool { return d.Name == name }) {
			all = append(all, data)
		}
		return err
	}
	for _, name := range e.Sampling.Legacy {
		if name != experiment.AutoLegacy {
			if err := add(name); err != nil {
				return nil, err
			}
			continue
		}
		stored, err := m.List()
		if err != nil {
			return nil, err
		}
		for _, other := range stored {
			if other.Name != e.Name {
				_ = add(other.Name) // One that does not fit is not compatible.
			}
		}
	}
	return all, nil
}

func (m *Manager) legacy(e *experiment.Experiment, submission record.Submission, name string, planning bool) (dataset.Dataset, error) {
	if i := slices.IndexFunc(submission.Legacy, func(d dataset.Dataset) bool { return d.Name == name }); i >= 0 {
		if err := checkDataset(submission.Legacy[i]); err != nil {
			return dataset.Dataset{}, err
		}
		return dataset.Align(submission.Legacy[i], e.Space.Names(), e.Configs)
	}
	stored, err := m.Dataset(name, e.Metric)
	if errors.Is(err, ErrNotFound) {
		return dataset.Dataset{}, fmt.Errorf("legacy %q is neither a file nor a stored dataset; `harnessctl list` shows the stored ones", name)
	} else if err != nil {
		return dataset.Dataset{}, err
	}
	data := stored.Dataset.Measured()
	if status, _, err := m.observe(name); planning && err == nil && (status.State == record.Queued || status.State == record.Running) {
		data.Samples = nil
		for _, config := range stored.Space {
			data.Samples = append(data.Samples, dataset.Sample{Config: config})
		}
	}
	if len(data.Samples) == 0 {
		return data, fmt.Errorf("legacy %s has no samples; resume it, or name another", name)
	}
	return dataset.Align(data, e.Space.Names(), e.Configs)
}

// requireUnneeded refuses a dataset that a waiting campaign names as its legacy and has yet to copy. It needs m.mu.
func (m *Manager) requireUnneeded(name string) error {
	for _, other := range slices.Sorted(maps.Keys(m.campaigns)) {
		if other == name || m.campaigns[other].State.Ended() {
			continue
		}
		if _, err := m.store.Setup(other); err == nil {
			continue
		}
		submission, e, err := m.experiment(other)
		if err != nil {
			return err
		}
		sentAsFile := slices.ContainsFunc(submission.Legacy, func(d dataset.Dataset) bool { return d.Name == name })
		if slices.Contains(e.Sampling.Legacy, name) && !sentAsFile {
			return refusal{ErrConflict, fmt.Errorf("%s is the legacy of %s, which has not started; delete it once %[2]s has started, or cancel %[2]s first", name, other)}
		}
	}
	return nil
}
