package main

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"harness/internal/campaign"
	"harness/internal/cli"
	"harness/internal/hosttest"
	"harness/internal/modeling/compare"
	"harness/internal/record"
)

// The new build takes half as long again, with a few percent of noise from the trial's seed.
const builds = `run: [sh, -c, 'base=100; test {{build}} = old || base=150; echo $((base * {{size}} + {{seed}} % 7))'], metrics: {cost: {regex: '(\d+)', direction: lower}}`

// It runs alone: beside other tests, the filter rightly rejects a run now and then, and its pair goes with it.
func TestAComparisonEndsWithAVerdictThatEveryoneGives(t *testing.T) {
	l := newLab(t)
	status := decode[campaign.Status](l, "run", l.experiment("builds", command(builds), "metric: cost", "seed: 1",
		"space: {build: [old, new], size: [1, 2]}", "sampling: {strategy: compare, by: build}"))
	if status.StopReason != record.VerdictReached || status.Runs%4 != 0 || status.Runs > 24 || !strings.HasPrefix(status.Message, "worse: build=new has 1.") {
		t.Fatalf("%d runs: %s", status.Runs, status.Message)
	}
	printed := decode[compare.Result](l, "compare", "builds")
	var served compare.Result
	hosttest.Must(t, json.Unmarshal([]byte(l.served("/v1/datasets/builds/comparison")), &served))
	if want := status.Findings[0].String(); printed.String() != want || served.String() != want || len(printed.Rows) != 2 {
		t.Errorf("the campaign has %s, compare %v and the API %v", want, printed, served)
	}
	hosttest.Near(t, "the ratio", printed.Ratio, 1.5, 0.04)
	if part := decode[compare.Result](l, "compare", "builds", "--where", "size=2"); len(part.Rows) != 1 || part.Pairs != printed.Pairs {
		t.Errorf("%+v", part)
	}
	if written := l.writtenReport("builds"); !strings.Contains(written, "The verdict is worse") || written != l.served("/v1/campaigns/builds/report") {
		t.Error("the two reports do not give the same verdict")
	}
	for flag, want := range map[string]int{"--threshold=5%": 3, "--threshold=80%": 0, "--maximize": 0, "--threshold=5": 1} {
		if got := cli.Main(t.Context(), []string{"--socket", l.socket(), "compare", "builds", "--fail-if-worse", flag}, io.Discard, io.Discard); got != want {
			t.Errorf("with %s the status is %d", flag, got)
		}
	}
}
