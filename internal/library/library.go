// Package library is the daemon's stored knowledge: datasets with their runs, templates,
// saved models and backups. It checks what clients send, and words the store's errors for them.
// It may import store, experiment and the pure packages, but nothing that queues or makes trials.
package library

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"harness/internal/quantity"
	"harness/internal/refusal"
	"harness/internal/store"
)

// Library is safe for concurrent use.
type Library struct {
	store     *store.Store
	transfers Transfers
	// sketching lets one client at a time have every trace read.
	sketching sync.Mutex
}

// New reads nothing until it is asked.
func New(s *store.Store) *Library { return &Library{store: s} }

// Transfers counts the library's heavy uses of the disk, to which others may add theirs.
func (l *Library) Transfers() *Transfers { return &l.transfers }

// Backup returns a consistent copy of the store, which vanishes when closed.
func (l *Library) Backup() (*os.File, error) {
	defer l.transfers.Begin()()
	return l.store.Backup()
}

// NameUnknown is the error for a name that no campaign or dataset has.
func NameUnknown(name string) error {
	return refusal.NotFound(fmt.Errorf("there is no campaign or dataset named %q; `harnessctl list` shows them", name))
}

// NameTaken is the error for a name that another campaign or dataset has.
func NameTaken(name string) error {
	return refusal.Conflict(fmt.Errorf(
		"a different campaign or dataset named %s exists already; choose another name, or `harnessctl delete %[1]s`", name))
}

// NotACampaign is the error for a name that no campaign has, though an imported dataset may.
func (l *Library) NotACampaign(name string) error {
	if _, err := l.store.ImportedOutline(name); err == nil {
		return refusal.Conflict(fmt.Errorf("%s is an imported dataset, not a campaign; try `harnessctl describe %[1]s`", name))
	}
	return NameUnknown(name)
}

// explainMissing words the store's error for a name that it lacks. The command lists the names that there are.
func explainMissing(err error, command, name string) error {
	if errors.Is(err, store.ErrNotFound) {
		return refusal.NotFound(fmt.Errorf("none of the stored %s is named %q; `harnessctl %[1]s list` shows them", command, name))
	}
	return err
}

// Whereabouts is the host that a campaign began on, if it has, and the room that a campaign or dataset takes in the store.
func (l *Library) Whereabouts(name string) (host string, size quantity.Bytes, err error) {
	setup, err := l.store.Setup(name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", 0, err
	}
	size, err = l.store.Size(name)
	return setup.Environment.Host.Name, size, err
}
