package campaign

import (
	"cmp"
	"errors"
	"fmt"

	"harness/internal/experiment"
	"harness/internal/modeling/template"
	"harness/internal/record"
	"harness/internal/store"
)

// missing puts a name that the store lacks into words. The command lists the names that there are.
func missing(err error, command, name string) error {
	if errors.Is(err, store.ErrNotFound) {
		return refusal{ErrNotFound, fmt.Errorf("none of the stored %s is named %q; `harnessctl %[1]s list` shows them", command, name)}
	}
	return err
}

// Templates returns a stored text of templates and clues.
func (m *Manager) Templates(name string) (string, error) {
	stored, err := m.store.Templates().Get(name)
	return stored.Text, missing(err, "templates", name)
}

// AllTemplates lists the stored texts in order of name.
func (m *Manager) AllTemplates() ([]record.Templates, error) {
	all := []record.Templates{}
	err := m.store.Templates().Each(func(t record.Templates) { all = append(all, t) })
	return all, err
}

// SaveTemplates replaces any text of the name. Campaigns and models keep their own copies.
func (m *Manager) SaveTemplates(t record.Templates) error {
	_, err := template.Parse(t.Text)
	if err := cmp.Or(experiment.CheckName(t.Name), err); err != nil {
		return refusal{ErrRefused, err}
	}
	defer m.transfers.begin()()
	return m.store.Templates().Put(t.Name, t)
}

// DeleteTemplates removes a stored text.
func (m *Manager) DeleteTemplates(name string) error {
	defer m.transfers.begin()()
	return missing(m.store.Templates().Delete(name), "templates", name)
}

// Model returns a saved model with its data.
func (m *Manager) Model(name string) (record.SavedModel, error) {
	saved, err := m.store.Models().Get(name)
	return saved, missing(err, "models", name)
}

// Models lists the saved models in order of name.
func (m *Manager) Models() ([]record.ModelSummary, error) {
	all := []record.ModelSummary{}
	err := m.store.Models().Each(func(saved record.SavedModel) { all = append(all, saved.Summary()) })
	return all, err
}

// SaveModel replaces no model, because one may hold the only copy of its samples.
func (m *Manager) SaveModel(saved record.SavedModel) error {
	_, err := template.Parse(saved.Templates)
	if err := cmp.Or(experiment.CheckName(saved.Name), saved.Check(), err); err != nil {
		return refusal{ErrRefused, err}
	}
	defer m.transfers.begin()()
	if err = m.store.Models().Add(saved.Name, saved); errors.Is(err, store.ErrExists) {
		return refusal{ErrConflict, fmt.Errorf("there is a model named %s already; choose another name, or run `harnessctl models delete %[1]s`", saved.Name)}
	}
	return err
}

// DeleteModel removes a saved model.
func (m *Manager) DeleteModel(name string) error {
	defer m.transfers.begin()()
	return missing(m.store.Models().Delete(name), "models", name)
}
