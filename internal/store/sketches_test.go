package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestARunHasOneSketchWhetherItWasStoredOrNot(t *testing.T) {
	s, _ := openFormatOne(t)
	defer s.Close()
	campaigns, err := s.Campaigns()
	must(t, err)
	var entries []Entry
	for entry, err := range s.Runs(campaigns[0].Name, true) {
		must(t, err)
		entries = append(entries, entry)
	}
	must(t, s.Append(campaigns[0], entries...))
	sketches, err := s.Sketches(campaigns[0].Name)
	must(t, err)
	derived, stored := sketches[:len(entries)], sketches[len(entries):]
	if diff := cmp.Diff(derived, stored); diff != "" {
		t.Error(diff)
	}
	if got := derived[0]; len(got.CPU.Levels) != len(entries[0].Trace) || len(got.Orders.Levels) != len(entries[0].TPCC.Series) || got.Memory.Peak == 0 {
		t.Errorf("%+v", got)
	}
}
