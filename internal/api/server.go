// Package api is the daemon's HTTP interface, and its client.
package api

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"harness/internal/campaign"
	"harness/internal/library"
	"harness/internal/quantity"
)

// What a client is allowed.
const (
	maxHeader     = 64 * quantity.KiB
	headerTimeout = 10 * time.Second
	// maxBody bounds a JSON request, of which the largest is a dataset.
	maxBody     = 128 * quantity.MiB
	bodyTimeout = 2 * time.Minute
	// stallTimeout is how long a client may send nothing, or take nothing that is sent to it.
	stallTimeout = time.Minute
)

// Backend is the parts of the daemon that answer requests.
type Backend struct {
	Manager   *campaign.Manager
	Library   *library.Library
	LocalHost *campaign.LocalHost
}

// A server is the routes, which the socket and the TCP port share.
type server struct {
	Backend
	log     *slog.Logger
	router  *router
	api     huma.API
	traffic traffic
}

// NewServers returns a server for the Unix socket, which trusts whoever
// reaches it, and one for TCP, which asks every request for a token.
func NewServers(backend Backend, tokens Tokens, log *slog.Logger) (socket, tcp *http.Server) {
	s := newServer(backend, log)
	return s.serve(s.router), s.serve(dropStalled(s.authenticate(tokens)))
}

func newServer(backend Backend, log *slog.Logger) *server {
	s := &server{Backend: backend, log: log, router: &router{ServeMux: http.NewServeMux()}, traffic: newTraffic()}
	s.api = humago.New(s.router, configuration())
	s.api.UseMiddleware(refuseOversized, assumeJSON)
	s.addCampaignRoutes()
	s.addSketchRoute()
	s.addDatasetRoutes()
	s.addLibraryRoutes()
	s.addMachineRoutes()
	s.addWorkerRoute()
	s.addEventRoute()
	s.addMetricsRoute()
	s.addPageRoutes()
	s.addDocumentRoute()
	s.router.HandleFunc("/", noRoute)
	return s
}

func (s *server) serve(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: s.observed(handler), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		MaxHeaderBytes: int(maxHeader), ReadHeaderTimeout: headerTimeout, ReadTimeout: stallTimeout, IdleTimeout: stallTimeout,
		// net/http would answer OPTIONS * by itself, with no token.
		DisableGeneralOptionsHandler: true,
	}
}

// A router can list its routes, so that a test of authentication leaves none out.
type router struct {
	*http.ServeMux
	patterns []string
}

func (r *router) HandleFunc(pattern string, handle func(http.ResponseWriter, *http.Request)) {
	r.patterns = append(r.patterns, pattern)
	r.ServeMux.HandleFunc(pattern, handle)
}

// pattern names the route that a request is for.
func (r *router) pattern(request *http.Request) string {
	_, pattern := r.Handler(request)
	// For a CONNECT to a path that is not canonical, the answer is the client's own text.
	if request.Method == http.MethodConnect {
		return "/"
	}
	return pattern
}
