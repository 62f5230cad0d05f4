package output

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// Markdown is a format that only some commands have.
const Markdown Format = "markdown"

// markup is what could make a user's text into a link, a mention, HTML, a formula or another cell.
var markup = regexp.MustCompile("[][\\\\`*_<>|&~#@!$]")

func escapeMarkdown(text string) string { return markup.ReplaceAllString(text, `\$0`) }

// Paragraph prints lines of prose beside a table, in its format, and an empty line.
func Paragraph(w io.Writer, format Format, text string) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	if format == Markdown {
		text = strings.ReplaceAll(escapeMarkdown(text), "\n", "\n\n")
	}
	fmt.Fprint(w, text, "\n\n")
}
