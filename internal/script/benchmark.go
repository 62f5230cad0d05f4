package script

import (
	"context"
	"io/fs"
	"strings"
	"text/template"

	"harness/internal/engine"
	"harness/internal/formula"
	"harness/internal/loadgen"
	"harness/internal/populate"
	"harness/internal/workload"
)

// Benchmark is a built-in workload at one scale, whose SQL is the same on every engine.
type Benchmark struct {
	// Files has sql/schema.sql, sql/indexes.sql, and sql/NAME.sql for each interaction. They are templates of text/template.
	Files  fs.FS
	Tables []populate.Table
	// Interactions has the name and the weight of each.
	Interactions []Source
	Variables    map[string]engine.Value
	Functions    map[string]formula.Function
}

// Names lists the interactions.
func (b Benchmark) Names() (names []string) {
	for _, s := range b.Interactions {
		names = append(names, s.Name)
	}
	return names
}

func (b Benchmark) text(file string) (string, error) {
	templates, err := template.ParseFS(b.Files, "sql/*.sql")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = templates.ExecuteTemplate(&text, file, b.Tables)
	return text.String(), err
}

// Fill makes the tables anew.
func (b Benchmark) Fill(ctx context.Context, database engine.Database) error {
	run := func(file string) error {
		text, err := b.text(file)
		if err != nil {
			return err
		}
		return Setup(ctx, database, file, strings.NewReader(text))
	}
	if err := database.Create(ctx); err != nil {
		return err
	}
	if err := run("schema.sql"); err != nil {
		return err
	}
	db, err := database.Open(ctx)
	if err != nil {
		return err
	}
	_, err = populate.Fill(ctx, database, db, b.Tables)
	if db.Close(); err != nil {
		return err
	}
	if err := run("indexes.sql"); err != nil {
		return err
	}
	return database.Analyze(ctx)
}

// Connect readies a driver.
func (b Benchmark) Connect(ctx context.Context, database engine.Database, pacing workload.Pacing, seed uint64) (workload.Driver, error) {
	var sources []Source
	for _, source := range b.Interactions {
		source.File = source.Name + ".sql"
		var err error
		if source.Text, err = b.text(source.File); err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	mix, err := Compile(sources, Options{Syntax: database.Syntax(), Variables: b.Variables, Functions: b.Functions})
	if err != nil {
		return nil, err
	}
	generator, err := mix.Connect(ctx, database, loadgen.Options{Connections: pacing.Connections, Rate: pacing.Rate, Seed: seed})
	if err != nil {
		return nil, err
	}
	return workload.Generated{Generator: generator, Pauses: pacing.Rate > 0}, nil
}
