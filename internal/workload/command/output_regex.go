package command

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"harness/internal/quantity"
)

// A match is the text of a pattern's group, and its place in the output.
type match struct {
	pattern    *regexp.Regexp
	output     string
	start, end int
}

func lastMatch(pattern *regexp.Regexp, output string) (_ match, found bool) {
	all := pattern.FindAllStringSubmatchIndex(output, -1)
	if all == nil {
		return match{}, false
	}
	// A group that took no part in the match is at -1.
	start, end := max(0, all[len(all)-1][2]), max(0, all[len(all)-1][3])
	text := strings.TrimSpace(output[start:end])
	start += strings.Index(output[start:end], text)
	return match{pattern, output, start, start + len(text)}, true
}

// reach is how far from a group the rest of its number is looked for.
const reach = 40

func (m match) text() string   { return m.output[m.start:m.end] }
func (m match) before() string { return m.output[max(0, m.start-reach):m.start] }
func (m match) after() string  { return m.output[m.end:min(len(m.output), m.end+reach)] }

// requires says whether the pattern itself names the character at an offset, and so would not match with another there.
func (m match) requires(offset int) bool {
	changed, found := lastMatch(m.pattern, m.output[:offset]+"#"+m.output[offset+1:])
	return !found || changed.start != m.start || changed.end != m.end
}

// word is the group with all that touches it.
func (m match) word() string {
	before, after := m.before(), m.after()+" "
	return before[strings.LastIndexAny(before, " \t\n")+1:] + m.text() + after[:strings.IndexAny(after, " \t\n")]
}

// The patterns below are matched against the output around one edge of a group, with a NUL at that edge.
const (
	edge = "\x00"
	// A mark may be part of a number, or part two fields. Only the pattern can say which.
	marks = `[:` + groupMarks + `]`
)

var (
	cutDigits = regexp.MustCompile(`\d\x00\.?\d|\d\.\x00\d|\d` + marks + `\x00\d`)
	cutPower  = regexp.MustCompile(`\d\.?(?:\x00[eE][-+]?|[eE]\x00[-+]?|[eE][-+]\x00)\d`)
	// These are the minutes of 1m30s and of 1:30.5, unless they are zero.
	cutMinutes = regexp.MustCompile(`[1-9]\d*(?:h|m|h0+m)\x00[\d.]+[ms]|\d\x00[hm]\d|\d[hm]\x00\d+[\d.]*[ms]\b`)
	noMinutes  = regexp.MustCompile(`(?:^|[^\d])(?:0+[:hm])+$`)
	wordBefore = regexp.MustCompile(`\pL\d+:$`)
	markBefore = regexp.MustCompile(`\d` + marks + `$`)
	signBefore = regexp.MustCompile(`(?:^|[\s=:,(\[])(?:[-−]|-?\.)$`)
	markAfter  = regexp.MustCompile(`^` + marks + `\d`)
	unitAfter  = regexp.MustCompile(`^([ \t]*)(` + unitSyntax + `)`)
)

func cutsAt(before, after string) bool {
	around := before + edge + after
	return cutDigits.MatchString(around) || cutPower.MatchString(around) || cutMinutes.MatchString(around)
}

// cutsNumber says whether the group starts or ends inside a number.
func (m match) cutsNumber() bool {
	before, text, after := m.before(), m.text(), m.after()
	// The group is a field of a list if the pattern names the mark before it, or the one after the line's first field.
	isField := false
	switch {
	case markBefore.MatchString(before) || strings.HasSuffix(before, ","):
		isField = m.requires(m.start - 1)
		if markBefore.MatchString(before) && !isField && !noMinutes.MatchString(before) && !wordBefore.MatchString(before) {
			return true
		}
	case signBefore.MatchString(before):
		if !m.requires(m.start - 1) {
			return true
		}
	case !noMinutes.MatchString(before) && cutsAt(before, text+after):
		return true
	}
	if markAfter.MatchString(after) && strings.ContainsAny(text[len(text)-1:], "0123456789") {
		opensLine := before == "" || strings.HasSuffix(before, "\n")
		// In 1.5,2.5 the comma cannot be inside a number.
		isField = isField || after[0] == ',' && strings.Contains(text, ".")
		isField = isField || m.requires(m.end) && (opensLine || m.requires(m.end+1))
		return !isField
	}
	return cutsAt(before+text, after)
}

// findMatch reads the pattern's last match.
func (m OutputMetric) findMatch(output string) (_ Reading, found bool, _ error) {
	// Progress lines end in a carriage return alone.
	if source := m.Pattern.String(); !strings.Contains(source, `\r`) && !strings.Contains(source, "\r") {
		output = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(output)
	}
	last, found := lastMatch(m.Pattern, output)
	if !found {
		return Reading{}, false, nil
	}
	reading, err := m.readMatch(last)
	return reading, true, err
}

func (m OutputMetric) readMatch(last match) (Reading, error) {
	text := last.text()
	amount, held, err := splitNumber(text)
	if err != nil {
		return Reading{}, err
	}
	cut := fmt.Errorf("found %.40q, which is only part of the number in %.60q; widen the regex's group or, if these are separate fields, write their separator in the regex", text, last.word())
	if last.cutsNumber() {
		return Reading{}, cut
	}
	following := unitAfter.FindStringSubmatch(last.after())
	attached, suffix := following[1] == "", following[2]
	unit, unknown := quantity.ParseUnit(suffix)
	switch {
	case held != "" && attached, held == "" && m.Unit != "" && (attached || unknown == nil):
		return m.readWhole(text + suffix)
	case held != "", m.Unit != "":
		return m.readWhole(text)
	case unknown != nil:
		if !attached {
			// This is only the next word.
			suffix = ""
		}
	case attached && unit.Dimension == quantity.Count && unit.Scale != 1 && !last.requires(last.end):
		return Reading{}, cut
	case unit.Dimension == quantity.Count && unit.Scale == 1:
		suffix = ""
	}
	return Reading{Value: amount, AsPrinted: true, Unit: singular(suffix)}, nil
}

// singular makes one unit of "1 second" and "2 seconds".
func singular(unit string) string {
	if slices.Contains([]string{"seconds", "secs", "minutes", "mins", "hours", "bytes", "bits"}, unit) {
		return strings.TrimSuffix(unit, "s")
	}
	return unit
}
