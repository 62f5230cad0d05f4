package analyze

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"harness/internal/record"
)

// fakeLibrary stands in for the daemon's.
type fakeLibrary struct {
	templates map[string]record.Templates
	models    map[string]record.SavedModel
}

func lookUp[T any](shelf map[string]T, name string) (T, error) {
	value, found := shelf[name]
	if !found {
		return value, fmt.Errorf("nothing is named %s", name)
	}
	return value, nil
}

func (l fakeLibrary) Templates(_ context.Context, name string) (record.Templates, error) {
	return lookUp(l.templates, name)
}

func (l fakeLibrary) AllTemplates(context.Context) ([]record.Templates, error) {
	return slices.Collect(maps.Values(l.templates)), nil
}

func (l fakeLibrary) SaveTemplates(_ context.Context, t record.Templates) error {
	l.templates[t.Name] = t
	return nil
}

func (l fakeLibrary) DeleteTemplates(_ context.Context, name string) error {
	delete(l.templates, name)
	return nil
}

func (l fakeLibrary) Model(_ context.Context, name string) (record.SavedModel, error) {
	return lookUp(l.models, name)
}

func (l fakeLibrary) Models(context.Context) (all []record.ModelSummary, _ error) {
	for _, saved := range l.models {
		all = append(all, saved.Summary())
	}
	return all, nil
}

func (l fakeLibrary) SaveModel(_ context.Context, saved record.SavedModel) error {
	l.models[saved.Name] = saved
	return saved.Check()
}

func (l fakeLibrary) DeleteModel(_ context.Context, name string) error {
	delete(l.models, name)
	return nil
}
