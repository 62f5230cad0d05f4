package main

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"harness/internal/campaign"
	"harness/internal/daemon"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/store"
)

const storeFixtures = "../../testdata/store/"

// adoptStore replaces the store of a daemon that is not running.
func (l *lab) adoptStore(fixture string) {
	l.Helper()
	stored, err := os.ReadFile(storeFixtures + fixture + ".db")
	hosttest.Must(l, errors.Join(err, os.MkdirAll(l.data(), 0o755), os.WriteFile(l.data(daemon.StoreFile), stored, 0o600)))
}

// requireRunsOf compares a campaign's runs with the export of the release that made them, which may have fewer columns.
func (l *lab) requireRunsOf(fixture, name string) {
	l.Helper()
	want, err := os.ReadFile(storeFixtures + fixture + "-" + name + ".csv")
	hosttest.Must(l, err)
	got := strings.Split(l.ctl("export", name, "--runs", "--format", "csv"), "\n")
	for i, line := range strings.Split(string(want), "\n") {
		if i >= len(got) || !strings.HasPrefix(got[i], line) {
			l.Fatalf("%s has %q, not %q", name, got, line)
		}
	}
}

func TestStoreOfFormatOneOpens(t *testing.T) {
	l := unstarted(t)
	l.adoptStore("format1")
	l.start()
	l.requireRunsOf("format1", "database")
	l.requireRunsOf("format1", "program")
	if run := l.runs("database")[0]; len(run.Trace) == 0 || run.TPCC.NewOrders == 0 || l.status("database").Environment.Server == "" || len(l.table("export", "imported")) != 2 {
		t.Errorf("%+v", run)
	}
}

// moveStoreHere has stored campaigns claim this host, as a campaign goes on only where it began.
func (l *lab) moveStoreHere(here record.Environment, names ...string) {
	l.Helper()
	s, err := store.Open(l.data(daemon.StoreFile))
	hosttest.Must(l, err)
	defer s.Close()
	for _, name := range names {
		setup, err := s.Setup(name)
		setup.Environment.Host, setup.Environment.CgroupVersion = here.Host, here.CgroupVersion
		if setup.Environment.Server != "" {
			setup.Environment.Server = here.Server
		}
		hosttest.Must(l, errors.Join(err, s.SaveSetup(name, setup)))
	}
}

func TestPausedCampaignsOfFormatOneFinishAsTheyBegan(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	l.ctl("run", l.experiment("here", tpccWorkload, "space: {cpu: [10%]}", "measure: {warmup: 0s, duration: 1s, repeats: 1}"))
	here := *l.status("here").Environment
	l.stop(syscall.SIGTERM)
	l.adoptStore("format1-paused")
	l.moveStoreHere(here, "database", "program")
	l.start()
	l.requireRunsOf("format1-paused", "database")
	l.requireRunsOf("format1-paused", "program")

	// The file sets no duration, which was then 45 s. Running a file again continues its campaign, as resume does.
	l.ctl("run", l.experiment("database", tpccWorkload, "space: {cpu: [10%]}", "measure: {warmup: 0s, repeats: 2}"))
	runs := l.runs("database")
	if len(runs) != 2 || runs[1].Fault != nil || runs[1].TPCC.Seconds < 45 || runs[1].TPCC.Seconds > 48 {
		t.Errorf("%+v", runs[len(runs)-1])
	}
	l.ctl("resume", "program")
	if s := decode[campaign.Status](l, "watch", "program"); s.State != record.Completed || s.Samples != 2 || s.Runs < 6 {
		t.Errorf("%+v", s)
	}
}
