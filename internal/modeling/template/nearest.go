package template

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"harness/internal/dataset"
)

// Nearest says which of at least one choice is most like a name. Shared words
// count before spelling, so that cpu_quota finds cpu.
func Nearest(name string, choices []string) string {
	typed := strings.ToLower(fmt.Sprintf("%.100s", name))
	shared := func(choice string) (count int) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(choice), func(r rune) bool { return strings.ContainsRune("_-. ", r) }) {
			if len(word) > 1 && strings.Contains(typed, word) {
				count++
			}
		}
		return count
	}
	distance := func(choice string) int {
		if choice = strings.ToLower(choice); !strings.HasPrefix(choice, typed) {
			return levenshtein.ComputeDistance(typed, choice)
		}
		return 1 // The name was cut short.
	}
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > (len(nearest)+2)/3 {
		nearest = slices.MinFunc(choices, func(a, b string) int { return cmp.Or(shared(b)-shared(a), distance(a)-distance(b)) })
	}
	if len(choices) == 1 {
		return fmt.Sprintf("there is only %q", nearest)
	}
	return fmt.Sprintf("the nearest is %q, of %s", nearest, dataset.List(choices))
}
