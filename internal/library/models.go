package library

import (
	"cmp"
	"errors"
	"fmt"

	"harness/internal/experiment"
	"harness/internal/modeling/template"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/store"
)

// Model returns a saved model with its data.
func (l *Library) Model(name string) (record.SavedModel, error) {
	saved, err := l.store.Models().Get(name)
	return saved, explainMissing(err, "models", name)
}

// Models lists the saved models in order of name.
func (l *Library) Models() ([]record.ModelSummary, error) {
	all := []record.ModelSummary{}
	err := l.store.Models().Each(func(saved record.SavedModel) { all = append(all, saved.Summary()) })
	return all, err
}

// SaveModel replaces no model, because one may hold the only copy of its samples.
func (l *Library) SaveModel(saved record.SavedModel) error {
	_, parseErr := template.Parse(saved.Templates)
	if err := cmp.Or(experiment.CheckName(saved.Name), saved.Check(), parseErr); err != nil {
		return refusal.BadInput(err)
	}
	defer l.transfers.Begin()()
	err := l.store.Models().Add(saved.Name, saved)
	if errors.Is(err, store.ErrExists) {
		return refusal.Conflict(fmt.Errorf(
			"there is a model named %s already; choose another name, or run `harnessctl models delete %[1]s`", saved.Name))
	}
	return err
}

// DeleteModel removes a saved model.
func (l *Library) DeleteModel(name string) error {
	defer l.transfers.Begin()()
	return explainMissing(l.store.Models().Delete(name), "models", name)
}
