package campaign

import (
	"cmp"
	"slices"
)

// Queue reports the campaigns, oldest first, with a channel that is closed at
// the next change. It reads only memory, so it may be called during a trial.
func (m *Manager) Queue() ([]Status, <-chan struct{}) {
	m.mu.Lock()
	queue, changed := make([]Status, 0, len(m.campaigns)), m.changed
	for _, c := range m.campaigns {
		queue = append(queue, m.status(c))
	}
	m.mu.Unlock()
	slices.SortFunc(queue, func(a, b Status) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name)) })
	return queue, changed
}
