package output

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"harness/internal/dataset"
)

func TestRows(t *testing.T) {
	for format, want := range map[Format]string{
		Table: "name    level    value\n=1+1    0.12345  3.142\n\"a\\nb\"  true     -\n",
		CSV:   "name,level,value\n'=1+1,0.12345,3.14159\n\"a\nb\",true,\n",
		JSON: `[
  {"name": "=1+1", "level": 0.12345, "value": 3.14159},
  {"name": "a\nb", "level": true, "value": null}
]
`,
	} {
		var out strings.Builder
		rows := NewRows(&out, format, "name", "level", "value")
		rows.Add(Text("=1+1"), Level(dataset.Number(0.12345)), Measured(3.14159))
		rows.Add(Text("a\nb"), Level(dataset.Bool(true)), Measured(math.NaN()))
		if err := rows.Close(); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("%s: %s", format, diff)
		}
	}
}

func TestCloseReportsWriteError(t *testing.T) {
	for _, format := range []Format{Table, CSV, JSON} {
		r, w := io.Pipe()
		r.Close()
		if err := NewRows(w, format, "name").Close(); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestRound(t *testing.T) {
	for n, want := range map[float64]string{123456.7: "123457", 12.3456: "12.35", 1.23456e-10: "1.235e-10", 0: "0"} {
		if got := Round(n); got != want {
			t.Errorf("%v: got %s, want %s", n, got, want)
		}
	}
}

func TestFlag(t *testing.T) {
	cmd := &cobra.Command{}
	format := Flag(cmd, "extra")
	if err := cmd.Flags().Set("format", "xml"); err == nil || !strings.Contains(err.Error(), "table, csv, json, extra") || *format != Table {
		t.Errorf("xml: got %s, %v", *format, err)
	}
	if err := cmd.Flags().Set("format", "extra"); err != nil || *format != "extra" {
		t.Errorf("extra: got %s, %v", *format, err)
	}
}
