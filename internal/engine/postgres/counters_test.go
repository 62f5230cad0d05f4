package postgres

import (
	"testing"
	"time"

	"harness/internal/quantity"
	"harness/internal/steady"
)

func TestDebtFollowsTheClockOrTheLog(t *testing.T) {
	const mib, pagesInMiB = quantity.MiB, 128
	held := variables{
		"block_size": {setting: "8192"}, "shared_buffers": {setting: "2048", unit: "8kB"},
		"max_wal_size": {setting: "900", unit: "MB"}, "checkpoint_completion_target": {setting: "0.5"},
		"checkpoint_timeout": {setting: "300", unit: "s"}, "autovacuum_naptime": {setting: "60", unit: "s"},
	}
	var m meter
	start := time.Unix(0, 0)
	for _, c := range []struct {
		now    statistics
		want   steady.Debt
		logged quantity.Bytes
	}{
		{statistics{at: start, wal: 7 * mib, pageImages: 5, checkpoints: 2}, steady.Debt{Timed: true}, 0},
		{statistics{at: start.Add(75 * time.Second), wal: 67 * mib, pageImages: 5 + 48*pagesInMiB, checkpoints: 2, dueForVacuum: 30 * pagesInMiB},
			steady.Debt{Age: 150 * mib, Timed: true, Dirty: 32 * mib, Upkeep: quantity.Bandwidth(mib / 2)}, 150 * mib},
		{statistics{at: start.Add(80 * time.Second), wal: 307 * mib, pageImages: 5, checkpoints: 2}, steady.Debt{Age: 300 * mib}, 300 * mib},
		{statistics{at: start.Add(90 * time.Second), wal: 607 * mib, pageImages: 9999, checkpoints: 3}, steady.Debt{Timed: true}, 600 * mib},
	} {
		c.want.MaxAge, c.want.Period = 600*mib, 5*time.Minute
		if got := m.counters(c.now, held); got.Debt != c.want || got.Logged != c.logged {
			t.Errorf("%+v gives %+v", c.now, got)
		}
	}
}
