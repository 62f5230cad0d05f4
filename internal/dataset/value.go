package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"unique"
)

// Kind says how a value may be compared with others.
type Kind uint8

// A category has no order and no distance; the other two kinds are numbers.
const (
	Numeric Kind = iota
	Boolean
	Categorical
)

// Value is one level of a parameter. Values can be compared with ==.
// A large dataset has millions, so each takes only two words.
type Value struct {
	// tag is zero for a number.
	tag    unique.Handle[tag]
	number float64
}

type tag struct {
	kind Kind
	text string
}

var booleanTag = unique.Make(tag{kind: Boolean})

// Number makes a numeric value.
func Number(n float64) Value { return Value{number: n + 0} } // Adding zero turns -0 into 0.

// Bool makes a boolean value.
func Bool(on bool) Value {
	if on {
		return Value{booleanTag, 1}
	}
	return Value{booleanTag, 0}
}

// Category makes a categorical value.
func Category(name string) Value { return Value{tag: unique.Make(tag{Categorical, name})} }

func (v Value) tagged() tag {
	if v.tag == (unique.Handle[tag]{}) {
		return tag{kind: Numeric}
	}
	return v.tag.Value()
}

// Kind returns the value's kind.
func (v Value) Kind() Kind { return v.tagged().kind }

// Float returns a number itself, 0 or 1 for a boolean, and 0 for a category.
func (v Value) Float() float64 { return v.number }

func (v Value) String() string {
	switch v.Kind() {
	case Boolean:
		return strconv.FormatBool(v.number == 1)
	case Categorical:
		return v.tagged().text
	default:
		return FormatNumber(v.number)
	}
}

// Compare orders numbers by size, then categories by name.
func (v Value) Compare(other Value) int {
	return cmp.Or(cmp.Compare(v.tagged().text, other.tagged().text), cmp.Compare(v.number, other.number))
}

// MarshalJSON writes a JSON number, boolean or string.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Kind() == Categorical {
		return json.Marshal(v.String())
	}
	return []byte(v.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (v *Value) UnmarshalJSON(data []byte) error {
	switch text := string(data); {
	case text == "true" || text == "false":
		*v = Bool(text == "true")
	case text[0] == '"':
		var name string
		if err := json.Unmarshal(data, &name); err != nil {
			return err
		}
		*v = Category(name)
	default:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("a level is a number, a boolean or a string, not %s", text)
		}
		*v = Number(n)
	}
	return nil
}

// FormatNumber writes the shortest text that reads back as n, with an
// exponent only for extremes.
func FormatNumber(n float64) string {
	if size := max(n, -n); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(n, 'e', -1, 64)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
