package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"harness/internal/campaign"
	"harness/internal/hosttest"
	"harness/internal/record"
)

// The first clue prunes a whole category, which the campaign's space then no longer shows.
const guidance = `TEMPLATE PROPORTIONAL
RELATION Proportional(threads, y) { y = a * threads }

CLUE NO-DEBUG
ACTION Prune
CONDITION () { build = 'debug' }
`

// The configuration that fails is cheap and fits well beside another, so every decision would take it if it had a value.
const agreementProgram = `#!/bin/sh
[ "$1 $2" = "1 32" ] && exit 3
echo $((100 * $1 * $2 / ($1 + $2) + ($1 * 37 + $2 * 11) % 3))`

func (l *lab) served(path string) string {
	l.Helper()
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", l.socket()) }
	reply, err := (&http.Client{Transport: &http.Transport{DialContext: dial}}).Get("http://harnessd" + path)
	hosttest.Must(l, err)
	defer reply.Body.Close()
	served, err := io.ReadAll(reply.Body)
	hosttest.Must(l, err)
	return string(served)
}

func (l *lab) writtenReport(name string) string {
	l.Helper()
	path := filepath.Join(l.dir, "report.html")
	l.ctl("report", name, "--output", path)
	written, err := os.ReadFile(path)
	hosttest.Must(l, err)
	return string(written)
}

func TestEveryCommandAgreesWithTheCampaign(t *testing.T) {
	for _, strategy := range []string{"mapping", "ensemble"} {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			checkAgreement(newLab(t), strategy)
		})
	}
}

func checkAgreement(l *lab, strategy string) {
	l.write("work.sh", agreementProgram)
	l.write("mine.templates", guidance)
	file := func(samples int) string {
		return l.experiment("agreed", "seed: 41", "metric: speed", once,
			command(`run: [./work.sh, "{{threads}}", "{{cache}}", "{{build}}"], inputs: [work.sh], metrics: {speed: {regex: '(\d+)', direction: higher}}`),
			"space: {threads: [1, 2, 3, 4, 6, 8], cache: [4, 8, 16, 32, 64], build: [release, debug]}",
			fmt.Sprintf("sampling: {strategy: %s, templates: mine.templates, target_error: 0.1%%, budget: {samples: %d}, packing: {tenants: 2, capacity: {threads: 9, cache: 96}}}", strategy, samples))
	}
	status := decode[campaign.Status](l, "run", file(12))
	if status.Abandoned != 1 || status.StopReason != record.SampleBudget || status.Model.EstimatedError == nil {
		l.Fatalf("the campaign must give up one configuration, and have an estimate: %s\n%s", status.Message, l.ctl("export", "agreed"))
	}
	estimate := status.Model.EstimatedError.Percent()
	next := l.table("next", "--samples", "agreed")[0]
	if next.number("estimated_error_pct") != estimate {
		l.Errorf("status estimates %v%%, and next %v", estimate, next)
	}
	if reseeded := l.table("next", "--samples", "agreed", "--seed", "0")[0]; reseeded.number("estimated_error_pct") == estimate {
		l.Errorf("--seed does not override the campaign's: %v", reseeded)
	}

	key := func(r row) string { return r["threads"] + " " + r["cache"] }
	surface := map[string]row{}
	for _, r := range l.table("predict", "--samples", "agreed") {
		surface[key(r)] = r
	}
	if len(surface) != 30 || surface["1 32"]["predicted"] != "" {
		l.Errorf("predict has %d rows, and for the failed configuration %v", len(surface), surface["1 32"])
	}
	for _, sample := range l.table("export", "agreed") {
		// The model takes the noise out of a single run, and this program has hardly any.
		r, measured := surface[key(sample)], sample.number("speed")
		if math.Abs(r.number("predicted")/measured-1) > 0.01 || r.number("low") > measured || r.number("high") < measured {
			l.Errorf("export has %v, and predict %v", sample, r)
		}
	}
	recommended := l.table("recommend", "--samples", "agreed", "--at-least", "90", "--prices", "threads=100,cache=1")
	packed := l.table("pack", "--samples", "agreed", "--tenants", "2", "--capacity", "threads=9,cache=96")
	for _, chosen := range append(recommended, packed...) {
		if r := surface[key(chosen)]; chosen["predicted"] != r["predicted"] || chosen["low"] != r["low"] || chosen["high"] != r["high"] {
			l.Errorf("a decision has %v, and predict %v", chosen, r)
		}
	}

	written := l.writtenReport("agreed")
	if served := l.served("/v1/campaigns/agreed/report"); written != served {
		l.Errorf("the reports differ: harnessctl wrote %d bytes, and harnessd served %d", len(written), len(served))
	}
	words := regexp.MustCompile(`(<[^>]*>|\s)+`).ReplaceAllString(written, " ")
	technique := map[string]string{"mapping": "auto", "ensemble": "ensemble"}[strategy]
	for _, want := range []string{
		"12 measured, 1 failed and 17 predicted", "target 0.1% not met", "Model " + technique + ", seed 41", "2 tenants of this workload share threads 9, cache 96",
	} {
		if !strings.Contains(words, want) {
			l.Errorf("the report lacks %q", want)
		}
	}
	// The report rounds, to the nearest 1% or 1 at worst.
	shows := func(pattern string, want float64) {
		l.Helper()
		match := regexp.MustCompile(pattern).FindStringSubmatch(words)
		if match == nil || math.Abs(row{"": match[1]}.number("")-want) > 0.5 {
			l.Errorf("for %s the report has %q, and not %v", pattern, match, want)
		}
	}
	shows(`Estimated error ([\d.]+)%`, estimate)
	shows(`The total is ([\d.]+) `, packed[0].number("predicted")+packed[1].number("predicted"))
	for _, r := range surface {
		if r["predicted"] != "" {
			shows(`Samples \(13\).*? `+key(r)+` ([\d.]+) `, r.number("predicted"))
		}
	}

	if own := l.table("pack", "--samples", "agreed"); fmt.Sprint(own) != fmt.Sprint(packed) {
		l.Errorf("without flags, pack gives %v, and not the campaign's packing %v", own, packed)
	}
	l.ctl("run", file(13))
	if runs := l.table("export", "agreed", "--runs"); key(runs[status.Runs]) != key(next) {
		l.Errorf("next chose %v, and the campaign went on with %v", next, runs[status.Runs])
	}
}

func TestRecommendSaysThatNoLimitWasReached(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.ctl("run", l.experiment("idle", command(`run: [sleep, "0.2"]`), "space: {memory: [256MiB, 512MiB]}", once))
	if stdout, stderr, _ := l.try("recommend", "--samples", "idle", "--at-most", "1000"); !strings.Contains(stdout, "\n256 ") || !strings.Contains(stderr, "no run ever reached a limit") {
		t.Errorf("recommend gives %s%s", stdout, stderr)
	}
}
