package command

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// findInJSON reads the last document that has the path.
func (m OutputMetric) findInJSON(output string) (_ Reading, found bool, _ error) {
	path := strings.Split(m.JSONPath, ".")
	whole, unfinished := documents(notFinite.ReplaceAllString(output, "${1}null$2"))
	if lookUp(unfinished, path).Exists() {
		return Reading{}, true, errors.New("is in a JSON document that does not end; have the program finish its output")
	}
	for _, document := range slices.Backward(whole) {
		if value := lookUp(document, path); value.Exists() {
			reading, err := m.readWhole(strings.TrimSpace(value.String()))
			return reading, true, err
		}
	}
	return Reading{}, false, nil
}

// lookUp follows a path, of which several steps may be one key with dots in it.
func lookUp(document string, path []string) gjson.Result {
	if value := gjson.Get(document, strings.Join(path, ".")); value.Exists() {
		return value
	}
	for i := range path {
		value := gjson.Get(document, gjson.Escape(strings.Join(path[:i+1], ".")))
		if i+1 < len(path) && value.Type == gjson.JSON {
			value = lookUp(value.Raw, path[i+1:])
		} else if i+1 < len(path) {
			continue
		}
		if value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

var (
	opensObject = regexp.MustCompile(`^(?:\[\s*){0,4}\{\s*["}]`)
	// notFinite is what Python and C print for such numbers, past which gjson takes keys for values.
	notFinite = regexp.MustCompile(`("\s*:\s*)-?(?:NaN|nan|Infinity|inf)(\s*[,}])`)
	endsLine  = regexp.MustCompile(`^[ \t\r]*(?:\n|$)`)
)

// documents finds the JSON among other text, and the first object that does not end.
// An object need not be strictly valid, since scripts print trailing commas.
func documents(output string) (whole []string, unfinished string) {
	var open, starts []int
	quoted := false
	for i := 0; i < len(output); i++ {
		switch c := output[i]; {
		case c == '\n':
			quoted = false
		case quoted && c == '\\':
			i++
		case c == '"' && len(open) > 0:
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			// The bracket of a terminal's colour code is never closed.
			if i == 0 || output[i-1] != '\x1b' {
				open = append(open, i)
			}
		case (c == '}' || c == ']') && len(open) > 0:
			start := open[len(open)-1]
			open = open[:len(open)-1]
			text := output[start : i+1]
			// A log line may begin with [1] or [12:00:01].
			if opensObject.MatchString(text) || endsLine.MatchString(output[i+1:]) && gjson.Valid(text) {
				outside, _ := slices.BinarySearch(starts, start)
				starts, whole = append(starts[:outside], start), append(whole[:outside], text)
			}
		}
	}
	for _, start := range open {
		if opensObject.MatchString(output[start:]) {
			return whole, output[start:]
		}
	}
	return whole, ""
}
