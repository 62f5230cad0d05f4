package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"harness/internal/quantity"
)

// The media types.
const (
	jsonType   = "application/json"
	linesType  = "application/x-ndjson"
	binaryType = "application/octet-stream"
)

// none is a request or reply that has nothing to say.
type none struct{}

// named is a request about one campaign or dataset.
type named struct {
	Name string `path:"name"`
}

// operation describes a route, whose pattern is a method and a path.
func operation(pattern, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	return huma.Operation{
		Method: method, Path: path, OperationID: id, Summary: summary, Security: security(method, pattern),
		MaxBodyBytes: int64(maxBody), BodyReadTimeout: bodyTimeout,
		// The backend checks values, and its errors say what to do.
		SkipValidateBody: true,
	}
}

// route serves JSON. The fields of In are the request's parameters, and its Body.
func route[In, Out any](s *server, pattern, id, summary string, handle func(context.Context, *In) (Out, error)) {
	huma.Register(s.api, operation(pattern, id, summary), func(ctx context.Context, in *In) (*struct{ Body Out }, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, problemOf(err)
		}
		return &struct{ Body Out }{out}, nil
	})
}

// stream serves a handler that sets Content-Type just before it first writes.
func stream[In any](s *server, op huma.Operation, reply content, handle func(http.ResponseWriter, *http.Request, *In) error) {
	op.Responses = map[string]*huma.Response{"200": {Content: reply}}
	huma.Register(s.api, op, func(_ context.Context, in *In) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			err := handle(w, r, in)
			if err == nil {
				return
			}
			if w.Header().Get("Content-Type") != "" {
				// Breaking the connection keeps a cut-off stream from passing as a whole one.
				panic(http.ErrAbortHandler)
			}
			problemOf(err).write(w)
		}}, nil
	})
}

func writeLine[T any](w http.ResponseWriter, value T) error {
	w.Header().Set("Content-Type", linesType)
	return json.NewEncoder(w).Encode(value)
}

// assumeJSON overrules a request's Content-Type, because `curl --data` calls every body a form.
func assumeJSON(ctx huma.Context, next func(huma.Context)) {
	r, _ := humago.Unwrap(ctx)
	r.Header.Set("Content-Type", jsonType)
	next(ctx)
}

// refuseOversized spares a client from sending a body that it has declared to be past the route's limit.
func refuseOversized(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	if limit := ctx.Operation().MaxBodyBytes; r.ContentLength > limit {
		oversized(quantity.Bytes(limit)).write(w)
		return
	}
	next(ctx)
}
