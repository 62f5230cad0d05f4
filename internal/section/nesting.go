package section

import (
	"fmt"

	"github.com/goccy/go-yaml/token"
)

// MaxNesting is far deeper than any key. The parser's memory grows with the square of the depth.
const MaxNesting = 32

// checkNesting counts open brackets, and the dashes and question marks that nest within one line.
func checkNesting(tokens token.Tokens) error {
	brackets, marks, line := 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			marks, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType:
			marks++
		default:
		}
		if brackets+marks > MaxNesting {
			return fmt.Errorf("line %d: values are nested past the limit of %d levels; close a bracket, or put the text in quotes", line, MaxNesting)
		}
	}
	return nil
}
