package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"harness/internal/dataset"
)

const notADataset = "the JSON is not a dataset as `export` writes it"

func decodePart[T any](text []byte) (part T, _ error) {
	err := json.Unmarshal(text, &part)
	if _, wrongShape := errors.AsType[*json.UnmarshalTypeError](err); wrongShape {
		return part, errors.New(notADataset + "; use that, or CSV")
	}
	if err != nil {
		return part, fmt.Errorf("%s: %w", notADataset, err)
	}
	return part, nil
}

func parseDataset(text []byte) (*Table, error) {
	// The samples are counted before any is decoded.
	file, err := decodePart[struct {
		dataset.Dataset
		Samples []json.RawMessage `json:"samples"`
	}](text)
	if err != nil {
		return nil, err
	}
	data := file.Dataset
	if data.Metric == "" || data.Params == nil || slices.Contains(data.Params, data.Metric) {
		return nil, errors.New(notADataset + `; it needs "params" and a separate "metric"`)
	}
	if err := dataset.CheckSize(len(file.Samples), len(data.Params)); err != nil {
		return nil, err
	}
	for i, text := range file.Samples {
		// The pointers tell a missing mean or level from a zero.
		s, err := decodePart[struct {
			dataset.Sample
			Config map[string]*dataset.Value `json:"config"`
			Mean   *float64                  `json:"mean"`
		}](text)
		if err != nil {
			return nil, err
		}
		if s.Mean == nil || s.StdErr < 0 || s.Runs < 0 || s.Unsteady < 0 {
			return nil, fmt.Errorf(`sample %d needs a "mean", and no negative "std_err", "runs" or "unsteady_runs"`, i+1)
		}
		sample := s.Sample
		sample.Config, sample.Mean = make(dataset.Config, len(data.Params)), *s.Mean
		for _, name := range data.Params {
			if s.Config[name] == nil {
				return nil, fmt.Errorf("sample %d has no level of %q; add it to its config", i+1, name)
			}
			sample.Config[name] = *s.Config[name]
		}
		data.Samples = append(data.Samples, sample)
	}
	for i, config := range data.Saturated {
		if slices.ContainsFunc(data.Params, func(name string) bool { _, found := config[name]; return !found }) {
			return nil, fmt.Errorf("saturated configuration %d lacks a parameter; give it a level of each", i+1)
		}
	}
	return Tabulate(data), nil
}
