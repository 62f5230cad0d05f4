package template

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Typeset quotes and signs are accepted, because listings get copied from papers.
var tokens = lexer.MustStateful(lexer.Rules{
	"Root": {
		{Name: "space", Pattern: `[\s\p{Z};]+|(#|//)[^\n]*`},
		{Name: "Heading", Pattern: `(?i)(TEMPLATE|CLUE)\b`, Action: lexer.Push("Heading")},
		{Name: "Keyword", Pattern: `(?i)(RELATION|CONTEXT|ACTION|CONDITION|AND|OR|NOT)\b`},
		{Name: "Placeholder", Pattern: `<\pL+>`},
		{Name: "Word", Pattern: `[\pL_][\pL\pN_]*`},
		{Name: "Number", Pattern: `(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?( ?%| ?(?i:[kmgt]i?b(/s|ps)?)\b|\pL*)`},
		{Name: "Text", Pattern: `['‘’][^'‘’\n]*['‘’]|["“”][^"“”\n]*["“”]`},
		{Name: "Operator", Pattern: `<=|>=|==|!=|<>|\*\*|&&|\|\||[-+*/^=<>≤≥≠−×]`},
		{Name: "Mark", Pattern: `.`},
	},
	"Heading": {
		{Name: "gap", Pattern: `[\t\p{Zs}]+`},
		{Name: "Name", Pattern: `[^\s\p{Z}#]+`, Action: lexer.Pop()},
		lexer.Return(),
	},
})

var grammar = participle.MustBuild[source](participle.Lexer(tokens), participle.Upper("Heading", "Keyword"), participle.UseLookahead(0))

type source struct {
	Definitions []*definition `parser:"@@*"`
}

// definition is a template or a clue. The head is its RELATION or ACTION, and
// the scope its CONTEXT or CONDITION.
type definition struct {
	Pos      lexer.Position
	Name     word      `parser:"( 'TEMPLATE' @@"`
	Relation *relation `parser:"  'RELATION' @@"`
	Context  *block    `parser:"  ( 'CONTEXT' @@ )?"`
	Clue     *clue     `parser:"| 'CLUE' @@ )"`
}

type relation struct {
	Name  word  `parser:"@@"`
	Block block `parser:"@@"`
}

type clue struct {
	Name      word     `parser:"@@"`
	Action    word     `parser:"'ACTION' @@"`
	Threshold *operand `parser:"( '(' ( 'threshold' '=' )? @@ ')' )?"`
	Condition block    `parser:"'CONDITION' @@"`
}

type word struct {
	Pos  lexer.Position
	Text string `parser:"@(Name | Word | Placeholder)"`
}

// block holds conditions that must all be true, with or without AND between them.
type block struct {
	Pos        lexer.Position
	Variables  []word        `parser:"( '(' ( @@ ( ',' @@ )* )? ')' )?"`
	Conditions []*expression `parser:"'{' @@* '}'"`
}

// expression is flat. Its tree gives the operators their precedence.
type expression struct {
	First *operand     `parser:"@@"`
	Rest  []*operation `parser:"@@*"`
}

type operation struct {
	Pos      lexer.Position
	Operator string   `parser:"@(Operator | 'AND' | 'OR')"`
	Operand  *operand `parser:"@@"`
}

type operand struct {
	Pos      lexer.Position
	Prefixes []string `parser:"@('-' | '−' | 'NOT')*"`
	Value    *value   `parser:"@@"`
}

type value struct {
	Pos       lexer.Position
	Number    string        `parser:"  @Number"`
	Text      string        `parser:"| @Text"`
	Group     *expression   `parser:"| '(' @@ ')'"`
	Word      string        `parser:"| @(Word | Placeholder)"`
	Field     string        `parser:"  ( '.' @Word"`
	Arguments []*expression `parser:"  | '(' @@ ( ',' @@ )* ')' )?"`
}
