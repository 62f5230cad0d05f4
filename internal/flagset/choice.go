package flagset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// OneOf is a flag that takes one of a few words.
func OneOf[T ~string](chosen *T, allowed ...T) pflag.Value { return choice[T]{chosen, allowed} }

type choice[T ~string] struct {
	chosen  *T
	allowed []T
}

func (c choice[T]) String() string { return string(*c.chosen) }
func (c choice[T]) Type() string   { return join(c.allowed, "|") }

func (c choice[T]) Set(text string) error {
	if !slices.Contains(c.allowed, T(text)) {
		return fmt.Errorf("use one of %s", List(c.allowed))
	}
	*c.chosen = T(text)
	return nil
}

// Choices is a flag that takes several of a few words, separated by commas.
type Choices[T ~string] struct{ Chosen, Allowed []T }

func (c *Choices[T]) String() string { return join(c.Chosen, ",") }
func (c *Choices[T]) Repeatable()    {}
func (c *Choices[T]) Type() string   { return join(c.Allowed, "|") }

func (c *Choices[T]) Set(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		var one T
		if err := OneOf(&one, c.Allowed...).Set(strings.TrimSpace(word)); err != nil {
			return err
		}
		if !slices.Contains(c.Chosen, one) {
			c.Chosen = append(c.Chosen, one)
		}
	}
	return nil
}

// Or returns the words chosen, or the defaults if there are none.
func (c *Choices[T]) Or(defaults ...T) []T {
	if len(c.Chosen) == 0 {
		return defaults
	}
	return c.Chosen
}

// List writes a flag's words for its help or its error.
func List[T ~string](words []T) string { return join(words, ", ") }

func join[T ~string](words []T, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, separator)
}
