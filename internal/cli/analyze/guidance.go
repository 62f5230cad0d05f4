package analyze

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"harness/internal/modeling/template"
)

// loadTemplates takes those of --templates, or else keeps those that came with the target.
func (f *dataFlags) loadTemplates(ctx context.Context, in *inputs) (err error) {
	data := in.data()
	if len(f.templateNames) == 0 {
		// They fit the data as it was stored, which --metric or --rename may have changed.
		if _, err := data.Bind(in.recipe.Templates); err != nil {
			in.warn(fmt.Sprintf("the templates and clues of %s are not used: %v", in.stored.Dataset.Name, err))
			in.recipe.Templates = ""
		}
		return nil
	}
	var texts []string
	for _, name := range f.templateNames {
		text, err := readTemplates(ctx, f.daemon, name)
		if err != nil {
			return err
		}
		if _, err := data.Bind(text); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		texts = append(texts, text)
	}
	in.recipe.Templates = strings.Join(texts, "\n")
	if in.flagged, err = data.Bind(in.recipe.Templates); err != nil {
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
	names = slices.Concat(parsed.Names())
	if len(names) == 0 {
		return "", nil, fmt.Errorf("%s has no TEMPLATE and no CLUE; write one, or leave the file out", path)
	}
	return text, names, nil
}
