package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"harness/internal/campaign"
	"harness/internal/hosttest"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/store"
)

const (
	fullToken = "the-full-token-of-this-test"
	readToken = "the-read-token-of-this-test"
	asFull    = "Bearer " + fullToken
	asReader  = "Bearer " + readToken

	table = `{"name": "%s", "params": ["a"], "metric": "m", "samples": [{"config": {"a": 1}, "mean": 2}, {"config": {"a": "two"}, "mean": 3}]}`
)

// A testServer is the TCP server of a real manager.
type testServer struct {
	*testing.T
	Backend
	dir    string
	server *httptest.Server
	// routes is every pattern in the router.
	routes []string
}

func newTestServer(t *testing.T) *testServer {
	machine, log := hosttest.Machine(t), slog.New(slog.DiscardHandler)
	db, err := store.Open(filepath.Join(machine.Dir(), "harness.db"))
	hosttest.Must(t, err)
	lib := library.New(db)
	local := campaign.NewLocalHost(machine, lib.Transfers())
	m, err := campaign.NewManager(db, lib, local, log)
	hosttest.Must(t, err)
	backend := Backend{Manager: m, Library: lib, LocalHost: local}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		m.Run(t.Context())
	}()
	s := &testServer{T: t, Backend: backend, dir: machine.Dir(), server: httptest.NewUnstartedServer(nil), routes: newServer(backend, log).router.patterns}
	_, s.server.Config = NewServers(backend, Tokens{Full: fullToken, ReadOnly: readToken}, log)
	s.server.Start()
	t.Cleanup(func() {
		s.server.CloseClientConnections()
		s.server.Close()
		<-stopped
		hosttest.Must(t, db.Close())
	})
	return s
}

func naps(name, seconds string, repeats int) string {
	return fmt.Sprintf("name: %s\nworkload: {kind: command, run: [sleep, '%s']}\nspace: {cpu: [50%%]}\nmeasure: {repeats: %d}\n", name, seconds, repeats)
}

func submission(source string) string {
	text, _ := json.Marshal(record.Submission{Source: source})
	return string(text)
}

// start submits an experiment, and returns once its status is as wanted.
func (s *testServer) start(source string, wanted func(campaign.Status) bool) {
	s.Helper()
	status, err := s.Manager.Submit(s.Context(), record.Submission{Source: source})
	hosttest.Must(s, err)
	for deadline := time.Now().Add(time.Minute); !wanted(status); time.Sleep(5 * time.Millisecond) {
		if status.State.Ended() || time.Now().After(deadline) {
			s.Fatalf("the campaign stays at %+v", status)
		}
		status, err = s.Manager.Status(status.Name)
		hosttest.Must(s, err)
	}
}

func completed(s campaign.Status) bool { return s.State == record.Completed }
func measuring(s campaign.Status) bool { return s.Current != nil && s.Current.Phase == "measuring" }

// open sends a request, given as a method and a path, the way `curl --data` does.
func (s *testServer) open(authorization, request, body string) *http.Response {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	s.Cleanup(cancel)
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, s.server.URL, strings.NewReader(body))
	hosttest.Must(s, err)
	r.URL.Opaque = path
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if authorization != "" {
		r.Header.Set("Authorization", authorization)
	}
	response, err := s.server.Client().Do(r)
	hosttest.Must(s, err)
	s.Cleanup(func() { response.Body.Close() })
	return response
}

func (s *testServer) ask(authorization, request, body string) (status int, reply string) {
	s.Helper()
	response := s.open(authorization, request, body)
	text, err := io.ReadAll(response.Body)
	hosttest.Must(s, err)
	return response.StatusCode, string(text)
}

// requestFor fills in a route's wildcards.
func requestFor(pattern, name string) string {
	if strings.HasPrefix(pattern, "/") {
		pattern = "GET " + pattern + "nowhere"
	}
	if strings.HasSuffix(pattern, "/comparison") {
		pattern += "?against=nothing"
	}
	return regexp.MustCompile(`\{.*?\}`).ReplaceAllString(strings.TrimSuffix(pattern, "{$}"), name)
}

func TestStatusesAndErrors(t *testing.T) {
	t.Parallel()
	s := newTestServer(t)
	s.start(naps("done", "0", 2), completed)
	for _, c := range []struct {
		request, body string
		status        int
		says          string
	}{
		{"POST /v1/plan", submission(naps("new", "0", 3)), 200, `"runs":3`},
		{"POST /v1/plan", submission("name: [x"), 422, "line 1"},
		{"POST /v1/plan", `{"sauce": "a secret"}`, 422, `request refused: json: unknown field \"sauce\""}`},
		{"POST /v1/plan", `{"source": `, 422, "request refused: unexpected EOF"},
		{"POST /v1/plan", "", 422, "request refused"},
		{"POST /v1/campaigns", submission(naps("done", "1", 2)), 409, "exists already"},
		{"GET /v1/campaigns/absent", "", 404, "no campaign or dataset"},
		{"GET /v1/campaigns/absent/runs", "", 404, "no campaign or dataset"},
		{"GET /v1/campaigns/absent/events", "", 404, "no campaign or dataset"},
		{"GET /v1/campaigns/done/events", "", 200, `"state":"completed"`},
		{"GET /v1/campaigns/done/runs?detail", "", 200, `"trace":`},
		{"POST /v1/campaigns/done/pause", "{}", 409, "has ended already"},
		{"POST /v1/campaigns/done/resume", "", 409, "has completed"},
		{"POST /v1/campaigns/done/resume", `{"budget_samples": -1}`, 422, "above zero"},
		{"POST /v1/datasets", fmt.Sprintf(table, "table"), 200, "{}\n"},
		{"GET /v1/datasets/table", "", 200, `{"config":{"a":"two"},"mean":3,"std_err":0,"runs":0}`},
		{"GET /v1/datasets/done?metric=cpu_seconds", "", 200, `"metric":"cpu_seconds"`},
		{"GET /v1/datasets/done?metric=other", "", 422, "has no metric"},
		{"POST /v1/datasets", `{"name":"x","params":["a"],"metric":"m","samples":[{"config":{"a":1},"mean":null}]}`, 422, "sample 1 has no"},
		{"POST /v1/plan", `{"source":"","legacy":[{"samples":[{"mean":1},{}]}]}`, 422, "sample 2 has no"},
		{"POST /v1/datasets", fmt.Sprintf(table+table, "one", "two"), 422, "more follows"},
		{"DELETE /v1/datasets/table", "", 200, "{}\n"},
		{"PUT /v1/inputs/" + sumOfNothing, "", 200, ""},
		{"PUT /v1/inputs/" + sumOfNothing, "something", 422, "changed while it was being sent"},
		{"DELETE /v1/plan", "", 404, "harnessctl may be newer"},
		{"GET /v2/campaigns", "", 404, "harnessctl may be newer"},
	} {
		status, reply := s.ask(asFull, c.request, c.body)
		if status != c.status || !strings.Contains(reply, c.says) {
			t.Errorf("%s with %s: %d %s", c.request, c.body, status, reply)
		}
		var fields map[string]string
		if status != http.StatusOK && (json.Unmarshal([]byte(reply), &fields) != nil || len(fields) != 1 || fields["error"] == "") {
			t.Errorf("%s has an error of another form: %s", c.request, reply)
		}
	}
}

const sumOfNothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
