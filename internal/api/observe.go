package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"
	"time"
)

// statusClientLeft is what proxies log for a request that was given up.
const statusClientLeft = 499

// observed logs and counts each request.
func (s *server) observed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started, reply := time.Now(), &reply{ResponseWriter: w}
		s.traffic.open.Inc()
		defer func() {
			status := cmp.Or(reply.status, http.StatusOK)
			if status == http.StatusInternalServerError && r.Context().Err() != nil {
				status = statusClientLeft
			}
			s.traffic.open.Dec()
			s.traffic.served.WithLabelValues(s.router.pattern(r), strconv.Itoa(status)).Inc()
			s.log.Log(r.Context(), levelOf(r, status), "request",
				"method", r.Method, "path", clip(r.URL.Path), "status", status, "seconds", time.Since(started).Round(time.Millisecond).Seconds(), "client", clientOf(r))
		}()
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(reply, r)
	})
}

// levelOf keeps mere reading out of the usual log, which may be on the measured disk.
func levelOf(r *http.Request, status int) slog.Level {
	switch {
	case status == http.StatusUnauthorized && r.Header.Get("Authorization") == "":
		// Every browser starts so.
		return slog.LevelDebug
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return slog.LevelWarn
	case status >= http.StatusInternalServerError:
		return slog.LevelError
	case onlyReads(r.Method, r.Pattern):
		return slog.LevelDebug
	}
	return slog.LevelInfo
}

func clip(path string) string { return path[:min(len(path), 200)] }

func clientOf(r *http.Request) string {
	// That is how Go spells a Unix socket with no name.
	if r.RemoteAddr == "@" {
		return "socket"
	}
	return r.RemoteAddr
}

// A reply remembers its status.
type reply struct {
	http.ResponseWriter
	status int
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *reply) WriteHeader(status int) {
	if r.status == 0 {
		r.status = status
		r.ResponseWriter.WriteHeader(status)
	}
}

// SetWriteDeadline fails only on a broken connection, which the write itself
// reports. huma would print the error past the log.
func (r *reply) SetWriteDeadline(deadline time.Time) error {
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(deadline)
	return nil
}
