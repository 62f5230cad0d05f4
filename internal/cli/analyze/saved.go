package analyze

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/flagset"
	"harness/internal/library"
	"harness/internal/modeling/mapping"
	"harness/internal/modeling/study"
	"harness/internal/outfile"
	"harness/internal/record"
	"harness/internal/table"
	"harness/internal/version"
)

// modelSource is the flag --model.
type modelSource struct {
	daemon Daemon
	name   string
}

func addModelSource(cmd *cobra.Command, daemon Daemon) *modelSource {
	s := &modelSource{daemon: daemon}
	cmd.Flags().StringVar(&s.name, "model", "", "a saved model's `NAME` or file; with --samples, refit it with those replacing its own")
	cmd.MarkFlagsMutuallyExclusive("model", "legacy")
	return s
}

// into gives a request the saved model's data, and the flags its recipe unless they choose another model.
func (s *modelSource) into(cmd *cobra.Command, req *request, flags *modelFlags) error {
	if s.name == "" {
		return nil
	}
	saved, err := readModel(cmd.Context(), s.daemon, s.name)
	if err != nil {
		return err
	}
	if saved.HarnessVersion != version.String() {
		output.Warn(cmd, fmt.Sprintf("%s was saved by harness %.60q, and this release may predict a little differently from its data; save it again to settle that", s.name, saved.HarnessVersion))
	}
	req.saved = &saved
	recipe := saved.Recipe
	// A refit takes old values at their word, which another environment's must not be.
	transferred := req.target != "" && len(saved.Legacy) > 0 && recipe.Technique != string(study.Chorus)
	if transferred && slices.Contains(flags.techniques.Chosen, study.Chorus) {
		saved.Legacy = nil
	}
	if len(flags.techniques.Chosen)+len(flags.methods.Chosen) > 0 || flags.shapesMap() {
		return nil
	}
	if transferred {
		recipe = record.Recipe{Technique: string(study.Auto)}
	} else if req.target != "" {
		recipe = record.Recipe{Technique: string(study.Chorus), Members: recipe.Members, Divisions: recipe.Divisions}
	}
	if err := flags.follow(recipe); err != nil {
		return fmt.Errorf("%s has a recipe that this release cannot follow: %w", s.name, err)
	}
	return nil
}

func (f *modelFlags) follow(r record.Recipe) error {
	err := f.techniques.Set(r.Technique)
	if r.Method != "" {
		err = errors.Join(err, f.methods.Set(r.Method))
	}
	if r.MapForm != "" {
		err = errors.Join(err, flagset.OneOf(&f.mapForm, mapping.Composition, mapping.Difference, mapping.Ratio).Set(r.MapForm))
	}
	f.mapParams, f.ensemble.divisions = r.MapParams, cmp.Or(f.ensemble.divisions, r.Divisions)
	if f.ensemble.members == nil {
		f.ensemble.members = r.Members
	}
	return err
}

// asStored has the seed and the templates of a saved model. The rest of its recipe goes through the flags, which check it.
func asStored(saved *record.SavedModel) library.Stored {
	return library.Stored{
		Dataset: saved.Target, Space: saved.Space, Levels: saved.Levels, Failed: saved.Failed, Utilisations: saved.Utilisations, Legacy: saved.Legacy,
		Recipe: study.Recipe{Seed: saved.Recipe.Seed, Templates: saved.Templates},
	}
}

// outdated is a saved model's data as the legacy data of newer samples, where what once failed may work.
func outdated(saved *record.SavedModel) library.Stored {
	stored := asStored(saved)
	stored.Legacy, stored.Failed, stored.Utilisations = append(slices.Clip(saved.Legacy), saved.Target), nil, nil
	return stored
}

func readModel(ctx context.Context, daemon Daemon, name string) (saved record.SavedModel, err error) {
	if !namesFile(name) {
		if saved, err = daemon.Library().Model(ctx, name); err != nil {
			return saved, fmt.Errorf("%q is not a file, and cannot be read as a stored model: %w", name, err)
		}
		return saved, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return saved, err
	}
	defer file.Close()
	if err := json.NewDecoder(io.LimitReader(file, int64(table.MaxFileSize))).Decode(&saved); err != nil {
		return saved, fmt.Errorf("%s is not a model of at most %v as `predict --save` writes it (%w); save it again", name, table.MaxFileSize, err)
	}
	if err := saved.Check(); err != nil {
		return saved, fmt.Errorf("%s: %w", name, err)
	}
	return saved, nil
}

func saveModel(cmd *cobra.Command, daemon Daemon, name string, in inputs, s *study.Study) error {
	recipe := s.Recipe()
	saved := record.SavedModel{
		Name: name, Saved: time.Now().UTC().Truncate(time.Second), HarnessVersion: version.String(),
		Recipe: record.Recipe{
			Technique: string(recipe.Technique), Method: string(recipe.Method), MapParams: recipe.MapParams, MapForm: string(recipe.MapForm),
			Members: recipe.Members, Divisions: recipe.Divisions, Seed: recipe.Seed,
		},
		Templates: recipe.Templates, Target: in.target, Legacy: in.legacy, Via: in.via, Space: s.Space(), Levels: in.levels, Failed: s.Failed(),
		Utilisations: in.utilisations,
	}
	var err error
	if looksLikeFile(name) {
		saved.Name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
		err = writeModel(name, saved)
	} else {
		err = daemon.Library().SaveModel(cmd.Context(), saved)
	}
	if err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "saved %s: %s, from %d samples of %q\n", name, recipe.Technique, len(in.target.Samples), in.target.Metric)
	}
	return err
}

// writeModel replaces no file, because one may hold the only copy of its samples.
func writeModel(path string, saved record.SavedModel) error {
	var text bytes.Buffer
	if err := json.NewEncoder(&text).Encode(saved); err != nil {
		return err
	}
	if text.Len() > int(table.MaxFileSize) {
		return fmt.Errorf("the model's data is above the limit of %v; narrow it with --where", table.MaxFileSize)
	}
	return outfile.Create(path, 0o666, outfile.Bytes(text.Bytes()))
}
