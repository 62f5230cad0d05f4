package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"harness/internal/report/chart"
)

// Style is the style sheet that the report shares with the daemon's page.
//
//go:embed style.css
var Style string

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	ownStyle string
	//go:embed page.js
	script string
)

// ScriptSource is the Source of the report's one script.
func ScriptSource() string { return Source(script) }

// Source lets a Content-Security-Policy allow one inline text.
func Source(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Policy is the report's Content-Security-Policy. Charts have style attributes.
func Policy() string {
	return "default-src 'none'; script-src " + ScriptSource() + "; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
}

// page is what page.html is filled with.
type page struct {
	Name     string
	Answer   answer
	Sections []*section
	// Layers and Data are for page.js.
	Layers []template.HTML
	Data   struct {
		// Stamp goes on every chart, so that it stays with one that is saved.
		Stamp string `json:"stamp,omitempty"`
		// Selection goes under every chart, for the same reason.
		Selection string   `json:"selection,omitempty"`
		Maps      *mapData `json:"maps,omitempty"`
		Runs      *runData `json:"runs,omitempty"`
	}
}

// layer keeps a drawing for the script, and returns its index.
func (p *page) layer(drawing template.HTML) int {
	p.Layers = append(p.Layers, drawing)
	return len(p.Layers) - 1
}

type section struct {
	ID, Title, Lead string
	// Finding is a sentence for the head of the report.
	Finding string
	Figures []figure
	Facts   []fact
	Tables  []table
	Notes   []string
}

type figure struct {
	chart.Figure
	Caption string
}

// A fact with no value is left out.
type fact struct{ Label, Value string }

type table struct {
	Title string
	// Folded tables open on a click.
	Folded  bool
	Columns []column
	Rows    []row
	// Omitted counts the rows beyond mostRows.
	Omitted int
}

type column struct {
	Name string
	// Class is "number", "prose" or empty.
	Class string
}

type row struct {
	Cells []string
	// Run, if not 0, makes the first cell a button that shows that run.
	Run int
}

const mostRows = 2000

func (t *table) add(r row) {
	if len(t.Rows) == mostRows {
		t.Omitted++
		return
	}
	t.Rows = append(t.Rows, r)
}

func numbers(names ...string) []column {
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i] = column{name, "number"}
	}
	return columns
}

func (p *page) write(w io.Writer) error {
	t, err := template.New("report").Funcs(template.FuncMap{
		"policy": Policy,
		"style":  func() template.CSS { return template.CSS(Style + ownStyle) },
		"script": func() template.JS { return template.JS(script) },
		"width":  func() int { return chart.Width },
		"plain":  chart.Plain,
	}).Parse(layout)
	if err == nil {
		err = t.Execute(w, p)
	}
	if err != nil {
		return fmt.Errorf("laying out the report: %w", err)
	}
	return nil
}
