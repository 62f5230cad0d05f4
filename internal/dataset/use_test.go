package dataset

import (
	"maps"
	"math"
	"testing"
)

func TestEachMeterHasItsLowestLimit(t *testing.T) {
	none := math.Inf(1)
	for _, test := range []struct {
		config Config
		want   map[string]float64
	}{
		{Config{"buffer_pool": Number(64), "level": Number(3)}, map[string]float64{}},
		{Config{"io": Number(8)}, map[string]float64{"cpu": none, "io_read": 8, "io_write": 8}},
		{Config{"cpu": Number(3), "vcpus": Number(2), "iops": Number(50)}, map[string]float64{"cpu": 2, "iops": 50}},
		{Config{"db.cpu": Number(1), "storage.io_write": Number(4)}, map[string]float64{"db.cpu": 1, "storage.cpu": none, "storage.io_write": 4}},
	} {
		got := map[string]float64{}
		for _, meter := range test.config.Meters() {
			got[meter] = none
			if limit, limited := test.config.Limit(meter); limited {
				got[meter] = limit
			}
		}
		if !maps.Equal(got, test.want) {
			t.Errorf("%v: got %v, want %v", test.config, got, test.want)
		}
	}
}
