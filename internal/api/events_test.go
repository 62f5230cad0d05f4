package api

import (
	"bufio"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"harness/internal/hosttest"
)

func TestEventsFollowTheQueue(t *testing.T) {
	t.Parallel()
	s := newTestServer(t)
	s.start(naps("old", "0", 1), completed)
	lines := bufio.NewScanner(s.open(asReader, "GET /v1/events", "").Body)
	var heard string
	await := func(event, says string) {
		t.Helper()
		for previous := ""; lines.Scan(); previous = lines.Text() {
			if data, ok := strings.CutPrefix(lines.Text(), `data: {"name":"old",`); ok && strings.Contains(heard, data) {
				t.Errorf("a campaign that has not changed is sent again: %s", lines.Text())
			}
			heard += lines.Text()
			if previous == "event: "+event && strings.Contains(lines.Text(), says) {
				return
			}
		}
		t.Fatalf("no %s event has %s: %v", event, says, lines.Err())
	}
	await("snapshot", `"campaigns":[{"name":"old","state":"completed"`)
	s.start(naps("new", "600", 1), measuring)
	await("campaign", `"phase":"measuring"`)
	_, err := s.Manager.Cancel("new")
	hosttest.Must(t, err)
	await("campaign", `"name":"new","state":"cancelled"`)
	hosttest.Must(t, s.Manager.Delete("old"))
	await("deleted", `{"name":"old"}`)
}

func TestMetricsFollowTheQueue(t *testing.T) {
	t.Parallel()
	s := newTestServer(t)
	s.start(naps("old", "0", 2), completed)
	s.start(naps("new", "600", 3), measuring)
	s.ask("", "GET /v1/campaigns/old", "")
	_, metrics := s.ask(asReader, "GET /metrics", "")
	for _, line := range []string{
		`harness_campaigns{state="running"} 1`, `harness_campaigns{state="failed"} 0`, `harness_campaign_state{campaign="old",state="completed"} 1`,
		`harness_campaign_runs{campaign="old",status="accepted"} 2`, `harness_campaign_runs_left{campaign="new"} 3`,
		`harness_trial_phase{campaign="new",phase="measuring",worker=""} 1`, `harness_http_requests_total{code="401",route="GET /v1/campaigns/{name}"} 1`,
	} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	if problems, err := promlint.New(strings.NewReader(metrics)).Lint(); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
	hosttest.Must(t, s.Manager.Delete("old"))
	if _, metrics = s.ask(asReader, "GET /metrics", ""); strings.Contains(metrics, `"old"`) {
		t.Error("a deleted campaign stays in the metrics")
	}
}
