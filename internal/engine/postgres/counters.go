package postgres

import (
	"context"
	"database/sql"
	_ "embed"
	"strings"
	"text/template"
	"time"

	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/steady"
)

var (
	//go:embed sql/tables.sql
	tablesQuery string
	//go:embed sql/counters.sql
	countersQuery string
)

// statistics is the server's totals at one moment. It counts in pages, but for the log.
type statistics struct {
	at                      time.Time
	fetched, hit, written   int64
	wal                     quantity.Bytes
	pageImages, checkpoints int64
	// dueForVacuum weighs each table's pages by how near its dead rows are to starting a vacuum.
	dueForVacuum int64
}

// A meter follows the statistics from the start of one checkpoint to the next.
type meter struct {
	db    *sql.DB
	query string
	// first is its first reading, which is just after the server's start. That starts a cycle too.
	first, cycleStart statistics
}

func (s *server) Counters(ctx context.Context) (engine.Counters, error) {
	m := &s.meter
	if m.query == "" {
		if err := m.open(ctx, s.database, int(s.held["server_version_num"].number())); err != nil {
			return engine.Counters{}, err
		}
	}
	var now statistics
	err := m.db.QueryRowContext(ctx, m.query).Scan(&now.fetched, &now.hit, &now.wal, &now.pageImages, &now.checkpoints, &now.written, &now.dueForVacuum)
	if err != nil {
		return engine.Counters{}, err
	}
	now.at = time.Now()
	return m.counters(now, s.held), nil
}

func (m *meter) open(ctx context.Context, database engine.Database, version int) (err error) {
	if m.db == nil {
		if m.db, err = database.Open(ctx); err != nil {
			return err
		}
	}
	catalog := struct {
		Version                             int
		Database, Tables, Pages, Thresholds string
	}{Version: version}
	if err := m.db.QueryRowContext(ctx, tablesQuery).Scan(&catalog.Database, &catalog.Tables, &catalog.Pages, &catalog.Thresholds); err != nil {
		return err
	}
	var query strings.Builder
	err = template.Must(template.New("").Parse(countersQuery)).Execute(&query, catalog)
	m.query = query.String()
	return err
}

func (m *meter) counters(now statistics, held variables) engine.Counters {
	if m.first.at.IsZero() {
		m.first, m.cycleStart = now, now
	}
	if now.checkpoints != m.cycleStart.checkpoints {
		m.cycleStart = now
	}
	page := held.size("block_size")
	// Statistics outlive a clean shutdown, so the load's are in them.
	requests, misses := now.fetched-m.first.fetched, now.fetched-now.hit-(m.first.fetched-m.first.hit)
	debt := m.debt(now, held)
	return engine.Counters{
		Read: quantity.Bytes(misses) * page, Written: quantity.Bytes(now.written-m.first.written)*page + now.wal - m.first.wal,
		// A backend reports after a transaction, and at most once a second.
		Lag:          time.Second,
		PageRequests: requests, PageMisses: misses, PageSize: page,
		Cached: min(quantity.Bytes(misses)*page, held.size(poolVariable)),
		Logged: quantity.Bytes(now.checkpoints-m.first.checkpoints)*debt.MaxAge + debt.Age,
		Debt:   debt,
	}
}

// logPerCheckpoint is how far the log grows before it starts a checkpoint.
func (held variables) logPerCheckpoint() quantity.Bytes {
	return quantity.Bytes(held["max_wal_size"].number() / (1 + held["checkpoint_completion_target"].number()))
}

// debt has a checkpoint start when the log has grown by a share of max_wal_size, or after checkpoint_timeout.
func (m *meter) debt(now statistics, held variables) steady.Debt {
	page := held.size("block_size")
	maxAge := float64(held.logPerCheckpoint())
	bySize := float64(now.wal-m.cycleStart.wal) / maxAge
	byClock := float64(now.at.Sub(m.cycleStart.at)) / float64(held.duration("checkpoint_timeout"))
	// The first change to a page in a cycle logs an image of it. The next cycle logs each image
	// again, and flushes the pages that are still in the pool. Dirty is the mean of those two copies.
	changed := quantity.Bytes(now.pageImages-m.cycleStart.pageImages) * page
	return steady.Debt{
		Age: quantity.Bytes(min(1, max(bySize, byClock)) * maxAge), MaxAge: quantity.Bytes(maxAge), Timed: byClock >= bySize,
		Period: held.duration("checkpoint_timeout"),
		Dirty:  (changed + min(changed, held.size(poolVariable))) / 2,
		Upkeep: quantity.Bandwidth(float64(quantity.Bytes(now.dueForVacuum)*page) / held.duration("autovacuum_naptime").Seconds()),
	}
}
