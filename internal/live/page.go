// Package live is the daemon's read-only page, and the reports that it shows.
// Of the project it imports campaign, library, record and report.
package live

import (
	"embed"
	"fmt"
	"net/http"
	"strings"

	"harness/internal/dataset"
	"harness/internal/report"
)

//go:embed page
var files embed.FS

// Page serves one document that holds no data, and fills itself from the event stream.
func Page() http.HandlerFunc {
	style := report.Style + join("page.css")
	script := join("dom.js") + unitsScript() + join("text.js", "chart.js", "views.js", "report.js", "main.js")
	document := strings.NewReplacer("{{style}}", style, "{{script}}", script).Replace(join("page.html"))
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; connect-src 'self'; frame-src 'self' blob:; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'", report.Source(script), report.Source(style))
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy)
		fmt.Fprint(w, document)
	}
}

// unitsScript gives text.js the unit of each built-in parameter.
func unitsScript() string {
	var entries []string
	for _, builtIn := range dataset.BuiltIns() {
		entries = append(entries, fmt.Sprintf("[%q, %q]", builtIn.Name, builtIn.Unit))
	}
	return "const builtInUnits = new Map([" + strings.Join(entries, ", ") + "]);\n"
}

func join(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := files.ReadFile("page/" + name)
		if err != nil {
			panic(err)
		}
		all.Write(text)
	}
	return all.String()
}
