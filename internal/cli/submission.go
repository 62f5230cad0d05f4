package cli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/builtin"
	"harness/internal/campaign"
	"harness/internal/cli/output"
	"harness/internal/experiment"
	"harness/internal/modeling/template"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/remedy"
	"harness/internal/table"
	"harness/internal/workload"
)

// A submission is an experiment with the files that it names, which the
// client reads with the user's own rights.
type submission struct {
	record.Submission
	// files is where to find each input's contents, by SHA-256.
	files map[string]string
	size  quantity.Bytes
	pools []string
}

func readSubmission(cmd *cobra.Command, path string) (*submission, error) {
	// The daemon makes the space again, and a small machine has no room for a large one twice.
	defer debug.FreeOSMemory()
	source, err := experiment.ReadFile(path)
	if err != nil {
		return nil, err
	}
	e, err := builtin.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	output.Warn(cmd, e.Warnings...)
	s := &submission{Submission: record.Submission{Source: source, Templates: map[string]string{}}, files: map[string]string{}, pools: e.Workers.Pools}
	for _, name := range e.Sampling.Legacy {
		// The daemon looks among its datasets for a name that is no file.
		if info, err := os.Stat(beside(path, name)); err == nil && !info.IsDir() && name != experiment.AutoLegacy {
			if err := s.addLegacy(cmd, e, name, beside(path, name)); err != nil {
				return nil, fmt.Errorf("legacy: %w", err)
			}
		}
	}
	for _, name := range e.Sampling.Templates {
		if info, err := os.Stat(beside(path, name)); err == nil && !info.IsDir() {
			if err := s.addTemplates(name, beside(path, name)); err != nil {
				return nil, fmt.Errorf("templates %s: %w", name, err)
			}
		}
	}
	for _, input := range e.Inputs() {
		if err := s.addInput(beside(path, input)); err != nil {
			return nil, fmt.Errorf("workload: %w", err)
		}
	}
	return s, e.CheckInputs(workload.Inputs{List: s.Inputs, Open: func(sum string) (*os.File, error) { return os.Open(s.files[sum]) }})
}

// beside resolves a path from the experiment file's folder.
func beside(experimentFile, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(experimentFile), path)
}

func (s *submission) addLegacy(cmd *cobra.Command, e *experiment.Experiment, name, path string) error {
	file, err := table.Open(path)
	if err != nil {
		return err
	}
	reading, err := file.Read(table.ReadOptions{Metric: e.Metric, Params: e.Space.Names(), Shared: e.Space.Names()})
	if err != nil {
		return fmt.Errorf("%w (give such flags to `harnessctl import`, and name the imported dataset here)", remedy.Add(err))
	}
	output.Warn(cmd, remedy.Texts(reading.Warnings)...)
	reading.Dataset.Name = name
	s.Legacy = append(s.Legacy, reading.Dataset)
	return nil
}

func (s *submission) addTemplates(name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	s.Templates[name], err = template.Read(file)
	return err
}

// addInput takes a file, or a folder's files, under the last part of its path.
func (s *submission) addInput(path string) error {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := os.Stat(file)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file", file)
		}
		if s.size += quantity.Bytes(info.Size()); s.size > record.MaxInputSize || len(s.Inputs) == record.MaxInputs {
			return fmt.Errorf("%s is past the limit of %d files and %v; make large data with a before_campaign hook", file, record.MaxInputs, record.MaxInputSize)
		}
		sum, err := checksum(file)
		s.files[sum] = file
		s.Inputs = append(s.Inputs, record.Input{
			Path: filepath.Join(filepath.Base(path), strings.TrimPrefix(file, root)), SHA256: sum,
			Size: quantity.Bytes(info.Size()), Executable: info.Mode()&0o111 != 0,
		})
		return err
	})
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// campaigns is the submission once for each of its pools, if it has several.
func (s *submission) campaigns() []record.Submission {
	if len(s.pools) < 2 {
		return []record.Submission{s.Submission}
	}
	all := make([]record.Submission, len(s.pools))
	for i, pool := range s.pools {
		all[i] = s.Submission
		all[i].Pool = pool
	}
	return all
}

func (s *submission) send(ctx context.Context, client *api.Client) (statuses []campaign.Status, err error) {
	campaigns := s.campaigns()
	// What cannot run is refused before its files, or its fellow campaigns, are sent.
	for i := 0; i < len(campaigns) && len(s.files)+len(campaigns) > 1; i++ {
		if _, err := client.Plan(ctx, campaigns[i]); err != nil {
			return nil, err
		}
	}
	for sum, path := range s.files {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		// The request closes the file.
		if err := client.SendInput(ctx, sum, file); err != nil {
			return nil, err
		}
	}
	for _, one := range campaigns {
		status, err := client.Submit(ctx, one)
		if err != nil {
			return statuses, err
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}
