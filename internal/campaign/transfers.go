package campaign

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"harness/internal/quantity"
	"harness/internal/testbed"
	"harness/internal/trial"
)

// transfers counts the requests that make heavy use of the measured disk.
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

// StoreInput keeps an input file's contents for a campaign that is about to be submitted. A size that is unknown is negative.
func (m *Manager) StoreInput(sha256 string, size quantity.Bytes, contents io.Reader) error {
	if free, err := m.machine.Free(); err == nil && size > 0 && size+trial.Headroom > free {
		return refusal{ErrRefused, fmt.Errorf("an input of %v would fill the disk under %s, which has %v free; free some space", size, m.machine.Dir(), free)}
	}
	defer m.transfers.begin()()
	err := m.machine.StoreInput(sha256, contents)
	if errors.Is(err, testbed.ErrChecksum) {
		return refusal{ErrRefused, err}
	}
	return err
}

// Backup returns a consistent copy of the store, which vanishes when closed.
func (m *Manager) Backup() (*os.File, error) {
	defer m.transfers.begin()()
	return m.store.Backup()
}
