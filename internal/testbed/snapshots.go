package testbed

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// OwnScale begins the scale of data that a user's own files make. Each edit of those gives another snapshot.
const OwnScale = "own-"

// pruneOwn deletes the snapshots of such data that lie beside some needed ones, but for the newest few.
func pruneOwn(needed []Snapshot) error {
	const kept = 3
	dir := filepath.Dir(string(needed[0]))
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	made := map[string]time.Time{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := entry.Info(); err == nil && strings.Contains(entry.Name(), "-"+OwnScale) && !slices.Contains(needed, Snapshot(path)) {
			made[path] = info.ModTime()
		}
	}
	newestFirst := slices.SortedFunc(maps.Keys(made), func(a, b string) int { return made[b].Compare(made[a]) })
	for _, path := range newestFirst[min(kept, len(made)):] {
		// It loses its name first, so that a crash leaves no part of it to pass for the whole.
		aside := filepath.Join(dir, "discarded")
		err = errors.Join(err, os.RemoveAll(aside), os.Rename(path, aside), os.RemoveAll(aside))
	}
	return err
}

// LoadMissing loads each database that has no snapshot yet, and calls loading before it does.
func (d Demand) LoadMissing(ctx context.Context, snapshot func(Database) Snapshot, loading func(), load func(context.Context, Database) error) error {
	var needed []Snapshot
	for _, database := range d.Loads() {
		needed = append(needed, snapshot(database))
	}
	for _, database := range d.Loads() {
		if snapshot(database).Exists() {
			continue
		}
		loading()
		if err := pruneOwn(needed); err != nil {
			return err
		}
		if err := load(ctx, database); err != nil {
			return err
		}
	}
	return nil
}
