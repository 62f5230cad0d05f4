package analyze

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling/template"
)

// guidance is an analyst's templates and clues, bound to a command's data.
type guidance struct {
	templates template.Set
	// templateText is what they were parsed from.
	templateText string
	// templatesGiven says that they came by --templates, and not with the target.
	templatesGiven bool
	// byEnsemble says that the target's campaign was steered by an ensemble.
	byEnsemble bool
}

// loadTemplates takes those of --templates, or else those that came with the target.
func (f *dataFlags) loadTemplates(cmd *cobra.Command, in *inputs, brought Stored) error {
	in.byEnsemble, in.templatesGiven = brought.Ensemble, len(f.templateNames) > 0
	if !in.templatesGiven && brought.Templates == "" {
		return nil
	}
	space := dataset.SpaceOf(in.params, slices.Concat(in.knownSpace(), in.list, in.target.Configs()))
	metric := in.target.Metric
	if metric == "" {
		metric = in.legacy[0].Metric // An extrapolation has no target.
	}
	bind := func(text string) error {
		file, err := template.Parse(text)
		if err != nil {
			return err
		}
		set, err := file.Bind(space, metric)
		if err == nil {
			in.templates, in.templateText = set, text
		}
		return err
	}
	if !in.templatesGiven {
		// They fit the data as it was stored, which --metric or --rename may have changed.
		if err := bind(brought.Templates); err != nil {
			output.Warn(cmd, fmt.Sprintf("the templates and clues of %s are not used: %v", brought.Dataset.Name, err))
		}
		return nil
	}
	var texts []string
	for _, name := range f.templateNames {
		text, err := readTemplates(cmd.Context(), f.daemon, name)
		if err != nil {
			return err
		}
		if err := bind(text); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		texts = append(texts, text)
	}
	if err := bind(strings.Join(texts, "\n")); err != nil {
		return fmt.Errorf("%s, read as one: %w", strings.Join(f.templateNames, " and "), err)
	}
	return nil
}

func readTemplates(ctx context.Context, daemon Daemon, name string) (string, error) {
	if namesFile(name) {
		text, _, err := readTemplateFile(name)
		return text, err
	}
	stored, err := daemon.Library().Templates(ctx, name)
	if err != nil {
		return "", fmt.Errorf("%q is not a file, and cannot be read as stored templates: %w", name, err)
	}
	return stored.Text, nil
}

// readTemplateFile also returns the names of the file's templates and clues.
func readTemplateFile(path string) (text string, names []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	if text, err = template.Read(file); err != nil {
		return "", nil, fmt.Errorf("%s: %w", path, err)
	}
	parsed, err := template.Parse(text)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", path, err)
	}
	if names = slices.Concat(parsed.Names()); len(names) == 0 {
		return "", nil, fmt.Errorf("%s has no TEMPLATE and no CLUE; write one, or leave the file out", path)
	}
	return text, names, nil
}
