package library

import "sync/atomic"

// Transfers counts the requests that make heavy use of the measured disk, so that a trial beside one can be marked.
type Transfers struct{ begun, ended atomic.Int64 }

// Begin notes that one is under way.
func (t *Transfers) Begin() (end func()) {
	t.begun.Add(1)
	return func() { t.ended.Add(1) }
}

// Watch returns a function that says whether any transfer has been under way since.
func (t *Transfers) Watch() func() bool {
	ended := t.ended.Load()
	return func() bool { return t.begun.Load() > ended }
}
