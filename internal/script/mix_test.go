package script

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"harness/internal/engine"
)

func compile(text string) (*Mix, error) {
	return Compile([]Source{{Name: "a", File: "a.sql", Text: text, Weight: 1}},
		Options{Syntax: engine.Syntax{DollarQuotes: true}, Variables: map[string]engine.Value{"size": engine.Int(3)}})
}

func TestAMistakeNamesItsFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 1;\nSELECT a\n FROM t WHERE b = :id;": "line 3: :id has no value",
		"\\set id random(1, 100000 * :scale)":         "line 1: :scale has no value",
		"\n\\set id random(1 10)":                     "line 2: cannot read the expression",
		"\\set id":                                    `line 1: \set needs a name and an expression`,
		"SELECT 'user:size';":                         "line 1: :size is inside quotes",
		"SELECT 1;\n\\gset":                           `line 2: \gset takes the place`,
		"\\sleep 1.5 s":                               `line 1: \sleep needs a whole number`,
		"X;\n\\if :size\nY;":                          `line 2: \if has no \endif`,
		"\\if 1\n\\else\n\\elif 1\n\\endif":           `line 3: \elif cannot follow \else`,
		"\\endif":                                     `line 1: \endif has no \if`,
		"\\setshell a date":                           `line 1: \setshell is not supported`,
		"SELECT 1 \\aset":                             `line 1: \aset is not supported`,
		"\\startpipeline":                             `line 1: \startpipeline is not supported`,
		"\\setrandom a 1 2":                           `line 1: there is no command \setrandom`,
		"SET autocommit = 0;":                         "line 1: SET autocommit is not supported",
		"COPY t FROM STDIN;":                          "line 1: COPY with the client is not supported",
	} {
		if _, err := compile(text); !strings.HasPrefix(fmt.Sprint(err), "a.sql, "+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// An echo is a connection that notes each statement with its arguments.
type echo struct {
	engine.Conn
	sent []string
}

type echoed struct {
	conn *echo
	text string
}

func (e *echo) Prepare(text string) (engine.Statement, error) { return echoed{e, text}, nil }

func (e echoed) Run(arguments []engine.Value, _ *engine.Result) error {
	e.conn.sent = append(e.conn.sent, fmt.Sprint(e.text, arguments))
	return nil
}

func echoing(t *testing.T, text string) (*client, *echo) {
	t.Helper()
	mix, err := compile(text)
	if err != nil {
		t.Fatal(err)
	}
	c, conn := mix.newClient(5, 1, new(atomic.Int64)), &echo{}
	c.conn = conn
	return c, conn
}

func TestBranchesAndParameters(t *testing.T) {
	c, conn := echoing(t, `\set n :serial % 4
\if :n = 1
  A :n, :client_id;
\elif :n = 2
  \if :size > 9
    B;
  \else
    C :size;
  \endif
\elif :n = 3
\else
  D '12:30';
\endif
E;`)
	for range 4 {
		c.Draw()
		if _, err := c.Attempt(); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := strings.Join(conn.sent, " "), "A $1, $2[1 5] E[] C $1[3] E[] E[] D '12:30'[] E[]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARetryHasTheSameInput(t *testing.T) {
	c, conn := echoing(t, "\\set size :size + random(1, 1000000)\nA :size, :serial;")
	for range 2 {
		c.Draw()
		_, _ = c.Attempt()
		_, _ = c.Attempt()
	}
	if s := conn.sent; len(s) != 4 || s[0] != s[1] || s[2] != s[3] || s[1] == s[2] {
		t.Error(s)
	}
}

func TestATransactionThatIsLeftOpenIsNoWork(t *testing.T) {
	for text, open := range map[string]bool{
		"BEGIN; A;": true, "START TRANSACTION; ROLLBACK TO s;": true, "BEGIN; COMMIT AND CHAIN;": true, "BEGIN; A; END;": false, "begin; rollback": false,
	} {
		c, _ := echoing(t, text)
		c.Draw()
		if _, err := c.Attempt(); strings.Contains(fmt.Sprint(err), "a.sql, line 1: the script ends inside this transaction") != open {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{"\\if 1\nA :size \\gset\n\\elif 2\n\\else\n\\endif", "\\sleep :size us", "\\", "A \\; B"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := compile(text); err != nil && !strings.HasPrefix(err.Error(), "a.sql") {
			t.Errorf("%q: %v names no file", text, err)
		}
	})
}
