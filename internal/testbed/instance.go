package testbed

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"harness/internal/actuator"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/tpcc"
)

const (
	startTimeout = 2 * time.Minute
	databaseName = "tpcc"
)

// Instance is a running server, which ends with its cgroup.
type Instance struct {
	*process.Process
	Database tpcc.Database
	// Variables is the server's global variables at its start.
	Variables map[string]string
	log       *process.Tail
	dir       *os.File
	control   *sql.DB
}

// start returns once the server answers. Even with an error it may return an
// instance, for its log; the caller must Close any that it gets.
func (m *Machine) start(ctx context.Context, group *actuator.Cgroup, server Server, dataDir string, settings Settings) (*Instance, error) {
	temporary, err := m.Workspace("tmp")
	if err != nil {
		return nil, err
	}
	i := &Instance{log: process.NewTail(LogTail)}
	if i.dir, err = os.Open(dataDir); err != nil {
		return nil, err
	}
	dsn := fmt.Sprintf("root@unix(/proc/self/fd/%d/%s)/", i.dir.Fd(), socketName)
	if i.Database, err = tpcc.ParseDSN(dsn + databaseName); err == nil {
		i.control, err = openControl(dsn)
	}
	if err != nil {
		i.dir.Close()
		return nil, err
	}
	if i.Process, err = m.Launch(group, Program{Args: server.args(dataDir, settings), Dir: temporary, Stdout: i.log, Stderr: i.log}); err != nil {
		i.Close()
		return nil, err
	}
	return i, i.awaitAnswer(ctx)
}

func openControl(dsn string) (*sql.DB, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func (i *Instance) awaitAnswer(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("%w: it did not start within %v", tpcc.ErrHung, startTimeout))
	defer cancel()
	for {
		if i.Variables, err = i.show(ctx, "SHOW GLOBAL VARIABLES"); err == nil {
			return nil
		}
		select {
		case <-i.Exited():
			i.Wait()
			return errors.New("the server did not start: " + firstError(i.Log()))
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func firstError(log string) string {
	for line := range strings.Lines(log) {
		if _, message, found := strings.Cut(line, "[ERROR] "); found {
			return strings.TrimSpace(message)
		}
	}
	return strings.TrimSpace(log)
}

func (i *Instance) show(ctx context.Context, query string) (map[string]string, error) {
	rows, err := i.control.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	shown := map[string]string{}
	for rows.Next() {
		var name string
		var value sql.NullString
		if err := rows.Scan(&name, &value); err != nil {
			return nil, err
		}
		shown[strings.ToLower(name)] = value.String
	}
	return shown, rows.Err()
}

// Log is the end of what the server has printed.
func (i *Instance) Log() string { return i.log.String() }

// Close releases the connections to the server, and leaves it running.
func (i *Instance) Close() {
	i.control.Close()
	i.dir.Close()
}

// Counters is InnoDB's own account of its work.
type Counters struct {
	// Read and Written are bytes of data files since the start.
	Read, Written quantity.Bytes
	// PageRequests counts page accesses, and PageMisses those that went to a file.
	PageRequests, PageMisses int64
	// Cached and Dirty are the pool's present contents.
	Cached, Dirty quantity.Bytes
	// CheckpointAge is the redo log in use. At MaxCheckpointAge writers wait for pages to be flushed.
	CheckpointAge, MaxCheckpointAge quantity.Bytes
}

// Counters asks the server.
func (i *Instance) Counters(ctx context.Context) (Counters, error) {
	status, err := i.show(ctx, `SHOW GLOBAL STATUS LIKE 'Innodb\_%'`)
	count := func(name string) int64 {
		n, _ := strconv.ParseInt(status["innodb_"+name], 10, 64) // Each flavor lacks the other's names.
		return n
	}
	size := func(name string) quantity.Bytes { return quantity.Bytes(count(name)) }
	// MySQL stalls writers at about three quarters of its redo capacity.
	return Counters{
		Read: size("data_read"), Written: size("pages_written") * size("page_size"),
		PageRequests: count("buffer_pool_read_requests"), PageMisses: count("buffer_pool_reads"),
		Cached: size("buffer_pool_bytes_data"), Dirty: size("buffer_pool_bytes_dirty"),
		CheckpointAge:    size("checkpoint_age") + size("redo_log_current_lsn") - size("redo_log_checkpoint_lsn"),
		MaxCheckpointAge: size("checkpoint_max_age") + size("redo_log_capacity_resized")*3/4,
	}, err
}
