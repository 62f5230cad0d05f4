package mysql

import (
	"testing"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/quantity"
)

func TestSettingsAreComparedWithWhatTheServerHolds(t *testing.T) {
	held := variables{"innodb_buffer_pool_size": "268435456", "a": "ON", "b": "90.000000", "c": "O_DIRECT", "d": "1"}
	variable := func(name string, v dataset.Value) engine.Settings {
		return engine.Settings{Variables: engine.Variables{name: {Value: v}}}
	}
	for _, c := range []struct {
		settings engine.Settings
		ok       bool
	}{
		{engine.Settings{Pool: 256 * quantity.MiB}, true}, {engine.Settings{Pool: 200 * quantity.MiB}, false},
		{variable("a", dataset.Bool(true)), true}, {variable("a", dataset.Number(1)), true}, {variable("a", dataset.Bool(false)), false},
		{variable("b", dataset.Number(90)), true}, {variable("b", dataset.Number(99)), false}, {variable("d", dataset.Bool(true)), true},
		{variable("c", dataset.Category("o_direct")), true}, {variable("c", dataset.Category("fsync")), false}, {variable("e", dataset.Number(0)), false},
	} {
		if err := held.verify(c.settings); (err == nil) != c.ok {
			t.Errorf("%+v: %v", c.settings, err)
		}
	}
}
