package external

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/record"
	"harness/internal/testbed"
)

type serverTestbed struct {
	testbed.Site
	Spec
	demand  testbed.Demand
	needs   testbed.Needs
	address string
	// disk is the zero Disk where the server's IO is not metered.
	disk    actuator.Disk
	state   databaseState
	journal *journal
	// untouched is the scale of the campaign's own database, until a trial has used it.
	untouched string
}

const connectTimeout = 20 * time.Second

// connect returns a server that has answered. Its errors quote no password.
func connect(ctx context.Context, engines engine.Table, dsn string) (engine.Foreign, error) {
	server, err := engines.For(dsn).OnDSN(dsn)
	if err != nil {
		if server, err = engines.For(dsn).OnDSN(conceal(dsn)); err != nil {
			return nil, fmt.Errorf("testbed.dsn: %w", err)
		}
		server.Close()
		return nil, errors.New("testbed.dsn: the password has a character that a URL must escape, as %40 stands for @")
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := server.Refresh(ctx); err != nil {
		server.Close()
		return nil, fmt.Errorf("cannot reach the server of %s (%w); check the dsn, and that the server runs", server.Address(), err)
	}
	return server, nil
}

func (s Spec) Open(ctx context.Context, site testbed.Site, demand testbed.Demand) (testbed.Testbed, error) {
	server, err := connect(ctx, site.Engines, s.DSN)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	t := &serverTestbed{
		Site: site, Spec: s, demand: demand, address: server.Address(), needs: testbed.Needs{Server: server.Release().String()},
		journal: &journal{path: filepath.Join(site.Machine.Dir(), journalFolder, rand.Text()+".json"), engines: site.Engines, DSN: s.DSN},
	}
	if err := t.checkLimits(); err != nil {
		return nil, err
	}
	if _, err := server.Save(ctx, demand.Databases[0].Settings); err != nil {
		return nil, err
	}
	return t, t.checkDatabase(ctx, server)
}

func (t *serverTestbed) caveat(text string) { t.needs.Caveats = append(t.needs.Caveats, text) }

func (t *serverTestbed) checkLimits() error {
	if !t.Target.given() {
		t.caveat("the server's use of CPU and IO is not measured, and the host on record is the driver's; on the server's own host, give the testbed a pid, a cgroup or a unit")
		return nil
	}
	found, err := locate(t.Site, t.Target)
	if err != nil {
		return err
	}
	if t.disk = found.loan.Disk; found.loan.HasOwnLimits() {
		t.caveat("the server's cgroup has limits of its own, which hold wherever the space sets none")
	}
	for _, p := range t.demand.Space {
		for _, level := range p.Levels {
			limits := testbed.Limits(dataset.Config{p.Name: level})
			if limits.LimitsDisk() && found.diskErr != nil {
				return found.diskErr
			}
			if err := errors.Join(t.CheckFits(limits), found.loan.Check(limits)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *serverTestbed) checkDatabase(ctx context.Context, server engine.Foreign) (err error) {
	if t.state, err = inspect(ctx, server); err != nil {
		return err
	}
	data := t.demand.Databases[0].Data
	t.caveat("the server is not restarted between runs, and neither its caches nor its other clients are controlled")
	switch {
	case t.state == absent:
		t.needs.Start = data.LoadTime
		return nil
	case slices.ContainsFunc(t.demand.Databases, func(other testbed.Database) bool { return other.Data.Scale != data.Scale }):
		return fmt.Errorf("the space needs data of several sizes, and database %s is not harness's to load again; name one that does not exist", t.address)
	case t.state == empty:
		t.needs.Setup = data.LoadTime
	default:
		t.caveat("database " + t.address + " has tables, so nothing is loaded, and its data is not known to be the workload's own")
	}
	t.caveat("database " + t.address + " is not restored between runs, so each finds what the last one wrote; name one that does not exist to have it loaded anew")
	return nil
}

func (t *serverTestbed) Needs() testbed.Needs { return t.needs }

func (t *serverTestbed) Label(run *record.Run) {
	run.Unmetered, run.CPUUnmetered = t.disk == actuator.Disk{}, !t.Target.given()
}

func (t *serverTestbed) Prepare(ctx context.Context, environment *record.Environment, loading func()) error {
	// What an earlier campaign could not put back must not be taken for the server's own.
	if err := undoEach(ctx, t.Site, func(j *journal) bool { return j.DSN == t.DSN || j.Loan != nil }); err != nil {
		return err
	}
	server, err := connect(ctx, t.Engines, t.DSN)
	if err != nil {
		return err
	}
	defer server.Close()
	environment.External, environment.Disk, environment.DiskModel = t.address, t.disk.Name, t.disk.Model()
	if t.state, err = inspect(ctx, server); err != nil || t.state == filled {
		return err
	}
	loading()
	if t.state == empty {
		return fillEmpty(ctx, server.Database(), t.demand.Databases[0].Data)
	}
	return t.remake(ctx, server, t.demand.Databases[0].Data)
}

func (t *serverTestbed) Leave(ctx context.Context) error { return t.journal.undo(ctx) }
