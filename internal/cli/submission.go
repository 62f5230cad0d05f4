package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
)

// readSubmission reads an experiment and the files that it names, with the user's own rights.
func readSubmission(path string) (*experiment.Experiment, record.Submission, error) {
	source, err := experiment.ReadFile(path)
	if err != nil {
		return nil, record.Submission{}, err
	}
	submission := record.Submission{Source: source}
	e, err := experiment.Parse(source)
	if err != nil {
		return nil, submission, fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range e.Sampling.Legacy {
		file := beside(path, name)
		if info, err := os.Stat(file); err != nil || info.IsDir() || name == experiment.AutoLegacy {
			continue // The daemon looks for a stored dataset.
		}
		data, err := dataset.ReadFile(file, dataset.ReadOptions{Metric: e.Metric, Shared: e.Space.Names()})
		if err != nil {
			return nil, submission, fmt.Errorf("legacy: %w", err)
		}
		data.Name = name
		submission.Legacy = append(submission.Legacy, data)
	}
	return e, submission, nil
}

// beside resolves a path from the experiment file's folder.
func beside(experimentFile, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(experimentFile), path)
}
