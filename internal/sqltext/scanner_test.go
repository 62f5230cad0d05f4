package sqltext

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"harness/internal/engine"
)

var (
	mysql    = engine.Syntax{BackslashEscapes: true, HashComments: true, Delimiters: true, Backticks: true}
	postgres = engine.Syntax{DollarQuotes: true}
)

// pieces spells each as its line, its text and its variables.
func pieces(in io.Reader, syntax engine.Syntax) string {
	var all []string
	s := NewScanner(in, syntax)
	s.FindsVariables = true
	for {
		p, err := s.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(all, " | ")
		} else if err != nil {
			return err.Error()
		}
		text := fmt.Sprint(p.Line, " ", p.Text)
		for _, v := range p.Variables {
			text += " <" + p.Text[v.Start:v.End] + ">"
		}
		if p.Begins("COPY") {
			rows, err := io.ReadAll(s.Rows())
			if text += fmt.Sprintf(" %q", rows); err != nil {
				return err.Error()
			}
		}
		all = append(all, text)
	}
}

func TestPieces(t *testing.T) {
	for _, test := range []struct {
		syntax     engine.Syntax
		text, want string
	}{
		{postgres, "-- a; b\n\nSELECT 1;;SELECT\n 2 -- it's\n", "3 SELECT 1 | 3 SELECT\n 2"},
		{postgres, `SELECT ':a;', "b;", :c::int, E'\';', '\', 5 # :d`, `1 SELECT ':a;', "b;", :c::int, E'\';', '\', 5 # :d <:c> <:d>`},
		{postgres, "/* a /* b; */ c; */ DO $x$ $$; $x$; SELECT a$b$c; END", "1 DO $x$ $$; $x$ | 1 SELECT a$b$c | 1 END"},
		{postgres, "CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END; X", "1 CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END | 1 X"},
		{postgres, "CREATE RULE r DO (A; B); X", "1 CREATE RULE r DO (A; B) | 1 X"},
		{postgres, "SELECT 1 \\gset p_\r\n\\set a 1 + \\\r\n 2\r\nX;", "1 SELECT 1 | 1 \\gset p_ | 2 \\set a 1 +  \r\n 2 | 4 X"},
		{postgres, "COPY t FROM stdin;\n1\ta;'\n\\N\n\\.\nX;", "1 COPY t FROM stdin \"1\\ta;'\\n\\\\N\\n\" | 5 X"},
		{postgres, "COPY t FROM stdin;\r\n\\.\r\nX;", `1 COPY t FROM stdin "" | 3 X`},
		{postgres, "\nCOPY t FROM stdin;\n1\n", `line 2: the rows of COPY have no line \. at their end, so the file may be cut short`},
		{postgres, "X;\nSELECT 'a;\nY;", "line 2: a text begins here with ' and never ends; close it"},
		{postgres, "X; /* a", "line 1: a comment begins here and never ends; close it with */"},
		{mysql, "# it's\nSELECT 'a\\';', `b;`, 1--2, @a := :b; --x\n", "2 SELECT 'a\\';', `b;`, 1--2, @a := :b <:b>"},
		{mysql, "/*M!999999\\- enable the sandbox mode */ \n/*!40101 SET a=';' */;", "2 /*!40101 SET a=';' */"},
		{mysql, "/*!999999\\- enable the sandbox mode */ \nX;", "2 X"},
		{mysql, "DELIMITER $$\nBEGIN A; END$$\ndelimiter ;\nX;", "2 BEGIN A; END | 4 X"},
	} {
		for _, in := range []io.Reader{strings.NewReader(test.text), iotest.OneByteReader(strings.NewReader(test.text))} {
			if got := pieces(in, test.syntax); got != test.want {
				t.Errorf("%q:\n got %q\nwant %q", test.text, got, test.want)
			}
		}
	}
}

func TestAFailedReadIsNotTheEnd(t *testing.T) {
	if got := pieces(io.MultiReader(strings.NewReader("DELETE FROM t"), iotest.ErrReader(errors.New("disk"))), postgres); got != "disk" {
		t.Error(got)
	}
}

func FuzzScanner(f *testing.F) {
	for _, seed := range []string{"A 'b' $c$ d $c$; \\e \\\n f", "DELIMITER //\n/*!1 a */ //", "COPY\n\\.", "E'\\", ":"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, syntax := range []engine.Syntax{mysql, postgres} {
			if whole, slow := pieces(strings.NewReader(text), syntax), pieces(iotest.OneByteReader(strings.NewReader(text)), syntax); whole != slow {
				t.Errorf("%q at once, and %q byte by byte", whole, slow)
			}
		}
	})
}
