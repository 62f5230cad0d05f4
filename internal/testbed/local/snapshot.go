package local

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"syscall"

	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

const (
	databaseWorkspace = "database"
	loadPool          = 512 * quantity.MiB
)

// snapshot goes by the server, the data, and variables such as the redo log's size that shape its files.
func (t *localTestbed) snapshot(database testbed.Database) testbed.Snapshot {
	data := database.Data
	key := sha256.Sum256(fmt.Append(nil, t.servers[database.Server].Release, data.Version, database.Fixed.Flags(engine.Variable.String)))
	return t.Machine.Snapshot(fmt.Sprintf("%s-%s-%x", data.Name, data.Scale, key[:6]))
}

func (t *localTestbed) load(ctx context.Context, database testbed.Database) error {
	ctx, cancel := context.WithTimeout(ctx, database.Data.LoadTimeout())
	defer cancel()
	dataDir, err := t.Machine.Workspace(databaseWorkspace)
	if err != nil {
		return err
	}
	server := t.servers[database.Server]
	install, err := server.Engine.InstallArgs(server, dataDir, database.Fixed, testbed.FindProgram)
	if err != nil {
		return err
	}
	if output, err := t.Machine.Run(ctx, testbed.Program{Args: install, Dir: dataDir}); err != nil {
		return fmt.Errorf("%s failed (%w): %s", install[0], err, server.Engine.Complaint(output))
	}
	if err := t.populate(ctx, server, dataDir, database); err != nil {
		return err
	}
	return t.snapshot(database).Keep(dataDir)
}

func (t *localTestbed) populate(ctx context.Context, server engine.Program, dataDir string, database testbed.Database) (err error) {
	group, err := t.Machine.Group("load")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()
	running, err := startInstance(ctx, t.Machine, group, server, dataDir, database.LoadSettings(loadPool))
	if running != nil {
		defer running.close()
	}
	if err != nil {
		return err
	}
	if err := database.Data.Fill(ctx, running.server.Database()); err != nil {
		return err
	}
	if err := running.server.Seal(ctx); err != nil {
		return err
	}
	// A server may wait for its last client before it shuts down.
	running.server.Close()
	running.Signal(syscall.SIGTERM)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-running.Exited():
	}
	if err := running.Wait().Err; err != nil {
		return fmt.Errorf("the server did not shut down after the load (%w): %s", err, server.Engine.Complaint(running.log.String()))
	}
	return nil
}
