// Package suggest says what someone may have meant by a name that is not known.
// It imports nothing of the project.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest ends an error's message. It names the nearest choice or, if none is near, all of them.
func Nearest[T ~string](typed T, choices []T) string {
	if len(choices) == 0 {
		return "there is none to choose from"
	}
	nearest := slices.MinFunc(choices, func(a, b T) int { return edits(typed, a) - edits(typed, b) })
	if edits(typed, nearest) <= mostTypos(nearest) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "use one of " + strings.Join(names, ", ")
}

// Guess picks one of at least one choice, however far it is. Where no typo
// explains the name, shared words count first, so that cpu_quota finds cpu.
func Guess(typed string, choices []string) string {
	typed = strings.ToLower(fmt.Sprintf("%.100s", typed))
	distance := func(choice string) int {
		if strings.HasPrefix(strings.ToLower(choice), typed) {
			return 1 // The name was cut short.
		}
		return edits(typed, choice)
	}
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= mostTypos(nearest) {
		return nearest
	}
	return slices.MinFunc(choices, func(a, b string) int {
		return cmp.Or(sharedWords(typed, b)-sharedWords(typed, a), distance(a)-distance(b))
	})
}

func edits[T ~string](a, b T) int {
	return levenshtein.ComputeDistance(strings.ToLower(string(a)), strings.ToLower(string(b)))
}

// mostTypos allows one for every three letters.
func mostTypos[T ~string](name T) int { return (len(name) + 2) / 3 }

func sharedWords(typed, choice string) (count int) {
	isSeparator := func(r rune) bool { return strings.ContainsRune("_-. ", r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(choice), isSeparator) {
		if len(word) > 1 && strings.Contains(typed, word) {
			count++
		}
	}
	return count
}
