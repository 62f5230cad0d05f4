package api

import (
	"io"
	"net/http"
	"slices"
	"time"

	"harness/internal/quantity"
)

// deadlineBody is a request's body that may take any time, as long as it keeps coming.
func deadlineBody(w http.ResponseWriter, r *http.Request, limit quantity.Bytes) io.Reader {
	return deadlineReader{http.MaxBytesReader(w, r.Body, int64(limit)), http.NewResponseController(w)}
}

type deadlineReader struct {
	body       io.Reader
	connection *http.ResponseController
}

func (r deadlineReader) Read(p []byte) (int, error) {
	if err := r.connection.SetReadDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return r.body.Read(p)
}

// dropStalled drops a client that stops taking its reply. A server's own
// WriteTimeout would also end the streams that are merely long.
func dropStalled(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		writer := deadlineWriter{w, http.NewResponseController(w)}
		// What is still buffered is written after the handler returns.
		defer writer.startClock()
		next.ServeHTTP(writer, r)
	})
}

type deadlineWriter struct {
	http.ResponseWriter
	connection *http.ResponseController
}

func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// A deadline cannot be set on a broken connection, where the write itself fails.
func (w deadlineWriter) startClock() { _ = w.connection.SetWriteDeadline(time.Now().Add(stallTimeout)) }

// HTTP/2 ends a stream at its deadline even if nothing is being written.
func (w deadlineWriter) stopClock() { _ = w.connection.SetWriteDeadline(time.Time{}) }

func (w deadlineWriter) Write(p []byte) (written int, err error) {
	defer w.stopClock()
	for piece := range slices.Chunk(p, int(64*quantity.KiB)) {
		w.startClock()
		n, err := w.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Flush leaves a failure to the next Write.
func (w deadlineWriter) Flush() {
	w.startClock()
	defer w.stopClock()
	_ = w.connection.Flush()
}
