package experiment

import (
	"fmt"
	"strings"

	"harness/internal/modeling/clue"
	"harness/internal/modeling/template"
)

// Guidance is what an analyst's templates and clues add to an experiment.
type Guidance struct {
	// Text is all of them, as written.
	Text  string
	Clues *clue.Plan
}

// Guide applies the texts that Sampling.Templates names, and drops from Configs what their clues prune.
func (e *Experiment) Guide(texts map[string]string) error {
	if len(e.Sampling.Templates) == 0 {
		return nil
	}
	g := &Guidance{}
	for _, name := range e.Sampling.Templates {
		// Each is read alone first, so that an error has its own file's line.
		if _, err := e.bind(texts[name]); err != nil {
			return fmt.Errorf("templates %s: %w", name, err)
		}
		g.Text += texts[name] + "\n"
	}
	set, err := e.bind(g.Text)
	if err != nil {
		return fmt.Errorf("templates %s, read as one: %w", strings.Join(e.Sampling.Templates, " and "), err)
	}
	if g.Clues, err = clue.Apply(set.Clues, e.Configs); err != nil {
		return err
	}
	if host := e.Sampling.Packing; host != nil {
		if err := host.Check(g.Clues.Kept); err != nil {
			return fmt.Errorf("sampling.packing, of what the clues leave: %w", err)
		}
	}
	e.Configs, e.Guidance = g.Clues.Kept, g
	return nil
}

func (e *Experiment) bind(text string) (template.Set, error) {
	file, err := template.Parse(text)
	if err != nil {
		return template.Set{}, err
	}
	return file.Bind(e.Space, e.Metric)
}
