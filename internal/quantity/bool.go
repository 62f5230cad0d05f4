package quantity

import "strings"

// ParseBool reads true, on or yes, and false, off or no, in any case. Stored
// runs are keyed by their levels' kinds, so a word added here would orphan some.
func ParseBool(text string) (on, ok bool) {
	switch strings.ToLower(text) {
	case "true", "on", "yes":
		return true, true
	case "false", "off", "no":
		return false, true
	}
	return false, false
}
