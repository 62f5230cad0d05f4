package dataset

import (
	"fmt"
	"slices"
	"strings"
)

// Index finds a name among names: as spelled, or else ignoring case and taking
// a space for an underscore. It returns -1 if there is none.
func Index(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	folded := Fold(name)
	return slices.IndexFunc(names, func(other string) bool { return Fold(other) == folded })
}

// Fold is the spelling that a name shares with those that Index takes for it.
func Fold(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(name)), "_")
}

// List quotes the first few of some names for a message.
func List(names []string) string {
	const shown = 12
	quoted := make([]string, min(len(names), shown))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.60q", names[i])
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
