// Package output prints rows as a table, CSV or JSON. Of the project it
// imports only dataset and table.
package output

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Format is a value of --format.
type Format string

// The formats that every command has.
const (
	Table Format = "table"
	CSV   Format = "csv"
	JSON  Format = "json"
)

// Flag adds --format to a command, with the three usual formats and any extra.
func Flag(cmd *cobra.Command, extra ...Format) *Format {
	flag := &formatFlag{chosen: Table, allowed: []string{string(Table), string(CSV), string(JSON)}}
	for _, format := range extra {
		flag.allowed = append(flag.allowed, string(format))
	}
	cmd.Flags().Var(flag, "format", "output format: "+strings.Join(flag.allowed, ", "))
	return &flag.chosen
}

type formatFlag struct {
	chosen  Format
	allowed []string
}

func (f *formatFlag) String() string { return string(f.chosen) }
func (f *formatFlag) Type() string   { return "format" }

func (f *formatFlag) Set(text string) error {
	if !slices.Contains(f.allowed, text) {
		return fmt.Errorf("use one of %s", strings.Join(f.allowed, ", "))
	}
	f.chosen = Format(text)
	return nil
}

// WriteJSON prints one indented JSON value.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Warn prints warnings to a command's error stream.
func Warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
}
