package testbed

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/tpcc"
)

const (
	databaseWorkspace = "database"
	// Every campaign loads the same rows, so that they share a snapshot.
	dataSeed = 1
	loadPool = 512 * quantity.MiB
)

// Snapshot is a loaded database at rest, from which each trial starts.
type Snapshot struct {
	machine    *Machine
	server     Server
	warehouses int
	variables  map[string]dataset.Value
	dir        string
}

// Snapshot names the snapshot for a server, a size, and variables such as the
// redo log's size that shape its files. It may not exist yet.
func (m *Machine) Snapshot(server Server, warehouses int, variables map[string]dataset.Value) *Snapshot {
	key := sha256.Sum256(fmt.Append(nil, server, tpcc.DataVersion, variableFlags(variables)))
	return &Snapshot{m, server, warehouses, variables, filepath.Join(m.dir, snapshotsFolder, fmt.Sprintf("tpcc-%dw-%x", warehouses, key[:6]))}
}

// Dir is where the snapshot's files are.
func (s *Snapshot) Dir() string { return s.dir }

// Exists says whether the database has been loaded.
func (s *Snapshot) Exists() bool {
	_, err := os.Stat(s.dir)
	return err == nil
}

// Size is an estimate: the redo log and system tables, then the warehouses.
func (s *Snapshot) Size() quantity.Bytes {
	return 150*quantity.MiB + quantity.Bytes(s.warehouses)*100*quantity.MiB
}

// loadTimeout is far beyond any disk's pace, and only ends a load that has hung.
func loadTimeout(warehouses int) time.Duration { return time.Duration(5+warehouses) * 10 * time.Minute }

// Load makes the snapshot unless it exists. The folder gets its name last, so
// a snapshot that exists is whole.
func (s *Snapshot) Load(ctx context.Context) error {
	if s.Exists() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout(s.warehouses))
	defer cancel()
	dataDir, err := s.machine.Workspace(databaseWorkspace)
	if err != nil {
		return err
	}
	install, err := s.server.installArgs(dataDir, s.variables)
	if err != nil {
		return err
	}
	if output, err := s.machine.Run(ctx, Program{Args: install, Dir: dataDir}); err != nil {
		return fmt.Errorf("%s failed (%w): %s", install[0], err, firstError(output))
	}
	if err := s.populate(ctx, dataDir); err != nil {
		return err
	}
	return keep(dataDir, s.dir)
}

// keep gives a finished folder its name, once it is on the disk.
func keep(finished, name string) error {
	dir, err := os.Open(finished)
	if err != nil {
		return err
	}
	defer dir.Close()
	// QEMU's user must be able to pass through to a guest's disks.
	if err := errors.Join(unix.Syncfs(int(dir.Fd())), os.MkdirAll(filepath.Dir(name), 0o711), os.Chmod(filepath.Dir(name), 0o711)); err != nil {
		return err
	}
	return os.Rename(finished, name)
}

func (s *Snapshot) populate(ctx context.Context, dataDir string) (err error) {
	group, err := s.machine.Group("load")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()
	instance, err := s.machine.start(ctx, group, s.server, dataDir, Settings{Pool: loadPool, Connections: 10, Variables: s.variables})
	if instance != nil {
		defer instance.Close()
	}
	if err != nil {
		return err
	}
	if err := instance.fill(ctx, s.warehouses); err != nil {
		return err
	}
	instance.Signal(syscall.SIGTERM)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-instance.Exited():
	}
	if err := instance.Wait().Err; err != nil {
		return fmt.Errorf("the server did not shut down after the load (%w): %s", err, firstError(instance.Log()))
	}
	return nil
}

// Start restores the snapshot and starts a server on it, in a group. Even with
// an error it may return an instance, for its log; the caller must Close any
// that it gets. The server needs no clean shutdown, as its data is discarded.
func (s *Snapshot) Start(ctx context.Context, group *actuator.Cgroup, settings Settings) (*Instance, error) {
	dataDir, err := s.machine.Restore(ctx, s.dir, databaseWorkspace)
	if err != nil {
		return nil, fmt.Errorf("cannot restore the database: %w", err)
	}
	return s.machine.start(ctx, group, s.server, dataDir, settings)
}
