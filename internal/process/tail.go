package process

import (
	"strings"
	"sync"

	"harness/internal/quantity"
)

// Tail keeps the end of a stream.
type Tail struct {
	mu    sync.Mutex
	limit int
	data  []byte
}

// NewTail keeps the last so many bytes.
func NewTail(limit quantity.Bytes) *Tail { return &Tail{limit: int(limit)} }

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Dropping only when double the limit is held keeps the copying linear.
	if t.data = append(t.data, p...); len(t.data) > 2*t.limit {
		t.data = t.data[:copy(t.data, t.data[len(t.data)-t.limit:])]
	}
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.data[max(0, len(t.data)-t.limit):]), "\uFFFD")
}
