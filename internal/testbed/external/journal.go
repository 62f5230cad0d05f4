package external

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"harness/internal/actuator"
	"harness/internal/engine"
	"harness/internal/outfile"
	"harness/internal/testbed"
)

const (
	journalFolder = "external"
	// undoTimeout bounds each step of undoing, which no cancelling cuts short.
	undoTimeout = 2 * time.Minute
)

// A journal is what is yet to be undone on one server. Its file is there for as long as anything is.
type journal struct {
	path    string
	engines engine.Table

	DSN       string         `json:"dsn"`
	Loan      *actuator.Loan `json:"loan,omitempty"`
	Variables engine.Saved   `json:"variables,omitempty"`
	// Marker is the table by which a database is known to be the one that this journal's campaign made.
	Marker string `json:"marker,omitempty"`
}

func (j *journal) save() error {
	if j.Loan == nil && len(j.Variables) == 0 && j.Marker == "" {
		return os.RemoveAll(j.path)
	}
	text, err := json.Marshal(j)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(j.path), 0o700)); err != nil {
		return err
	}
	return outfile.Replace(j.path, 0o600, outfile.Bytes(text))
}

// visit has a connection of its own, as the trial's may be broken.
func (j *journal) visit(ctx context.Context, work func(context.Context, engine.Foreign) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	server, err := connect(ctx, j.engines, j.DSN)
	if err != nil {
		return err
	}
	defer server.Close()
	return work(ctx, server)
}

// putBack lifts the limits first, so that the server is quick to answer for the rest.
func (j *journal) putBack(ctx context.Context) error {
	var loanErr, variablesErr error
	if j.Loan != nil {
		if loanErr = j.Loan.Return(); loanErr == nil {
			j.Loan = nil
		}
	}
	if len(j.Variables) > 0 {
		variablesErr = j.visit(ctx, func(ctx context.Context, server engine.Foreign) error { return server.PutBack(ctx, j.Variables) })
		if variablesErr == nil {
			j.Variables = nil
		}
	}
	return j.explain(errors.Join(loanErr, variablesErr, j.save()))
}

// dropDatabase spares one that lacks the marker.
func (j *journal) dropDatabase(ctx context.Context) error {
	if j.Marker == "" {
		return nil
	}
	err := j.visit(ctx, func(ctx context.Context, server engine.Foreign) error {
		tables, _, err := server.Tables(ctx)
		if err != nil || !slices.Contains(tables, j.Marker) {
			return err
		}
		return server.Drop(ctx)
	})
	if err != nil {
		return j.explain(err)
	}
	j.Marker = ""
	return j.save()
}

func (j *journal) undo(ctx context.Context) error {
	return errors.Join(j.putBack(ctx), j.dropDatabase(ctx))
}

func (j *journal) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot put the server back as it was (%w); the daemon tries again when it next starts, unless you delete %s", err, j.path)
}

// undoEach undoes the journals of a machine that a test picks. Nothing else may be using them.
func undoEach(ctx context.Context, site testbed.Site, picks func(*journal) bool) (err error) {
	paths, _ := filepath.Glob(filepath.Join(site.Machine.Dir(), journalFolder, "*.json")) // A folder that is missing has none.
	for _, path := range paths {
		j := &journal{path: path, engines: site.Engines}
		text, failed := os.ReadFile(path)
		if failed == nil {
			failed = json.Unmarshal(text, j)
		}
		if failed == nil && picks(j) {
			failed = j.undo(ctx)
		}
		err = errors.Join(err, failed)
	}
	return err
}

func recoverAll(ctx context.Context, site testbed.Site) error {
	return undoEach(ctx, site, func(*journal) bool { return true })
}
