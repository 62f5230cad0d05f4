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

func TestNoReportIsDrawnDuringATrial(t *testing.T) {
	s := newSite(t)
	s.start(naps("done", "0", 2), completed)
	kept, started := live.NewReports(s.manager), time.Now()
	_, err := kept.Get(t.Context(), "done")
	hosttest.Must(t, err)
	ample := 5*time.Since(started) + 100*time.Millisecond

	s.start(naps("endless", "600", 1), measuring)
	ctx, cancel := context.WithTimeout(t.Context(), ample)
	defer cancel()
	if _, err := kept.Get(ctx, "done"); err != nil {
		t.Errorf("a report that is still true is not kept: %v", err)
	}
	if _, err := live.NewReports(s.manager).Get(ctx, "done"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a report does not wait for the trial: %v", err)
	}
	if status, reply := s.ask(asReader, "GET /v1/campaigns/absent/report", ""); status != http.StatusNotFound {
		t.Errorf("%d %s", status, reply)
	}
}

func TestReportsComeBetweenTrialsAndSparingly(t *testing.T) {
	s := newSite(t)
	s.start(naps("long", "0.02", 1000), func(status campaign.Status) bool { return status.Runs > 0 })
	// Each request is made once the last report is out of date.
	fetch := func() time.Duration {
		before, err := s.manager.Status("long")
		for now := before; err == nil && now.Runs == before.Runs; time.Sleep(time.Millisecond) {
			now, err = s.manager.Status("long")
		}
		started := time.Now()
		status, reply := s.ask(asReader, "GET /v1/campaigns/long/report", "")
		if now, _ := s.manager.Status("long"); status != http.StatusOK || !strings.Contains(reply, "</html>") || now.State != record.Running {
			t.Fatalf("with the campaign %s: %d %.200s", now.State, status, reply)
		}
		return time.Since(started)
	}
	if first, second := fetch(), fetch(); second < 2*first {
		t.Errorf("a report took %v, and the next came after only %v", first, second)
	}
}
