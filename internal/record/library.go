package record

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"harness/internal/dataset"
)

// Templates is a text of templates and clues, kept under a name.
type Templates struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Recipe is the flags that chose a model.
type Recipe struct {
	Technique string   `json:"technique"`
	Method    string   `json:"method,omitempty"`
	MapParams []string `json:"map_params,omitempty"`
	MapForm   string   `json:"map_form,omitempty"`
	Members   []string `json:"members,omitempty"`
	Divisions int      `json:"divisions,omitempty"`
	Seed      uint64   `json:"seed"`
}

// SavedModel is all that a model is derived from. The same release derives the same model again.
type SavedModel struct {
	Name           string            `json:"name"`
	Saved          time.Time         `json:"saved"`
	HarnessVersion string            `json:"harness_version"`
	Recipe         Recipe            `json:"recipe"`
	Templates      string            `json:"templates,omitempty"`
	Target         dataset.Dataset   `json:"target"`
	Legacy         []dataset.Dataset `json:"legacy,omitempty"`
	Via            []dataset.Dataset `json:"via,omitempty"`
	Space          []dataset.Config  `json:"space"`
	// Levels, Failed and Utilisations are those of the campaign that the data came from, if any.
	Levels       dataset.Space    `json:"levels,omitempty"`
	Failed       []dataset.Config `json:"failed,omitempty"`
	Utilisations []dataset.Sample `json:"utilisations,omitempty"`
}

// ModelSummary is a saved model without its data.
type ModelSummary struct {
	Name           string    `json:"name"`
	Saved          time.Time `json:"saved"`
	Technique      string    `json:"technique"`
	Metric         string    `json:"metric"`
	Samples        int       `json:"samples"`
	Configurations int       `json:"configurations"`
	// Sources names the target's dataset, and then the legacy ones.
	Sources []string `json:"sources"`
}

// Summary describes the model for a list.
func (m SavedModel) Summary() ModelSummary {
	s := ModelSummary{m.Name, m.Saved, m.Recipe.Technique, m.Target.Metric, len(m.Target.Samples), len(m.Space), nil}
	for _, data := range m.datasets() {
		s.Sources = append(s.Sources, data.Name)
	}
	return s
}

func (m SavedModel) datasets() []dataset.Dataset {
	return slices.Concat([]dataset.Dataset{m.Target}, m.Legacy, m.Via)
}

// Check refuses a model that predict --save cannot have written.
func (m SavedModel) Check() error {
	if m.Recipe.Technique == "" || len(m.Target.Params) == 0 || len(m.Space) == 0 || len(m.Space) > dataset.MaxConfigurations {
		return errors.New("this is not a model as `predict --save` writes it; save it again")
	}
	configs := slices.Clip(m.Space)
	for _, data := range m.datasets() {
		if data.Metric == "" || len(data.Samples) == 0 || !slices.Equal(data.Params, m.Target.Params) {
			return fmt.Errorf("the model's dataset %.60q lacks a metric, samples or the target's parameters; save the model again", data.Name)
		}
		configs = append(configs, data.Configs()...)
	}
	for _, config := range configs {
		for _, param := range m.Target.Params {
			if _, found := config[param]; !found {
				return fmt.Errorf("the model's configuration %v has no %.60q; save the model again", config, param)
			}
		}
	}
	return nil
}
