package mysql

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/quantity"
)

// variables is a server's global variables, as it shows them.
type variables map[string]string

func (held variables) pool() quantity.Bytes {
	size, _ := strconv.ParseInt(held[poolVariable], 10, 64) // Zero fails any comparison.
	return quantity.Bytes(size)
}

func (held variables) directIO() bool {
	// From MariaDB 11 this variable decides, and the flush method is only an old way to set it.
	if buffering, known := held["innodb_data_file_buffering"]; known {
		return buffering == "OFF"
	}
	return strings.HasPrefix(held["innodb_flush_method"], "O_DIRECT")
}

func (held variables) verify(settings engine.Settings) error {
	if err := settings.VerifyPool(held.pool()); err != nil {
		return err
	}
	for _, name := range settings.Variables.Names() {
		if err := held.verifyOne(name, settings.Variables[name]); err != nil {
			return err
		}
	}
	return nil
}

func (held variables) verifyOne(name string, wanted engine.Variable) error {
	got, known := held[name]
	if !known && name == "transaction_isolation" {
		// Before MariaDB 11.1 the option has this name and the variable another.
		got, known = held["tx_isolation"]
	}
	if !known {
		return fmt.Errorf("the server has no variable %s to read back; spell it as SHOW VARIABLES does", name)
	}
	number, err := strconv.ParseFloat(strings.NewReplacer("OFF", "0", "ON", "1").Replace(got), 64)
	sameNumber := err == nil && wanted.Value.Kind() != dataset.Categorical && number == wanted.Value.Float()
	if !sameNumber && !strings.EqualFold(got, wanted.String()) {
		return fmt.Errorf("the server made %s=%v into %s; use a value that it keeps", name, wanted, got)
	}
	return nil
}

// missing is the variables that would have to be set to meet the settings.
func (held variables) missing(settings engine.Settings) engine.Variables {
	wanted := engine.Variables{}
	for name, value := range settings.Variables {
		if held.verifyOne(name, value) != nil {
			wanted[name] = value
		}
	}
	if settings.VerifyPool(held.pool()) != nil {
		wanted[poolVariable] = engine.Variable{Value: dataset.Number(float64(settings.Pool))}
	}
	if allowed, _ := strconv.Atoi(held["max_connections"]); allowed < settings.MaxConnections() {
		wanted["max_connections"] = engine.Variable{Value: dataset.Number(float64(settings.MaxConnections()))}
	}
	return wanted
}

// resizeTimeout is for MySQL, and MariaDB before 10.11.12, which resize the pool in the background.
const resizeTimeout = 30 * time.Second

func (s *server) Adopt(ctx context.Context, settings engine.Settings) error {
	if err := s.Set(ctx, settings); err != nil {
		return fmt.Errorf("%w; have the guest start it with the options in opt/harness/server.cnf", err)
	}
	return nil
}

func (s *server) Set(ctx context.Context, settings engine.Settings) error {
	wanted := s.held.missing(settings)
	if len(wanted) == 0 {
		return nil
	}
	for _, name := range wanted.Names() {
		if err := s.set(ctx, name, wanted[name]); err != nil {
			return fmt.Errorf("the running server refuses %s=%v (%w)", name, wanted[name], err)
		}
	}
	return s.awaitResize(ctx)
}

func (s *server) awaitResize(ctx context.Context) error {
	for deadline := time.Now().Add(resizeTimeout); ; time.Sleep(100 * time.Millisecond) {
		status, err := s.show(ctx, "SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_resize_status%'")
		code, coded := status["innodb_buffer_pool_resize_status_code"]
		// Where there is no code, the last step's words are all that there is to go by.
		words := status["innodb_buffer_pool_resize_status"]
		done := code == "0" || !coded && (words == "" || strings.Contains(words, "Completed") || strings.Contains(words, "did not change"))
		if err != nil || done || time.Now().After(deadline) {
			return s.Refresh(ctx)
		}
	}
}

// set needs a name that is a plain word, as an experiment's are.
func (s *server) set(ctx context.Context, name string, variable engine.Variable) (err error) {
	statement, number := "SET GLOBAL "+name+" = ?", variable.Value.Float()
	switch {
	case variable.Value.Kind() != dataset.Numeric:
		_, err = s.control.ExecContext(ctx, statement, variable.String())
	case number == math.Trunc(number):
		_, err = s.control.ExecContext(ctx, statement, int64(number))
	default:
		_, err = s.control.ExecContext(ctx, statement, number)
	}
	return err
}
