// Package output prints rows as a table, CSV or JSON. Of the project it
// imports only dataset, flagset and table.
package output

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"harness/internal/flagset"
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
	chosen, allowed := Table, append([]Format{Table, CSV, JSON}, extra...)
	cmd.Flags().Var(formatFlag{flagset.OneOf(&chosen, allowed...)}, "format", "output format: "+flagset.List(allowed))
	return &chosen
}

// formatFlag keeps the formats out of the help's left column, as its text lists them.
type formatFlag struct{ pflag.Value }

func (formatFlag) Type() string { return "format" }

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
