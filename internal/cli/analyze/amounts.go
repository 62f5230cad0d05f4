package analyze

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"harness/internal/dataset"
)

// parseAmount reads text as a table's cell under that parameter is read, so 25% and 1GiB work.
func parseAmount(space dataset.Space, param, text string) (float64, error) {
	numeric := dataset.Space{{Name: param, Levels: []dataset.Value{dataset.Number(0)}}}
	level := numeric.Conform([]dataset.Config{{param: dataset.Category(text)}})[0][param]
	if level.Kind() != dataset.Numeric {
		return 0, errNoAmount
	}
	// A column that does not name its unit is taken to count bytes, and levels far below the amount show that it does not.
	const farBelow = 1 << 10
	levels := space[slices.Index(space.Names(), param)].Levels
	if _, err := parsePlainNumber(text); err != nil && !dataset.UsesUpHost(param) && len(levels) > 0 && level.Float() > farBelow*levels[len(levels)-1].Float() {
		return 0, fmt.Errorf("which would be %v, as %s does not say its unit; give a plain number in the unit of its levels", level, param)
	}
	return level.Float(), nil
}

var errNoAmount = errors.New("which is not an amount; write it like 48, 200% or 4GiB")

// numbers is a flag that may be repeated. It takes no list, as 1,500 would be two numbers.
type numbers []float64

func (n *numbers) String() string { return "" }
func (n *numbers) Repeatable()    {}
func (n *numbers) Type() string   { return "number" }

func (n *numbers) Set(text string) error {
	number, err := parsePlainNumber(text)
	*n = append(*n, number)
	return err
}

func parsePlainNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, errors.New("write a plain number, such as 1500 or 0.25, with no unit")
	}
	return number, nil
}
