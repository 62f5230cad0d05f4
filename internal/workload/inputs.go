package workload

import (
	"fmt"
	"os"
	"path/filepath"

	"harness/internal/engine"
	"harness/internal/record"
)

// FileBased is a Workload that reads its input files itself.
type FileBased interface {
	// WithInputs is the workload with those files. Only that one can be checked, loaded and connected.
	WithInputs(Inputs) Workload
	// Check finds the mistakes in them that show without a server. What is sound in any one of the syntaxes passes.
	Check([]engine.Syntax) error
}

// Inputs is the files that were sent with an experiment.
type Inputs struct {
	List []record.Input
	// Open takes a file's SHA-256.
	Open func(sha256 string) (*os.File, error)
}

// Find takes a path as the experiment names it.
func (in Inputs) Find(path string) (record.Input, error) {
	for _, input := range in.List {
		if input.Path == filepath.Base(path) {
			return input, nil
		}
	}
	return record.Input{}, fmt.Errorf("%s was not sent with the experiment; name a plain file, and use `harnessctl run`", path)
}

// Read gives a file to a function.
func (in Inputs) Read(path string, read func(*os.File) error) error {
	input, err := in.Find(path)
	if err != nil {
		return err
	}
	file, err := in.Open(input.SHA256)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}
