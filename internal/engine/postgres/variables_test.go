package postgres

import (
	"testing"

	"harness/internal/dataset"
	"harness/internal/engine"
)

func TestVariablesAreComparedInTheirUnits(t *testing.T) {
	number := func(typed string, n float64) engine.Variable {
		return engine.Variable{Value: dataset.Number(n), Typed: typed}
	}
	text := func(typed string) engine.Variable {
		return engine.Variable{Value: dataset.Category(typed), Typed: typed}
	}
	workMem, timeout := variable{setting: "65536", unit: "kB"}, variable{setting: "300", unit: "s"}
	for _, c := range []struct {
		held   variable
		wanted engine.Variable
		holds  bool
	}{
		{workMem, number("64MB", 64<<20), true}, {workMem, number("65536", 65536), true}, {workMem, number("64kB", 65536), false},
		{variable{setting: "2048", unit: "8kB"}, number("16MiB", 16<<20), true},
		{timeout, text("5min"), true}, {timeout, number("300", 300), true}, {timeout, text("1h"), false},
		{variable{setting: "-1", unit: "ms"}, number("-1", -1), true},
		{variable{setting: "0.9"}, number("90%", 0.9), true}, {variable{setting: "0.9"}, number("0.5", 0.5), false},
		{variable{setting: "off"}, engine.Variable{Value: dataset.Bool(false), Typed: "no"}, true}, {variable{setting: "off"}, number("1", 1), false},
		{variable{setting: "off"}, text("off"), true}, {variable{setting: "local"}, text("LOCAL"), true}, {variable{setting: "on"}, text("local"), false},
	} {
		if c.held.holds(c.wanted) != c.holds {
			t.Errorf("%+v against %s", c.held, c.wanted.Typed)
		}
	}
}
