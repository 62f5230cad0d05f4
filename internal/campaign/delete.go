package campaign

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/store"
)

// Delete removes a dataset for good, with its campaign if that has stopped.
func (m *Manager) Delete(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c, ok := m.campaigns[name]; ok && (c.State == record.Queued || m.status(c).State == record.Running) {
		return refusal.Conflict(fmt.Errorf("%s has not stopped; cancel it first", name))
	}
	if err := m.requireUnneeded(name); err != nil {
		return err
	}
	defer m.library.Transfers().Begin()()
	// An imported dataset has no submission.
	submission, _ := m.store.Submission(name)
	if err := m.remove(name); err != nil {
		return err
	}
	// Any other input may be on its way to a campaign that is yet to be submitted.
	wanted, err := m.wantedInputs()
	for _, input := range submission.AllInputs() {
		if err == nil && !slices.ContainsFunc(wanted, func(other record.Input) bool { return other.SHA256 == input.SHA256 }) {
			err = m.local.machine.DropInput(input.SHA256)
		}
	}
	return err
}

// requireUnneeded refuses a dataset that a waiting campaign names as its legacy and has yet to copy. It needs m.mu.
func (m *Manager) requireUnneeded(name string) error {
	for _, other := range slices.Sorted(maps.Keys(m.campaigns)) {
		if other == name || m.campaigns[other].State.Ended() {
			continue
		}
		if _, err := m.store.Setup(other); err == nil {
			continue
		}
		e, submission, err := m.library.Experiment(other)
		if err != nil {
			return err
		}
		legacy := library.LegacyRequest{Experiment: e, Files: submission.Legacy}
		if legacy.NeedsStored(name) {
			return refusal.Conflict(fmt.Errorf(
				"%s is the legacy of %s, which has not started; delete it once %[2]s has started, or cancel %[2]s first", name, other))
		}
	}
	return nil
}

// wantedInputs lists the input files that some campaign names. It needs m.mu.
func (m *Manager) wantedInputs() (wanted []record.Input, _ error) {
	for name := range m.campaigns {
		submission, err := m.store.Submission(name)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, submission.AllInputs()...)
	}
	return wanted, nil
}

// remove needs m.mu.
func (m *Manager) remove(name string) error {
	if err := m.store.Delete(name); errors.Is(err, store.ErrNotFound) {
		return library.NameUnknown(name)
	} else if err != nil {
		return err
	}
	if c := m.campaigns[name]; c.Pool != "" {
		m.deletedOrders[orderID(c)] = true
	}
	delete(m.campaigns, name)
	delete(m.lastRuns, name)
	m.notify()
	return nil
}
