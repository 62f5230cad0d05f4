package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"harness/internal/hosttest"
	"harness/internal/quantity"
	"harness/internal/results"
)

func TestOneCampaignLimitsBothEngines(t *testing.T) {
	hosttest.Postgres(t)
	l := newDatabaseLab(t)
	segments, _ := os.ReadFile("/proc/sysvipc/shm")
	l.ctl("run", l.experiment("engines", tpccWorkload,
		"space: {server: [mariadbd, postgres], cpu: [20%, 100%], io: [2MiB/s, 48MiB/s, 400MiB/s], buffer_pool: [16MiB, 256MiB]}",
		"constraints: ['[cpu, io, buffer_pool] in [[0.2, 400, 256], [1, 2, 16], [1, 48, 16]]']",
		"measure: {max_warmup: 4s, duration: 4s, repeats: 1}"))
	l.requireClean()
	if left, _ := os.ReadFile("/proc/sysvipc/shm"); len(left) > len(segments) {
		t.Errorf("shared memory was left behind:\n%s", left)
	}
	runs := map[string]row{}
	for _, r := range l.table("export", "engines", "--runs") {
		runs[r["server"]+" "+r["io"]] = r
		if r["status"] != "accepted" {
			t.Errorf("run %v", r)
		}
	}
	for _, server := range []string{"mariadbd", "postgres"} {
		starved, slow, fast := runs[server+" 400"], runs[server+" 2"], runs[server+" 48"]
		hosttest.Near(t, server+"'s cores", starved.number("cpu_used"), 0.2, 0.1)
		// A pool that writes a page out to read one in waits on the two limits in turn, so neither alone need be full.
		if read, write := slow.number("read_mibps"), slow.number("write_mibps"); max(read, write) > 2.3 || read+write < 1.7 {
			t.Errorf("%s reads %v MiB/s and writes %v, under limits of 2", server, read, write)
		}
		if fast.number("tpmC") < 4*slow.number("tpmC") || fast.number("pool_miss_ratio") <= starved.number("pool_miss_ratio") {
			t.Errorf("%s does not follow its limits: %v, %v, %v", server, starved, slow, fast)
		}
	}
	if server := l.status("engines").Environment.Server; !strings.HasPrefix(server, "MariaDB") || !strings.Contains(server, " and PostgreSQL") {
		t.Errorf("the servers are %s", server)
	}
}

func TestPostgresTakesVariablesConnectionsAndWarehouses(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	file := func(space string) string {
		return l.experiment("newest", "testbed: {server: "+hosttest.NewestPostgres(t)+", settings: {checkpoint_timeout: 2min}}", tpccWorkload,
			"space: {"+space+"}", "measure: {warmup: 0s, duration: 2s, repeats: 1}")
	}
	l.refused([]string{"plan", file("server.innodb_io_capacity: [200]")}, "unrecognized configuration parameter", "innodb_io_capacity")
	l.ctl("run", file("buffer_pool: [64MiB], server.work_mem: [8MB], connections: [1, 3], warehouses: [1]"))
	for _, run := range l.runs("newest") {
		// By Little's law, the transactions in flight are the connections.
		var inFlight float64
		for _, latency := range run.TPCC.Latencies {
			inFlight += float64(latency.Mean) / 1000 * float64(latency.Count) / run.TPCC.Seconds
		}
		hosttest.Near(t, "transactions in flight", inFlight, run.Config["connections"].Float(), 0.3)
		if run.Status != results.Accepted || run.EffectivePool != 64*quantity.MiB {
			t.Errorf("%+v with a pool of %v", run.Verdict, run.EffectivePool)
		}
	}
	// Without segments to reuse, the server would spend a write limit on filling new ones with zeros.
	if segments, _ := filepath.Glob(l.data("snapshots", "*", "pg_wal", "0*")); len(segments) < 30 {
		t.Errorf("the snapshot has %d log segments", len(segments))
	}
	if settings := l.status("newest").Environment.Settings; settings["work_mem"] != "8MB" || settings["checkpoint_timeout"] != "2min" {
		t.Errorf("work_mem is %s, and checkpoint_timeout %s", settings["work_mem"], settings["checkpoint_timeout"])
	}
}

func TestPostgresHasAPageCacheOfTheSizeAsked(t *testing.T) {
	hosttest.Postgres(t)
	l := newDatabaseLab(t)
	l.ctl("run", l.experiment("cached", "testbed: {server: postgres}", tpccWorkload,
		"space: {io: [32MiB/s], buffer_pool: [16MiB], page_cache: [16MiB, 512MiB]}", "measure: {max_warmup: 4s, duration: 3s, repeats: 1}"))
	readsAnOrder := map[float64]float64{}
	for _, run := range l.runs("cached") {
		size := run.Config["page_cache"].Float()
		if run.Status != results.Accepted || run.EffectiveCache.MiB() > 1.25*size {
			t.Fatalf("%v: %+v, with a cache of %v", run.Config, run.Verdict, run.EffectiveCache)
		}
		readsAnOrder[size] = float64(run.Use.Read) / run.Metrics["tpmC"]
	}
	if readsAnOrder[16] < 2*readsAnOrder[512] {
		t.Errorf("the larger cache saved no reads: %v", readsAnOrder)
	}
}

func TestEachSizeHasItsOwnDatabase(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	l.ctl("run", l.experiment("sizes", tpccWorkload, "space: {warehouses: [1, 2]}", "measure: {warmup: 0s, duration: 1s, repeats: 1}"))
	snapshots, err := os.ReadDir(l.data("snapshots"))
	hosttest.Must(t, err)
	var names string
	for _, snapshot := range snapshots {
		names += snapshot.Name() + " "
	}
	if samples := l.table("export", "sizes"); len(samples) != 2 || !strings.Contains(names, "tpcc-1w") || !strings.Contains(names, "tpcc-2w") {
		t.Errorf("%v, from %s", samples, names)
	}
}

func TestPostgresInAGuest(t *testing.T) {
	t.Parallel()
	guest := hosttest.Guest(t)
	l := newGuestLab(t, hosttest.StartLibvirtd(t))
	l.refused([]string{"plan", l.experiment("cached", "testbed: {kind: libvirt, xml: "+guest+"/domain.xml, server: postgres}", tpccWorkload, "space: {io: [8MiB/s]}")}, "add the guest's memory")
	l.ctl("run", l.experiment("guest", "testbed: {kind: libvirt, xml: "+guest+"/domain.xml, server: postgres, settings: {max_wal_size: 64MB, min_wal_size: 32MB}}", tpccWorkload,
		"space: {memory: [256MiB], buffer_pool: [32MiB], io: [8MiB/s]}", "measure: {warmup: 3s, duration: 6s, repeats: 1}"))
	run, environment := l.runs("guest")[0], l.status("guest").Environment
	if run.Status != results.Accepted || run.EffectivePool != 32*quantity.MiB || run.TPCC.Transactions == 0 || !strings.HasPrefix(environment.Server, "PostgreSQL") {
		t.Errorf("%+v on %s", run, environment.Server)
	}
}
