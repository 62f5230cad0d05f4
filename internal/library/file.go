package library

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"harness/internal/builtin"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/store"
)

// Resolved reads back a campaign's file, with the defaults that it was submitted under.
func (l *Library) Resolved(name string) (experiment.Resolved, record.Submission, error) {
	submission, defaults, err := l.submitted(name)
	if err != nil {
		return experiment.Resolved{}, submission, err
	}
	resolved, err := builtin.Kinds().Resolve(submission, defaults)
	return resolved, submission, err
}

// File is an experiment file that repeats a campaign. Its comments say what else that needs.
func (l *Library) File(name string) (string, error) {
	c, err := l.store.Campaign(name)
	if errors.Is(err, store.ErrNotFound) {
		return "", l.NotACampaign(name)
	} else if err != nil {
		return "", err
	}
	resolved, submission, err := l.Resolved(name)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, input := range submission.Inputs {
		fmt.Fprintf(&text, "# Needs the file %q, whose SHA-256 is %s.\n", input.Path, input.SHA256)
	}
	for _, templates := range slices.Sorted(maps.Keys(submission.Templates)) {
		fmt.Fprintf(&text, "# Needs the templates %q.\n", templates)
	}
	for _, tenant := range slices.Sorted(maps.Keys(submission.Tenants)) {
		fmt.Fprintf(&text, "# Needs the campaign %s.\n", tenant)
	}
	setup, err := l.store.Setup(name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	for _, legacy := range setup.Legacy {
		fmt.Fprintf(&text, "# Needs the legacy data %q, of %d samples.\n", legacy.Name, len(legacy.Samples))
	}
	return text.String() + resolved.File(c.Goal), nil
}
