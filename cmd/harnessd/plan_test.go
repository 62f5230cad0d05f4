package main

import (
	"strings"
	"testing"

	"harness/internal/campaign"
	"harness/internal/hosttest"
)

func TestPlanRefusesWhatCannotRun(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	for want, lines := range map[string][]string{
		"unknown variable 'innodb_nonsense=1'": {"space: {server.innodb_nonsense: [1]}"},
		"unknown variable 'no_such=2'":         {"space: {cpu: [1]}", "testbed: {settings: {no_such: 2}}"},
		"setting value 'quickly'":              {"space: {server.innodb_flush_method: [O_DIRECT, quickly, fsync]}"},
		"1GiB does not fit in 64MiB of memory": {"space: {buffer_pool: [16MiB, 1GiB], memory: [64MiB, 2GiB]}"},
	} {
		l.refused([]string{"plan", l.experiment("flawed", append(lines, tpccWorkload)...)}, want)
	}
	l.ctl("plan", l.experiment("mended", tpccWorkload, "space: {buffer_pool: [16MiB, 1GiB], memory: [64MiB, 2GiB]}", "constraints: ['buffer_pool < memory']"))
}

func TestPlanKnowsMySQLsVariables(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	file := func(variable string) string {
		return l.experiment("mysql", tpccWorkload, "testbed: {server: "+hosttest.MySQL(t)+"}", "space: {server."+variable+": [300]}")
	}
	l.refused([]string{"plan", file("innodb_nonsense")}, "unknown variable 'innodb_nonsense=300'")
	l.ctl("plan", file("innodb_io_capacity"))
}

func TestPlanSaysWhenATargetCannotEndACampaign(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	const twenty = "a: [1, 2, 3, 4], b: [1, 2, 3, 4, 5]"
	for _, c := range []struct{ space, budget, want string }{
		{"a: [1, 2]", "", "all 2 configurations will be measured"},
		{"a: [1, 2]", "samples: 1", "cannot be met within a budget of 1 samples"},
		{twenty, "samples: 3", "cannot be met within a budget of 3 samples"},
		{twenty, "samples: 10", ""},
	} {
		file := l.experiment("small", command("run: ['true']"), "space: {"+c.space+"}", "sampling: {strategy: mapping, target_error: 10%, budget: {"+c.budget+"}}")
		said := strings.Join(decode[campaign.Plan](l, "plan", file).Warnings, "\n")
		if _, printed, _ := l.try("plan", file); (said == "") != (c.want == "") || !strings.Contains(said, c.want) || !strings.Contains(printed, c.want) {
			t.Errorf("%+v: %q", c, said)
		}
	}
}

func TestLegacyOfAWaitingCampaignIsNotDeleted(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.ctl("import", l.write("old.csv", "a,seconds\n1,2\n2,3\n"), "--name", "old", "--metric", "seconds")
	l.ctl("run", "--detach", l.experiment("ahead", command("run: [sleep, '600']"), "space: {cpu: [1]}"))
	l.awaitWindow("ahead", 0)
	l.ctl("run", "--detach", l.experiment("new", command("run: [echo, '{{a}}']"), "space: {a: [1, 2]}", once, "sampling: {legacy: old}"))
	l.refused([]string{"delete", "old", "--yes"}, "is the legacy of new")
	l.ctl("cancel", "ahead")
	l.ctl("watch", "new")
	l.ctl("delete", "old", "--yes")
}
