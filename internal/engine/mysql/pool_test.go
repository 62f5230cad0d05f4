package mysql

import (
	"testing"

	"harness/internal/engine"
	"harness/internal/quantity"
)

func TestPoolHasItsStockInstances(t *testing.T) {
	for _, c := range []struct {
		version          string
		pool             quantity.Bytes
		processors, want int
	}{
		{"8.0.40", 512, 64, 1}, {"8.0.40", 1024, 2, 8}, {"8.4.3", 1024, 64, 1}, {"8.4.3", 2048, 2, 1},
		{"8.4.3", 2048, 64, 8}, {"9.1.0", 3072, 24, 6}, {"9.1.0", 2048, 24, 4},
	} {
		if got := poolInstances(engine.Release{Product: mySQL, Version: c.version}, c.pool*quantity.MiB, c.processors); got != c.want {
			t.Errorf("%+v has %d", c, got)
		}
	}
}
