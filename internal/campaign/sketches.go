package campaign

import (
	"errors"

	"harness/internal/sketch"
	"harness/internal/store"
)

// Sketches returns the traces of each of a campaign's runs, in order, small enough to hold together.
func (m *Manager) Sketches(name string) ([]sketch.Run, error) {
	m.sketching.Lock()
	defer m.sketching.Unlock()
	defer m.transfers.begin()()
	sketches, err := m.store.Sketches(name)
	if errors.Is(err, store.ErrNotFound) {
		return nil, m.notACampaign(name)
	}
	return sketches, err
}
