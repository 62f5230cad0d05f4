package sqltext

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

func startsName(c byte) bool { return c == '_' || c >= 0x80 || c|0x20 >= 'a' && c|0x20 <= 'z' }

func inName(c byte) bool { return startsName(c) || c >= '0' && c <= '9' }

// atLineComment is told whether a statement has begun. Before one, no -- can be a subtraction.
func (s *Scanner) atLineComment(begun bool) bool {
	ahead := s.peek(3)
	if !s.syntax.HashComments {
		return s.at("--")
	}
	return ahead[0] == '#' || bytes.HasPrefix(ahead, []byte("--")) && (!begun || len(ahead) == 2 || isSpace(ahead[2]))
}

// blockComment stays in the text, as it may be a hint, or code for some versions of the server.
func (s *Scanner) blockComment() error {
	line := s.line
	if s.syntax.Delimiters && (s.at("/*!") || s.at("/*M!")) && !s.at("/*M!999999") && !s.at("/*!999999") {
		// What follows is read as any SQL is.
		s.begin()
		s.take(3)
		s.takeWhile(func(c byte) bool { return c == '!' || c >= '0' && c <= '9' })
		return nil
	}
	s.take(2)
	for depth := 1; depth > 0 && !s.tooLong(); {
		switch s.takeWhile(func(c byte) bool { return c != '*' && c != '/' }); {
		case len(s.peek(1)) == 0:
			return Errorf(line, "a comment begins here and never ends; close it with */")
		case s.at("*/"):
			depth--
			s.take(2)
		case s.at("/*") && s.syntax.DollarQuotes:
			depth++
			s.take(2)
		default:
			s.take(1)
		}
	}
	return nil
}

var dollarTag = regexp.MustCompile(`^\$([A-Za-z_]\w*)?\$`)

// token reads anything but a space, a comment or a delimiter, which begins with a byte.
func (s *Scanner) token(c byte) error {
	const longestTag = 66
	switch {
	case c == '\'' || c == '"':
		return s.quoted(string(c), s.syntax.BackslashEscapes)
	case c == '`' && s.syntax.Backticks:
		return s.quoted("`", false)
	case c == '$' && s.syntax.DollarQuotes && dollarTag.Match(s.peek(longestTag)):
		return s.quoted(string(dollarTag.Find(s.peek(longestTag))), false)
	case c|0x20 == 'e' && (s.at("E'") || s.at("e'")):
		s.take(1)
		return s.quoted("'", true)
	case inName(c):
		s.word()
	case s.at("::"):
		s.take(2)
	case c == ':':
		s.variable()
	default:
		if s.take(1); s.syntax.DollarQuotes {
			s.nest(c == '(', c == ')')
		}
	}
	return nil
}

func (s *Scanner) nest(opens, closes bool) {
	if opens {
		s.nesting++
	} else if closes && s.nesting > 0 {
		s.nesting--
	}
}

func (s *Scanner) word() {
	word, p := s.takeWhile(func(c byte) bool { return inName(c) || c == '$' && s.syntax.DollarQuotes }), &s.piece
	if len(p.Words) < leadingWords {
		p.Words = append(p.Words, strings.ToUpper(string(word)))
	}
	// A body in plain SQL has semicolons of its own, from BEGIN ATOMIC to END.
	if s.syntax.DollarQuotes && p.Words[0] == "CREATE" && (slices.Contains(p.Words, "FUNCTION") || slices.Contains(p.Words, "PROCEDURE")) {
		keyword := strings.ToUpper(string(word))
		s.nest(keyword == "ATOMIC" || keyword == "CASE", keyword == "END")
	}
}

func (s *Scanner) variable() {
	start := len(s.text)
	s.take(1)
	if ahead := s.peek(1); s.FindsVariables && len(ahead) > 0 && startsName(ahead[0]) {
		name := string(s.takeWhile(inName))
		s.piece.Variables = append(s.piece.Variables, Variable{name, start, len(s.text)})
	}
}

var variablePattern = regexp.MustCompile(`:+[A-Za-z_]\w*`)

// quoted reads from one mark to the next. A doubled mark is read as two texts in a row, which comes to the same.
func (s *Scanner) quoted(mark string, escapes bool) error {
	line, start := s.line, len(s.text)
	s.take(len(mark))
	for closed := false; !closed && !s.tooLong(); {
		switch s.takeWhile(func(c byte) bool { return c != mark[0] && c != '\\' }); {
		case len(s.peek(1)) == 0:
			return Errorf(line, "a text begins here with %s and never ends; close it", mark)
		case escapes && (s.at(`\`) || s.at(mark+mark)):
			s.take(2)
		case s.at(mark):
			s.take(len(mark))
			closed = true
		default:
			s.take(1)
		}
	}
	if !s.FindsVariables {
		return nil
	}
	for _, at := range variablePattern.FindAllIndex(s.text[start:], -1) {
		if name := string(s.text[start+at[0]+1 : start+at[1]]); name[0] != ':' {
			s.piece.Quoted = append(s.piece.Quoted, Variable{name, start + at[0], start + at[1]})
		}
	}
	return nil
}
