// Package api is the daemon's HTTP interface, and its client.
package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"harness/internal/campaign"
	"harness/internal/dataset"
	"harness/internal/doctor"
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

// maxBody bounds a JSON request, of which the largest is a dataset.
const maxBody = 128 * quantity.MiB

// problem is the body of every error.
type problem struct {
	Error string `json:"error"`
}

// none is the body of a request or reply that has nothing to say.
type none struct{}

// Handler serves the API.
func Handler(m *campaign.Manager) http.Handler {
	mux := http.NewServeMux()
	name := func(r *http.Request) string { return r.PathValue("name") }
	route(mux, "POST /v1/plan", func(r *http.Request, s record.Submission) (campaign.Plan, error) { return m.Plan(r.Context(), s) })
	route(mux, "POST /v1/campaigns", func(r *http.Request, s record.Submission) (campaign.Status, error) { return m.Submit(r.Context(), s) })
	route(mux, "GET /v1/campaigns", func(*http.Request, none) ([]campaign.Status, error) { return m.List() })
	route(mux, "GET /v1/campaigns/{name}", func(r *http.Request, _ none) (campaign.Status, error) { return m.Status(name(r)) })
	route(mux, "POST /v1/campaigns/{name}/pause", func(r *http.Request, _ none) (campaign.Status, error) { return m.Pause(name(r)) })
	route(mux, "POST /v1/campaigns/{name}/cancel", func(r *http.Request, _ none) (campaign.Status, error) { return m.Cancel(name(r)) })
	route(mux, "POST /v1/campaigns/{name}/resume", func(r *http.Request, goal experiment.Goal) (campaign.Status, error) {
		return m.Resume(name(r), goal)
	})
	route(mux, "POST /v1/datasets", func(_ *http.Request, data dataset.Dataset) (none, error) { return none{}, m.Import(data) })
	route(mux, "GET /v1/datasets/{name}", func(r *http.Request, _ none) (campaign.Stored, error) {
		return m.Dataset(name(r), r.URL.Query().Get("metric"))
	})
	route(mux, "DELETE /v1/datasets/{name}", func(r *http.Request, _ none) (none, error) { return none{}, m.Delete(name(r)) })
	route(mux, "POST /v1/doctor", func(r *http.Request, _ none) (findings []doctor.Finding, err error) {
		err = m.Exclusively(func(machine *testbed.Machine) { findings = doctor.Examine(r.Context(), machine) })
		return findings, err
	})
	stream(mux, "GET /v1/campaigns/{name}/events", func(w http.ResponseWriter, r *http.Request) error {
		return m.Watch(r.Context(), name(r), func(status campaign.Status) error {
			return errors.Join(writeLine(w, status), http.NewResponseController(w).Flush())
		})
	})
	stream(mux, "GET /v1/campaigns/{name}/runs", func(w http.ResponseWriter, r *http.Request) error {
		return writeRuns(w, m, name(r), r.URL.Query().Has("detail"))
	})
	stream(mux, "PUT /v1/inputs/{sha256}", func(w http.ResponseWriter, r *http.Request) error {
		return m.StoreInput(r.PathValue("sha256"), http.MaxBytesReader(w, r.Body, int64(record.MaxInputSize)))
	})
	stream(mux, "GET /v1/backup", func(w http.ResponseWriter, _ *http.Request) error { return writeBackup(w, m) })
	stream(mux, "/", func(_ http.ResponseWriter, r *http.Request) error {
		return fmt.Errorf("%s %s: route %w; harnessctl may be newer than harnessd", r.Method, r.URL.Path, campaign.ErrNotFound)
	})
	return mux
}

// route serves JSON for JSON.
func route[In, Out any](mux *http.ServeMux, pattern string, handle func(*http.Request, In) (Out, error)) {
	stream(mux, pattern, func(w http.ResponseWriter, r *http.Request) error {
		var in In
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, int64(maxBody)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("request %w: %w", campaign.ErrRefused, err)
		}
		out, err := handle(r, in)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		return json.NewEncoder(w).Encode(out)
	})
}

// stream serves a handler that sets Content-Type just before it first writes.
func stream(mux *http.ServeMux, pattern string, handle func(http.ResponseWriter, *http.Request) error) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		if w.Header().Get("Content-Type") != "" {
			// Breaking the connection keeps a cut-off stream from passing as a whole one.
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(statusOf(err))
		_ = json.NewEncoder(w).Encode(problem{err.Error()}) // The client has gone.
	})
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, campaign.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, campaign.ErrConflict):
		return http.StatusConflict
	case errors.Is(err, campaign.ErrRefused):
		return http.StatusUnprocessableEntity
	}
	return http.StatusInternalServerError
}

func writeLine[T any](w http.ResponseWriter, value T) error {
	w.Header().Set("Content-Type", "application/x-ndjson")
	return json.NewEncoder(w).Encode(value)
}

// writeRuns sends a line of columns, then a line a run.
func writeRuns(w http.ResponseWriter, m *campaign.Manager, name string, withDetail bool) error {
	columns, runs, err := m.Runs(name, withDetail)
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

func writeBackup(w http.ResponseWriter, m *campaign.Manager) error {
	file, err := m.Backup()
	if err != nil {
		return fmt.Errorf("cannot copy the store: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	_, err = io.Copy(w, file)
	return err
}
