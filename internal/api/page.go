package api

import (
	"net/http"

	"harness/internal/live"
	"harness/internal/report"
)

func (s *server) addPageRoutes() {
	s.router.HandleFunc("GET /{$}", live.Page())
	reports := live.NewReports(s.Manager, s.Library, s.LocalHost)
	stream(s, operation("GET /v1/campaigns/{name}/report", "get-report", "Draw the report so far, once no trial is running on this host"), opaque("text/html"),
		func(w http.ResponseWriter, r *http.Request, in *named) error {
			html, err := reports.Get(r.Context(), in.Name)
			if err != nil {
				return err
			}
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Security-Policy", report.Policy()+"; frame-ancestors 'self'")
			_, err = w.Write(html)
			return err
		})
}
