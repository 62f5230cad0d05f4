package analyze

import (
	"fmt"
	"slices"
	"strings"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	chosen  *T
	allowed []T
}

func choose[T ~string](chosen *T, allowed ...T) choice[T] { return choice[T]{chosen, allowed} }

func (c choice[T]) String() string { return string(*c.chosen) }
func (c choice[T]) Type() string   { return join(c.allowed, "|") }

func (c choice[T]) Set(text string) error {
	if !slices.Contains(c.allowed, T(text)) {
		return fmt.Errorf("use one of %s", join(c.allowed, ", "))
	}
	*c.chosen = T(text)
	return nil
}

func join[T ~string](words []T, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, separator)
}
