package campaign

import (
	"io"
	"os"
	"sync/atomic"
)

// transfers counts the bulk writes that clients cause on the measured disk.
type transfers struct{ begun, ended atomic.Int64 }

func (t *transfers) begin() (end func()) {
	t.begun.Add(1)
	return func() { t.ended.Add(1) }
}

// watch returns a function that says whether any transfer has been under way since.
func (t *transfers) watch() func() bool {
	ended := t.ended.Load()
	return func() bool { return t.begun.Load() > ended }
}

// StoreInput keeps an input file's contents for a campaign that is about to be submitted.
func (m *Manager) StoreInput(sha256 string, contents io.Reader) error {
	defer m.transfers.begin()()
	return m.machine.StoreInput(sha256, contents)
}

// Backup returns a consistent copy of the store, which vanishes when closed.
func (m *Manager) Backup() (*os.File, error) {
	defer m.transfers.begin()()
	return m.store.Backup()
}
