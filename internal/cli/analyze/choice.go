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

// choices is a flag that takes several of a few words, separated by commas.
type choices[T ~string] struct{ chosen, allowed []T }

func (c *choices[T]) String() string { return join(c.chosen, ",") }
func (c *choices[T]) Repeatable()    {}
func (c *choices[T]) Type() string   { return join(c.allowed, "|") }
func (c *choices[T]) list() string   { return join(c.allowed, ", ") }

func (c *choices[T]) Set(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		var one T
		if err := choose(&one, c.allowed...).Set(strings.TrimSpace(word)); err != nil {
			return err
		}
		if !slices.Contains(c.chosen, one) {
			c.chosen = append(c.chosen, one)
		}
	}
	return nil
}

// or returns the words chosen, or the defaults if there are none.
func (c *choices[T]) or(defaults ...T) []T {
	if len(c.chosen) == 0 {
		return defaults
	}
	return c.chosen
}

func join[T ~string](words []T, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, separator)
}
