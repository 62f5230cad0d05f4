package analyze

import (
	"github.com/spf13/cobra"

	"harness/internal/dataset"
)

// directionFlags are --minimize and --maximize.
type directionFlags struct{ minimize, maximize bool }

func addDirectionFlags(cmd *cobra.Command, minimizeHelp, maximizeHelp string) *directionFlags {
	f := &directionFlags{}
	cmd.Flags().BoolVar(&f.minimize, "minimize", false, minimizeHelp)
	cmd.Flags().BoolVar(&f.maximize, "maximize", false, maximizeHelp)
	cmd.MarkFlagsMutuallyExclusive("minimize", "maximize")
	return f
}

// flagged is the direction that the flags give, if any.
func (f *directionFlags) flagged() dataset.Direction {
	switch {
	case f.minimize:
		return dataset.Lower
	case f.maximize:
		return dataset.Higher
	}
	return ""
}
