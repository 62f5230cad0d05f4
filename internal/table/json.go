package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"harness/internal/dataset"
)

func parseDataset(text []byte) (*Table, error) {
	// The pointers tell a missing mean or level from a zero.
	var file struct {
		dataset.Dataset
		Samples []struct {
			dataset.Sample
			Config map[string]*dataset.Value `json:"config"`
			Mean   *float64                  `json:"mean"`
		} `json:"samples"`
	}
	const form = "the JSON is not a dataset as `export` writes it"
	if err := json.Unmarshal(text, &file); err != nil {
		if _, wrongShape := errors.AsType[*json.UnmarshalTypeError](err); wrongShape {
			return nil, errors.New(form + "; use that, or CSV")
		}
		return nil, fmt.Errorf("%s: %w", form, err)
	}
	data := file.Dataset
	if data.Metric == "" || data.Params == nil || slices.Contains(data.Params, data.Metric) {
		return nil, errors.New(form + `; it needs "params" and a separate "metric"`)
	}
	if len(data.Params) > dataset.MaxParameters || len(file.Samples) > dataset.MaxConfigurations {
		return nil, fmt.Errorf("the dataset is above the limit of %d parameters or %d configurations", dataset.MaxParameters, dataset.MaxConfigurations)
	}
	for i, s := range file.Samples {
		if s.Mean == nil || s.StdErr < 0 || s.Runs < 0 || s.Unsteady < 0 {
			return nil, fmt.Errorf(`sample %d needs a "mean", and no negative "std_err", "runs" or "unsteady_runs"`, i+1)
		}
		sample := dataset.Sample{Config: dataset.Config{}, Mean: *s.Mean, StdErr: s.StdErr, Runs: s.Runs, Unsteady: s.Unsteady, Use: s.Use, BorrowedFrom: s.BorrowedFrom}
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
