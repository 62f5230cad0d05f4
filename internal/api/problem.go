package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/danielgtaylor/huma/v2"

	"harness/internal/quantity"
	"harness/internal/refusal"
	"harness/internal/remedy"
)

// problem is the body of every error.
type problem struct {
	status  int
	Message string `json:"error" doc:"What failed, and what to do about it."`
}

func (p *problem) Error() string  { return p.Message }
func (p *problem) GetStatus() int { return p.status }

func (p *problem) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(p.status)
	_ = json.NewEncoder(w).Encode(p) // The client has gone.
}

func problemOf(err error) *problem {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return oversized(quantity.Bytes(tooLarge.Limit))
	}
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		status = http.StatusRequestTimeout
	case errors.Is(err, refusal.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, refusal.ErrConflict):
		status = http.StatusConflict
	case errors.Is(err, refusal.ErrBadInput):
		status = http.StatusUnprocessableEntity
	}
	return &problem{status, remedy.Add(err).Error()}
}

// Replacing this variable is huma's only way to give its own errors another form.
func init() { huma.NewError = unreadable }

// unreadable is the error for a request that did not reach its handler.
func unreadable(status int, message string, causes ...error) huma.StatusError {
	switch status {
	case http.StatusRequestEntityTooLarge:
		return oversized(maxBody)
	case http.StatusRequestTimeout:
		return &problem{status, fmt.Sprintf("request refused: its body did not arrive within %v", bodyTimeout)}
	}
	// A detail's own text would repeat the whole body.
	if detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(causes...)); ok {
		message = detail.Message
		if detail.Location != "body" {
			message = detail.Location + ": " + message
		}
	}
	return &problem{http.StatusUnprocessableEntity, "request refused: " + message}
}

func oversized(limit quantity.Bytes) *problem {
	return &problem{http.StatusUnprocessableEntity, fmt.Sprintf("request refused: its body is larger than %v", limit)}
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	problemOf(fmt.Errorf("%s %s: route %w; harnessctl may be newer than harnessd", r.Method, r.URL.Path, refusal.ErrNotFound)).write(w)
}
