package table

import "strings"

// EscapeCell keeps text from running as a spreadsheet formula, by the leading
// apostrophe that spreadsheets take to mean "text". Text that already starts
// with one gets another, so that UnescapeCell is exact.
func EscapeCell(text string) string {
	if needsEscape(text) {
		return "'" + text
	}
	return text
}

// UnescapeCell undoes EscapeCell.
func UnescapeCell(cell string) string {
	if text, ok := strings.CutPrefix(cell, "'"); ok && needsEscape(text) {
		return text
	}
	return cell
}

func needsEscape(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text != "" && strings.ContainsRune("=+-@\t\r'", rune(text[0]))
}
