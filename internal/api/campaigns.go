package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"

	"harness/internal/campaign"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/results"
)

type submitted struct{ Body record.Submission }

type resumed struct {
	Name string `path:"name"`
	Body *record.Goal
}

type runsWanted struct {
	Name   string `path:"name"`
	Detail string `query:"detail" doc:"If present, with any value or none, each run has its traces."`
}

const experimentRoute = "GET /v1/campaigns/{name}/experiment"

type experimentFile struct {
	Source string `json:"source"`
}

func (s *server) addCampaignRoutes() {
	m := s.Manager
	route(s, experimentRoute, "get-experiment", "Read a campaign's experiment file, with its defaults written out",
		func(_ context.Context, in *named) (experimentFile, error) {
			source, err := s.Library.File(in.Name)
			return experimentFile{source}, err
		})
	route(s, "POST /v1/plan", "plan-campaign", "Check an experiment against the machine, and estimate its runs and time",
		func(ctx context.Context, in *submitted) (campaign.Plan, error) { return m.Plan(ctx, in.Body) })
	route(s, "POST /v1/campaigns", "submit-campaign", "Queue a campaign",
		func(ctx context.Context, in *submitted) (campaign.Status, error) { return m.Submit(ctx, in.Body) })
	route(s, "GET /v1/campaigns", "list-campaigns", "List the imported datasets, then the campaigns",
		func(context.Context, *none) ([]campaign.Status, error) { return m.List() })
	route(s, "GET /v1/campaigns/{name}", "get-campaign", "Read a campaign's status",
		func(_ context.Context, in *named) (campaign.Status, error) { return m.Status(in.Name) })
	route(s, "POST /v1/campaigns/{name}/pause", "pause-campaign", "Pause a campaign, and wait until the host is clean",
		func(_ context.Context, in *named) (campaign.Status, error) { return m.Pause(in.Name) })
	route(s, "POST /v1/campaigns/{name}/cancel", "cancel-campaign", "End a campaign, and keep its runs",
		func(_ context.Context, in *named) (campaign.Status, error) { return m.Cancel(in.Name) })
	route(s, "POST /v1/campaigns/{name}/resume", "resume-campaign", "Queue a stopped campaign again, perhaps with another target or budget",
		func(_ context.Context, in *resumed) (campaign.Status, error) {
			return m.Resume(in.Name, *cmp.Or(in.Body, new(record.Goal)))
		})
	stream(s, operation("GET /v1/campaigns/{name}/events", "watch-campaign", "Receive a status a line, at each change until the campaign ends"),
		s.lines(reflect.TypeFor[campaign.Status]()), s.writeStatuses)
	stream(s, operation("GET /v1/campaigns/{name}/runs", "list-runs", "Read a line of columns, then a run a line"),
		s.lines(reflect.TypeFor[library.Columns](), reflect.TypeFor[results.JudgedRun]()), s.writeRuns)
}

func (s *server) writeStatuses(w http.ResponseWriter, r *http.Request, in *named) error {
	return s.Manager.Watch(r.Context(), in.Name, func(status campaign.Status) error {
		return errors.Join(writeLine(w, status), http.NewResponseController(w).Flush())
	})
}

func (s *server) writeRuns(w http.ResponseWriter, r *http.Request, in *runsWanted) error {
	columns, runs, err := s.Library.Runs(in.Name, r.URL.Query().Has("detail"))
	if err != nil {
		return err
	}
	if err := writeLine(w, columns); err != nil {
		return err
	}
	for run, err := range runs {
		if err != nil {
			return err
		}
		if err := writeLine(w, run); err != nil {
			return err
		}
	}
	return nil
}
