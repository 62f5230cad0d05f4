package library

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"harness/internal/experiment"
	"harness/internal/modeling/template"
	"harness/internal/record"
	"harness/internal/refusal"
)

// Templates returns a stored text of templates and clues.
func (l *Library) Templates(name string) (record.Templates, error) {
	stored, err := l.store.Templates().Get(name)
	return stored, explainMissing(err, "templates", name)
}

// AllTemplates lists the stored texts in order of name.
func (l *Library) AllTemplates() ([]record.Templates, error) {
	all := []record.Templates{}
	err := l.store.Templates().Each(func(t record.Templates) { all = append(all, t) })
	return all, err
}

// SaveTemplates replaces any text of the name. Campaigns and models keep their own copies.
func (l *Library) SaveTemplates(t record.Templates) error {
	_, parseErr := template.Parse(t.Text)
	if err := cmp.Or(experiment.CheckName(t.Name), parseErr); err != nil {
		return refusal.BadInput(err)
	}
	defer l.transfers.Begin()()
	return l.store.Templates().Put(t.Name, t)
}

// DeleteTemplates removes a stored text.
func (l *Library) DeleteTemplates(name string) error {
	defer l.transfers.Begin()()
	return explainMissing(l.store.Templates().Delete(name), "templates", name)
}

// CompleteTemplates returns the texts that a client sent, with the stored text of each other name.
// A campaign keeps that copy, so that a later change to the stored ones leaves it alone.
func (l *Library) CompleteTemplates(sent map[string]string, names []string) (map[string]string, error) {
	if len(names) == 0 {
		return sent, nil
	}
	texts := map[string]string{}
	maps.Copy(texts, sent)
	for _, name := range names {
		if _, have := texts[name]; have {
			continue
		}
		stored, err := l.Templates(name)
		if errors.Is(err, refusal.ErrNotFound) {
			return nil, fmt.Errorf("templates %q is neither a file nor stored; `harnessctl templates list` shows the stored ones", name)
		} else if err != nil {
			return nil, err
		}
		texts[name] = stored.Text
	}
	return texts, nil
}
