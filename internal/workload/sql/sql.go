// Package sql is the workload of a user's own schema and scripts.
package sql

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/loadgen"
	"harness/internal/quantity"
	"harness/internal/script"
	"harness/internal/testbed"
	"harness/internal/textfile"
	"harness/internal/workload"
)

// dataVersion changes whenever the same setup files would give another database.
const dataVersion = 1

// Workload is the workload section of an experiment.
type Workload struct {
	workload.Pacing
	Setup   []Setup
	Scripts []Script
	// Variables hold in every configuration, and Typed has each as it was typed.
	Variables dataset.Config
	Typed     dataset.Space
	// Own names the parameters of Space that mean something only to the scripts.
	Space dataset.Space
	Own   []string

	inputs workload.Inputs
}

// Setup is a file that is run once, into the snapshot.
type Setup struct {
	File string
	// Dialect, if set, is the only one that it is for.
	Dialect engine.Dialect
}

// Script is one kind of transaction.
type Script struct {
	Name, File string
	Weight     float64
}

func (w Workload) names() (names []string) {
	for _, s := range w.Scripts {
		names = append(names, s.Name)
	}
	return names
}

func (w Workload) Metrics() []dataset.Metric { return workload.MixMetrics(w.names()) }

func (w Workload) Files() workload.Files {
	var paths []string
	for _, s := range w.Setup {
		paths = append(paths, s.File)
	}
	for _, s := range w.Scripts {
		paths = append(paths, s.File)
	}
	return workload.Files{Inputs: slices.Compact(slices.Sorted(slices.Values(paths)))}
}

func (w Workload) WithInputs(inputs workload.Inputs) workload.Workload {
	w.inputs = inputs
	return w
}

func (w Workload) Database(config dataset.Config) (workload.Database, bool) {
	// A dump's rows take about twice its size once they are indexed, and load at about this pace.
	const growth, pace = 2, 10 * quantity.MiB
	data, key := testbed.Data{Name: "sql", Version: dataVersion, Fill: w.fill}, sha256.New()
	for _, s := range w.Setup {
		input, _ := w.inputs.Find(s.File) // Filling reports one that is missing.
		data.Size += growth * input.Size
		data.LoadTime += time.Second * time.Duration(1+input.Size/pace)
		fmt.Fprintln(key, input.SHA256, s.Dialect)
	}
	data.Scale = fmt.Sprintf("%s%x", testbed.OwnScale, key.Sum(nil)[:8])
	return workload.Database{Data: data, Connections: w.At(config).Connections}, true
}

func (w Workload) fill(ctx context.Context, database engine.Database) error {
	if err := database.Create(ctx); err != nil {
		return err
	}
	for _, s := range w.Setup {
		if s.Dialect != "" && s.Dialect != database.Syntax().Dialect {
			continue
		}
		if err := w.inputs.Read(s.File, func(file *os.File) error { return script.Setup(ctx, database, s.File, file) }); err != nil {
			return err
		}
	}
	return database.Analyze(ctx)
}

func (w Workload) compile(syntax engine.Syntax, config dataset.Config) (*script.Mix, error) {
	var sources []script.Source
	for _, s := range w.Scripts {
		source := script.Source{Name: s.Name, File: s.File, Weight: s.Weight}
		err := w.inputs.Read(s.File, func(file *os.File) (err error) {
			if source.Text, err = textfile.Read(file, script.MaxSize); err != nil {
				return fmt.Errorf("%s: %w", s.File, err)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	variables := map[string]engine.Value{}
	for name, level := range w.Variables {
		variables[name] = valueOf(level, w.Typed.Spell(name, level))
	}
	for name, level := range config {
		variables[name] = valueOf(level, w.Space.Spell(name, level))
	}
	return script.Compile(sources, script.Options{Syntax: syntax, Variables: variables})
}

// valueOf keeps a level as the text that was typed unless it is plainly a number or a boolean. A state of NO is no boolean, and a code of 007 is not 7.
func valueOf(level dataset.Value, typed string) engine.Value {
	const exact = 1 << 53
	number, padded := level.Float(), len(typed) > 1 && typed[0] == '0' && typed[1] != '.'
	switch {
	case level.Kind() == dataset.Boolean && (strings.EqualFold(typed, "true") || strings.EqualFold(typed, "false")):
		return engine.Bool(number != 0)
	case level.Kind() != dataset.Numeric, padded, math.Abs(number) >= exact:
		return engine.String(typed)
	case number == math.Trunc(number):
		return engine.Int(int64(number))
	}
	return engine.Float(number)
}

func (w Workload) Check(syntaxes []engine.Syntax) error {
	for _, s := range w.Setup {
		if _, err := w.inputs.Find(s.File); err != nil {
			return err
		}
	}
	config := dataset.Config{}
	for _, p := range w.Space {
		config[p.Name] = p.Levels[0]
	}
	var failures []error
	for _, syntax := range syntaxes {
		mix, err := w.compile(syntax, config)
		if err == nil {
			return w.checkUsed(mix)
		}
		if len(failures) == 0 {
			failures = append(failures, err)
		} else if err.Error() != failures[0].Error() {
			failures = append(failures, fmt.Errorf("or, if it is for %s: %w", syntax.Dialect, err))
		}
	}
	return errors.Join(failures...)
}

// checkUsed refuses a parameter that would change nothing, such as a limit with its name mistyped.
func (w Workload) checkUsed(mix *script.Mix) error {
	for _, name := range w.Own {
		if !mix.Reads(name) {
			return fmt.Errorf("no script uses :%s, and it is not a built-in parameter, so its levels would all measure the same; check its spelling in the space", name)
		}
	}
	return nil
}

func (w Workload) Connect(ctx context.Context, system testbed.System, trial workload.Trial) (workload.Driver, error) {
	database, pacing := system.Server().Database(), w.At(trial.Config)
	mix, err := w.compile(database.Syntax(), trial.Config)
	if err != nil {
		return nil, err
	}
	generator, err := mix.Connect(ctx, database, loadgen.Options{Connections: pacing.Connections, Rate: pacing.Rate, Seed: trial.Seed})
	if err != nil {
		return nil, err
	}
	return workload.Generated{Generator: generator, Pauses: pacing.Rate > 0}, nil
}
