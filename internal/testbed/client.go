package testbed

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"harness/internal/dataset"
	"harness/internal/engine"
	mysqlengine "harness/internal/engine/mysql"
	"harness/internal/quantity"
	"harness/internal/tpcc"
)

const databaseName = "tpcc"

// Client is the way to a running server, on this machine or in a guest.
type Client struct {
	Database engine.Database
	// Variables is the server's global variables, once it has started.
	Variables map[string]string
	control   *sql.DB
}

// newClient connects only when it is used.
func newClient(config *mysql.Config) (*Client, error) {
	config.Logger, config.InterpolateParams = &mysql.NopLogger{}, true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	config.DBName, config.InterpolateParams = databaseName, false
	database, err := mysqlengine.ParseDSN(config.FormatDSN())
	return &Client{Database: database, control: sql.OpenDB(connector)}, err
}

// Close releases the connections to the server, and leaves it running.
func (c *Client) Close() { c.control.Close() }

func (c *Client) readVariables(ctx context.Context) (err error) {
	c.Variables, err = c.show(ctx, "SHOW GLOBAL VARIABLES")
	return err
}

func (c *Client) show(ctx context.Context, query string) (map[string]string, error) {
	pairs, err := engine.QueryPairs(ctx, c.control, query)
	if err != nil {
		return nil, err
	}
	shown := make(map[string]string, len(pairs))
	for name, value := range pairs {
		shown[strings.ToLower(name)] = value
	}
	return shown, nil
}

// Server identifies the server by its own word.
func (c *Client) Server() Server { return identify("", c.Variables["version"], c.Variables["version"]) }

// resizeTimeout is for MySQL, which resizes its pool in the background.
const resizeTimeout = 30 * time.Second

// Adopt sets, on the running server, each of the settings that it did not start with, and reads the variables again.
func (c *Client) Adopt(ctx context.Context, settings Settings) error {
	wanted := map[string]dataset.Value{}
	for name, value := range settings.Variables {
		if (Settings{Variables: map[string]dataset.Value{name: value}}).Check(c.Variables) != nil {
			wanted[name] = value
		}
	}
	pool := Settings{Pool: settings.Pool}
	if pool.Check(c.Variables) != nil {
		wanted["innodb_buffer_pool_size"] = dataset.Number(float64(settings.Pool))
	}
	if allowed, _ := strconv.Atoi(c.Variables["max_connections"]); allowed < settings.maxConnections() {
		wanted["max_connections"] = dataset.Number(float64(settings.maxConnections()))
	}
	if len(wanted) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if err := c.set(ctx, name, wanted[name]); err != nil {
			return fmt.Errorf("the running server refuses %s=%s (%w); have the guest start it with the options in opt/harness/server.cnf", name, spell(wanted[name]), err)
		}
	}
	for deadline := time.Now().Add(resizeTimeout); ; time.Sleep(100 * time.Millisecond) {
		status, err := c.show(ctx, "SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_resize_status_code'")
		if code := status["innodb_buffer_pool_resize_status_code"]; err == nil && code != "" && code != "0" && time.Now().Before(deadline) {
			continue
		}
		return c.readVariables(ctx)
	}
}

// set needs a name that is a plain word, as an experiment's are.
func (c *Client) set(ctx context.Context, name string, value dataset.Value) (err error) {
	switch statement, number := "SET GLOBAL "+name+" = ?", value.Float(); {
	case value.Kind() != dataset.Numeric:
		_, err = c.control.ExecContext(ctx, statement, spell(value))
	case number == math.Trunc(number):
		_, err = c.control.ExecContext(ctx, statement, int64(number))
	default:
		_, err = c.control.ExecContext(ctx, statement, number)
	}
	return err
}

// fill loads the database unless it has exactly these warehouses, and readies the server for a shutdown.
func (c *Client) fill(ctx context.Context, warehouses int) error {
	options := tpcc.Options{Warehouses: warehouses, Protocol: tpcc.Procedures}
	var loaded int
	if c.control.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+databaseName+".warehouse").Scan(&loaded) != nil || loaded != warehouses || tpcc.Prepare(ctx, c.Database, options) != nil {
		if _, err := tpcc.Load(ctx, c.Database, tpcc.LoadOptions{Warehouses: warehouses, Seed: dataSeed, Replace: true}); err != nil {
			return err
		}
		if err := tpcc.Prepare(ctx, c.Database, options); err != nil {
			return err
		}
	}
	// A slow shutdown leaves no purge or recovery for a trial to pay for.
	_, err := c.control.ExecContext(ctx, "SET GLOBAL innodb_fast_shutdown = 0")
	c.Close()
	return err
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
	// Logged is all that has ever gone into the redo log.
	Logged quantity.Bytes
}

// Counters asks the server.
func (c *Client) Counters(ctx context.Context) (Counters, error) {
	status, err := c.show(ctx, `SHOW GLOBAL STATUS LIKE 'Innodb\_%'`)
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
		Logged:           size("lsn_current") + size("redo_log_current_lsn"),
		CheckpointAge:    size("checkpoint_age") + size("redo_log_current_lsn") - size("redo_log_checkpoint_lsn"),
		MaxCheckpointAge: size("checkpoint_max_age") + size("redo_log_capacity_resized")*3/4,
	}, err
}
