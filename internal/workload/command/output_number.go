package command

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"harness/internal/quantity"
)

const (
	// groupMarks may stand between thousands. A plain space may not, as it also parts columns.
	groupMarks = ",'_\u2019\u00a0\u202f"
	unitSyntax = `[\pL%]*(?:/\pL+)?`
)

var (
	numberPattern = regexp.MustCompile(`^([-+−]?(?:[1-9]\d{0,2}(?:[` + groupMarks + `]\d{3})+(?:\.\d*)?|\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) *(` + unitSyntax + `)$`)
	plainDigits   = strings.NewReplacer(",", "", "'", "", "_", "", "\u2019", "", "\u00a0", "", "\u202f", "", "−", "-")
)

func notANumber(text string) error { return fmt.Errorf("found %.40q, which is not a number", text) }

// splitNumber parts text such as 12,345 or 19.8k into its amount and its unit.
func splitNumber(text string) (amount float64, unit string, err error) {
	if parts := numberPattern.FindStringSubmatch(text); parts != nil {
		amount, err = strconv.ParseFloat(plainDigits.Replace(parts[1]), 64)
		unit = parts[2]
	} else if span, spanErr := time.ParseDuration(text); spanErr == nil {
		// This is a time in several units, such as 1m30.5s.
		amount, unit = span.Seconds(), "s"
	} else {
		amount, err = strconv.ParseFloat(text, 64)
	}
	if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0, "", notANumber(text)
	}
	return amount, unit, nil
}

// readWhole gives a number with its unit in the metric's unit or, if that has none, as a plain count.
func (m OutputMetric) readWhole(text string) (Reading, error) {
	amount, suffix, err := splitNumber(text)
	if err != nil || amount == 0 || m.Unit == "" && (suffix == "" || suffix == "%") {
		return Reading{Value: amount}, err
	}
	from, to := quantity.Unit{Dimension: quantity.Count, Scale: 1}, quantity.Unit{Dimension: quantity.Count, Scale: 1}
	if suffix != "" {
		if from, err = quantity.ParseUnit(suffix); err != nil {
			return Reading{}, fmt.Errorf("found %.40q, which is not a number in a known unit", text)
		}
	}
	if m.Unit != "" {
		to, _ = quantity.ParseUnit(m.Unit) // It was checked with the file.
	}
	value, ok := from.Convert(amount, to)
	switch {
	case ok:
		// Fifteen digits drop the conversion's rounding, so that 8.2k is 8200.
		value, err = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
		return Reading{Value: value}, err
	case m.Unit == "":
		return Reading{}, fmt.Errorf("found %.40q; give the metric a unit to convert to, as in unit: %s", text, suffix)
	case suffix == "":
		return Reading{}, fmt.Errorf("found %.40q, with no unit to convert to %s; remove the metric's unit to keep the number as printed", text, m.Unit)
	}
	return Reading{}, fmt.Errorf("found %.40q, which cannot be converted to %s; correct the metric's unit", text, m.Unit)
}
