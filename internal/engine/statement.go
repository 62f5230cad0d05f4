package engine

import "strconv"

// Syntax is how a dialect's text is cut into statements.
type Syntax struct {
	Dialect Dialect
	// BackslashEscapes is in every string, and not only in those that begin with E.
	BackslashEscapes bool
	// HashComments run from # to the end of the line. With them, -- begins a comment only before a space.
	HashComments bool
	// Delimiters says that a DELIMITER line replaces the semicolon.
	Delimiters bool
	Backticks  bool
	// DollarQuotes also says that block comments nest, and that a parameter is $1 and not ?.
	DollarQuotes bool
	// SchemasAreDatabases says that SCHEMA is another word for DATABASE.
	SchemasAreDatabases bool
}

// Placeholder stands for a statement's parameter, which has a number from 1.
func (s Syntax) Placeholder(number int) string {
	if s.DollarQuotes {
		return "$" + strconv.Itoa(number)
	}
	return "?"
}

// Statement is prepared on one connection.
type Statement interface {
	// Run binds the arguments, and reads every row. If the result is not nil, it is filled in.
	Run(arguments []Value, result *Result) error
}

// Result is what a statement gave.
type Result struct {
	Rows    int
	Columns []string
	// First is the first row, if there is one.
	First []Value
}

// Value is a statement's argument, or a field of a row. Only the member for its kind is set.
type Value struct {
	Kind ValueKind
	// Int is 1 or 0 for a boolean.
	Int   int64
	Float float64
	Text  string
}

// ValueKind tells values apart.
type ValueKind uint8

// The kinds. No statement takes or gives an unset value.
const (
	Unset ValueKind = iota
	Null
	Boolean
	Integer
	Double
	Text
)

// Int makes an integer.
func Int(n int64) Value { return Value{Kind: Integer, Int: n} }

// Float makes a double.
func Float(x float64) Value { return Value{Kind: Double, Float: x} }

// String makes a text.
func String(text string) Value { return Value{Kind: Text, Text: text} }

// Bool makes a boolean.
func Bool(holds bool) Value {
	if holds {
		return Value{Kind: Boolean, Int: 1}
	}
	return Value{Kind: Boolean}
}

// Append adds the value as a server reads it from a text.
func (v Value) Append(text []byte) []byte {
	switch v.Kind {
	case Boolean:
		return strconv.AppendBool(text, v.Int != 0)
	case Integer:
		return strconv.AppendInt(text, v.Int, 10)
	case Double:
		return strconv.AppendFloat(text, v.Float, 'g', -1, 64)
	case Text:
		return append(text, v.Text...)
	default:
		return append(text, "NULL"...)
	}
}

func (v Value) String() string { return string(v.Append(nil)) }
