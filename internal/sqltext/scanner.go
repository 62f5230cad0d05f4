// Package sqltext cuts a stream of SQL into statements and backslash commands, as a
// server's own client would. It understands no more of SQL than that takes. Of the project it imports only engine and quantity.
package sqltext

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"harness/internal/engine"
	"harness/internal/quantity"
)

// MaxStatement bounds the memory that one takes.
const MaxStatement = 64 * quantity.MiB

// leadingWords is how many of a statement's words are kept.
const leadingWords = 6

// Piece is a statement, or a command's line.
type Piece struct {
	// Line is where it begins, from 1.
	Line int
	// Text has no delimiter. That of a command begins with its backslash.
	Text      string
	IsCommand bool
	// Unterminated says that a command or the end of the file came before any delimiter.
	Unterminated bool
	// Words is the first few that are in no quotes or comment, in upper case.
	Words []string
	// Variables is the place of each :name. Quoted has those that lie inside quotes.
	Variables, Quoted []Variable
}

// Variable is a name with the colon before it, at Text[Start:End].
type Variable struct {
	Name       string
	Start, End int
}

// Begins says whether a statement's first words are these.
func (p Piece) Begins(words string) bool {
	return strings.HasPrefix(strings.Join(p.Words, " ")+" ", words+" ")
}

// Error is a mistake in the text.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Errorf makes an Error.
func Errorf(line int, format string, values ...any) error {
	return &Error{line, fmt.Errorf(format, values...)}
}

// Scanner reads one piece at a time.
type Scanner struct {
	// FindsVariables must be set for a piece to list them.
	FindsVariables bool

	in        *bufio.Reader
	syntax    engine.Syntax
	line      int
	delimiter string
	// readErr is kept apart, as a failed read looks like the end to all but Next.
	readErr error

	piece Piece
	text  []byte
	// nesting counts the brackets, and the blocks of a function's body, inside which a semicolon ends nothing.
	nesting int
}

// NewScanner reads a dialect.
func NewScanner(in io.Reader, syntax engine.Syntax) *Scanner {
	return &Scanner{in: bufio.NewReaderSize(in, 64<<10), syntax: syntax, line: 1, delimiter: ";"}
}

// peek is shorter than asked for at the end.
func (s *Scanner) peek(count int) []byte {
	ahead, err := s.in.Peek(count)
	if err != nil && !errors.Is(err, io.EOF) {
		s.readErr = err
	}
	return ahead
}

func (s *Scanner) at(prefix string) bool { return string(s.peek(len(prefix))) == prefix }

// take moves bytes that have been peeked at into the text.
func (s *Scanner) take(count int) {
	taken := s.peek(count)
	s.text, s.line = append(s.text, taken...), s.line+bytes.Count(taken, []byte("\n"))
	_, _ = s.in.Discard(len(taken)) // They are in the buffer.
}

// takeWhile also stops at the limit of a statement, which Next then reports.
func (s *Scanner) takeWhile(holds func(byte) bool) []byte {
	start := len(s.text)
	for len(s.peek(1)) > 0 && !s.tooLong() {
		ahead, count := s.peek(s.in.Buffered()), 0
		for count < len(ahead) && holds(ahead[count]) {
			count++
		}
		if s.take(count); count < len(ahead) {
			break
		}
	}
	return s.text[start:]
}

func (s *Scanner) tooLong() bool { return len(s.text) > int(MaxStatement) }

func (s *Scanner) takeRestOfLine() []byte { return s.takeWhile(func(c byte) bool { return c != '\n' }) }

// Next returns io.EOF after the last piece.
func (s *Scanner) Next() (Piece, error) {
	s.piece, s.text, s.nesting = Piece{}, s.text[:0], 0
	for {
		done, err := s.step()
		switch {
		case s.readErr != nil:
			return Piece{}, s.readErr
		case s.tooLong():
			return Piece{}, Errorf(max(s.piece.Line, 1), "the statement is above the limit of %v; check its quotes, or split it", MaxStatement)
		case err != nil:
			return Piece{}, err
		case done:
			s.piece.Text = string(bytes.TrimRight(s.text, " \t\r\n"))
			return s.piece, nil
		case s.piece.Line == 0:
			// Spaces and comments before a statement are no part of it.
			s.text = s.text[:0]
		}
	}
}

// step reads one token, and says whether the piece has ended.
func (s *Scanner) step() (done bool, _ error) {
	ahead, begun := s.peek(3), s.piece.Line > 0
	if len(ahead) == 0 && !begun {
		return false, io.EOF
	}
	if len(ahead) == 0 || ahead[0] == '\\' && begun {
		s.piece.Unterminated = true
		return true, nil
	}
	switch c := ahead[0]; {
	case c == s.delimiter[0] && s.nesting == 0 && s.at(s.delimiter):
		_, _ = s.in.Discard(len(s.delimiter)) // It is in the buffer.
		return begun, nil
	case isSpace(c):
		s.takeWhile(isSpace)
	case s.atLineComment(begun):
		start := len(s.text)
		s.takeRestOfLine()
		s.text = s.text[:start]
	case s.at("/*"):
		return false, s.blockComment()
	case c == '\\':
		s.command()
		return true, nil
	case !begun && s.syntax.Delimiters && strings.EqualFold(string(s.peek(len("DELIMITER "))), "DELIMITER "):
		return false, s.changeDelimiter()
	default:
		s.begin()
		return false, s.token(c)
	}
	return false, nil
}

func (s *Scanner) begin() {
	if s.piece.Line == 0 {
		s.piece.Line = s.line
	}
}

// command takes a line, and the next for as long as one ends in a backslash.
func (s *Scanner) command() {
	s.begin()
	s.piece.IsCommand = true
	for s.take(1); ; s.take(1) {
		line := bytes.TrimRight(s.takeRestOfLine(), "\r")
		if !bytes.HasSuffix(line, []byte(`\`)) {
			return
		}
		line[len(line)-1] = ' '
	}
}

func (s *Scanner) changeDelimiter() error {
	fields := strings.Fields(string(s.takeRestOfLine()))
	const longest = 16
	if len(fields) < 2 || len(fields[1]) > longest {
		return Errorf(s.line, "DELIMITER needs a short text after it, such as ;;")
	}
	s.delimiter = fields[1]
	return nil
}

// Rows reads the lines that follow a COPY FROM STDIN statement, up to the one that ends them. It must be read to its end before Next is called.
func (s *Scanner) Rows() io.Reader {
	s.text = s.text[:0]
	s.takeRestOfLine()
	s.take(1)
	return &rowReader{scanner: s, began: s.line - 1}
}

type rowReader struct {
	scanner *Scanner
	began   int
	unread  []byte
	ended   bool
}

func (r *rowReader) Read(into []byte) (count int, _ error) {
	for s := r.scanner; count < len(into) && !r.ended; {
		if len(r.unread) == 0 {
			s.text = s.text[:0]
			r.ended = string(bytes.TrimRight(s.takeRestOfLine(), "\r")) == `\.`
			if s.take(1); len(s.text) == 0 || s.tooLong() {
				return count, errors.Join(s.readErr, Errorf(r.began, `the rows of COPY have no line \. at their end, so the file may be cut short`))
			}
			if !r.ended {
				r.unread = s.text
			}
		}
		copied := copy(into[count:], r.unread)
		count, r.unread = count+copied, r.unread[copied:]
	}
	if count == 0 && r.ended {
		return 0, io.EOF
	}
	return count, nil
}
