package formula

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar leaves the order of a chain's operators to their ranks.
type (
	logicSyntax struct {
		First *testSyntax `parser:"@@"`
		Rest  []struct {
			Operator string      `parser:"@('AND' | 'OR')"`
			Operand  *testSyntax `parser:"@@"`
		} `parser:"@@*"`
	}

	testSyntax struct {
		Nots  []string     `parser:"@'NOT'*"`
		Chain *chainSyntax `parser:"@@"`
		Tests []struct {
			Not  bool   `parser:"( 'IS' @'NOT'?"`
			What string `parser:"  @('NULL' | 'TRUE' | 'FALSE') | @('ISNULL' | 'NOTNULL') )"`
		} `parser:"@@*"`
	}

	chainSyntax struct {
		First *operandSyntax `parser:"@@"`
		Rest  []struct {
			Operator string         `parser:"@Operator"`
			Operand  *operandSyntax `parser:"@@"`
		} `parser:"@@*"`
	}

	operandSyntax struct {
		Signs    []string     `parser:"@('-' | '+' | '~')*"`
		Number   *string      `parser:"( @Number"`
		Variable *string      `parser:"| @Variable"`
		Constant *string      `parser:"| @('NULL' | 'TRUE' | 'FALSE')"`
		Case     *caseSyntax  `parser:"| 'CASE' @@ 'END'"`
		Call     *callSyntax  `parser:"| @@"`
		Group    *logicSyntax `parser:"| '(' @@ ')' )"`
	}

	caseSyntax struct {
		Whens []struct {
			Condition *logicSyntax `parser:"'WHEN' @@"`
			Result    *logicSyntax `parser:"'THEN' @@"`
		} `parser:"@@+"`
		Else *logicSyntax `parser:"('ELSE' @@)?"`
	}

	callSyntax struct {
		Name      string         `parser:"@Word '('"`
		Arguments []*logicSyntax `parser:"(@@ (',' @@)*)? ')'"`
	}
)

var grammar = sync.OnceValue(func() *participle.Parser[logicSyntax] {
	return participle.MustBuild[logicSyntax](
		participle.Lexer(lexer.MustSimple([]lexer.SimpleRule{
			{Name: "space", Pattern: `\s+|--[^\n]*`},
			{Name: "Number", Pattern: `(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`},
			{Name: "Variable", Pattern: `:[\pL_][\pL\d_]*`},
			{Name: "Word", Pattern: `[A-Za-z_]\w*`},
			{Name: "Operator", Pattern: `<<|>>|<=|>=|<>|!=|[-+*/%<>=|#&]`},
			{Name: "Mark", Pattern: `[(),~]`},
		})),
		participle.CaseInsensitive("Word"),
	)
})
