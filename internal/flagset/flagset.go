// Package flagset holds the kinds of flag that pflag lacks, and the rule that both
// programs have for their flags. It imports nothing of the project.
package flagset

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Repeatable marks a flag's value that gathers what each use of the flag gives, as pflag's lists do.
type Repeatable interface{ Repeatable() }

// RefuseRepeats makes it an error to give two different values to any other flag of a command or its subcommands.
func RefuseRepeats(cmd *cobra.Command) {
	guard := func(flag *pflag.Flag) {
		switch flag.Value.(type) {
		case Repeatable, pflag.SliceValue, *single:
			return
		}
		flag.Value = &single{Value: flag.Value}
		// The help leaves out a duration of zero only for pflag's own type.
		if flag.DefValue == "0s" {
			flag.DefValue = ""
		}
	}
	cmd.Flags().VisitAll(guard)
	cmd.PersistentFlags().VisitAll(guard)
	for _, child := range cmd.Commands() {
		RefuseRepeats(child)
	}
}

type single struct {
	pflag.Value
	given bool
	text  string
}

func (s *single) Set(text string) error {
	if s.given && text != s.text {
		return fmt.Errorf("it takes one value, and was already given %q; give it once", s.text)
	}
	s.given, s.text = true, text
	return s.Value.Set(text)
}
