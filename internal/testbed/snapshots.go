package testbed

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"harness/internal/engine"
	"harness/internal/quantity"
)

// StartTimeout is how long a server may take to answer.
const StartTimeout = 2 * time.Minute

// Snapshot is the folder of a loaded database at rest. It gets its name last, so one that exists is whole.
type Snapshot string

// Snapshot names one, which may not exist yet.
func (m *Machine) Snapshot(name string) Snapshot {
	return Snapshot(filepath.Join(m.dir, snapshotsFolder, name))
}

// Exists says whether the database has been loaded.
func (s Snapshot) Exists() bool {
	_, err := os.Stat(string(s))
	return err == nil
}

// Keep makes a finished folder the snapshot, once it is on the disk.
func (s Snapshot) Keep(finished string) error {
	dir, err := os.Open(finished)
	if err != nil {
		return err
	}
	defer dir.Close()
	// QEMU's user must be able to pass through to a guest's disks.
	parent := filepath.Dir(string(s))
	if err := errors.Join(unix.Syncfs(int(dir.Fd())), os.MkdirAll(parent, 0o711), os.Chmod(parent, 0o711)); err != nil {
		return err
	}
	return os.Rename(finished, string(s))
}

// LoadTimeout is far beyond any disk's pace, and only ends a load that has hung.
func (d Data) LoadTimeout() time.Duration { return 40*time.Minute + 120*d.LoadTime }

// LoadSettings starts a server that only loads.
func (d Database) LoadSettings(pool quantity.Bytes) engine.Settings {
	return engine.Settings{Pool: pool, Cache: engine.WithinMemory, Connections: 10, Variables: d.Fixed}
}

// Loads lists the databases that differ in their server or their data.
func (d Demand) Loads() []Database {
	var distinct []Database
	seen := map[[2]string]bool{}
	for _, database := range d.Databases {
		key := [2]string{database.Server, database.Data.Scale}
		if !seen[key] {
			seen[key], distinct = true, append(distinct, database)
		}
	}
	return distinct
}

// LoadMissing loads each database that has no snapshot yet, and calls loading before it does.
func (d Demand) LoadMissing(ctx context.Context, snapshot func(Database) Snapshot, loading func(), load func(context.Context, Database) error) error {
	for _, database := range d.Loads() {
		if snapshot(database).Exists() {
			continue
		}
		loading()
		if err := load(ctx, database); err != nil {
			return err
		}
	}
	return nil
}
