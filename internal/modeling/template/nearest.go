package template

import (
	"fmt"

	"harness/internal/dataset"
	"harness/internal/suggest"
)

// Nearest ends the message for a name that is not among at least one choice.
// The choices may be a user's many categories, so only the first are listed.
func Nearest(name string, choices []string) string {
	if len(choices) == 1 {
		return fmt.Sprintf("there is only %q", choices[0])
	}
	return fmt.Sprintf("the nearest is %q, of %s", suggest.Guess(name, choices), dataset.List(choices))
}
