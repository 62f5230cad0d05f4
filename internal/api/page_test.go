package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"harness/internal/campaign"
	"harness/internal/hosttest"
	"harness/internal/live"
	"harness/internal/record"
)

func (s *testServer) newReports() *live.Reports {
	return live.NewReports(s.Manager, s.Library, s.LocalHost)
}

func TestNoReportIsDrawnDuringATrial(t *testing.T) {
	s := newTestServer(t)
	s.start(naps("done", "0", 2), completed)
	kept, started := s.newReports(), time.Now()
	_, err := kept.Get(t.Context(), "done")
	hosttest.Must(t, err)
	ample := 5*time.Since(started) + 100*time.Millisecond

	s.start(naps("endless", "600", 1), measuring)
	ctx, cancel := context.WithTimeout(t.Context(), ample)
	defer cancel()
	if _, err := kept.Get(ctx, "done"); err != nil {
		t.Errorf("a report that is still true is not kept: %v", err)
	}
	if _, err := s.newReports().Get(ctx, "done"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a report does not wait for the trial: %v", err)
	}
	if status, reply := s.ask(asReader, "GET /v1/campaigns/absent/report", ""); status != http.StatusNotFound {
		t.Errorf("%d %s", status, reply)
	}
}

func TestReportsComeBetweenTrialsAndSparingly(t *testing.T) {
	s := newTestServer(t)
	s.start(naps("done", "0", 2), completed)
	s.start(naps("long", "0", 1000), func(status campaign.Status) bool { return status.Runs > 0 })
	reports, started := s.newReports(), time.Now()
	html, err := reports.Get(t.Context(), "long")
	if status, _ := s.Manager.Status("long"); err != nil || !strings.Contains(string(html), "</html>") || status.State != record.Running {
		t.Fatalf("with the campaign %s: %v", status.State, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Since(started))
	defer cancel()
	if _, err := reports.Get(ctx, "done"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the campaign gets no rest between reports: %v", err)
	}
}
