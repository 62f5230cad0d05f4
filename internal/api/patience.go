package api

import (
	"io"
	"net/http"
	"slices"
	"time"

	"harness/internal/quantity"
)

// steadyBody is a request's body that may take any time, as long as it keeps coming.
func steadyBody(w http.ResponseWriter, r *http.Request, limit quantity.Bytes) io.Reader {
	return steadyReader{http.MaxBytesReader(w, r.Body, int64(limit)), http.NewResponseController(w)}
}

type steadyReader struct {
	body       io.Reader
	connection *http.ResponseController
}

func (r steadyReader) Read(p []byte) (int, error) {
	if err := r.connection.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return 0, err
	}
	return r.body.Read(p)
}

// impatient drops a client that stops taking its reply. A server's own
// WriteTimeout would also end the streams that are merely long.
func impatient(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		steady := steadyWriter{w, http.NewResponseController(w)}
		// What is still buffered is written after the handler returns.
		defer steady.startClock()
		next.ServeHTTP(steady, r)
	})
}

type steadyWriter struct {
	http.ResponseWriter
	connection *http.ResponseController
}

func (w steadyWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// A deadline cannot be set on a broken connection, where the write itself fails.
func (w steadyWriter) startClock() { _ = w.connection.SetWriteDeadline(time.Now().Add(patience)) }

// HTTP/2 ends a stream at its deadline even if nothing is being written.
func (w steadyWriter) stopClock() { _ = w.connection.SetWriteDeadline(time.Time{}) }

func (w steadyWriter) Write(p []byte) (written int, err error) {
	defer w.stopClock()
	for piece := range slices.Chunk(p, int(64*quantity.KiB)) {
		w.startClock()
		n, err := w.ResponseWriter.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// Flush leaves a failure to the next Write.
func (w steadyWriter) Flush() {
	w.startClock()
	defer w.stopClock()
	_ = w.connection.Flush()
}
