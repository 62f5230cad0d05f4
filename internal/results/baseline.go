package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"harness/internal/record"
)

// A baseline is what a campaign's runs have in common, and each later run must share.
type baseline struct {
	// files and guestStamps are by host, and units by metric.
	files       map[string]record.Digests
	guestStamps map[string]string
	units       map[string]string
}

func newBaseline() baseline {
	return baseline{files: map[string]record.Digests{}, guestStamps: map[string]string{}, units: map[string]string{}}
}

// hostKey tells hosts apart. The daemon's machine is one host, even if it is renamed.
func (s *Set) hostKey(host string) string {
	if s.rules.OnPool {
		return host
	}
	return ""
}

func (s *Set) extendBaseline(run record.Run) {
	b, host := s.baseline, s.hostKey(run.Host)
	if b.files[host] == nil {
		b.files[host] = record.Digests{}
	}
	maps.Copy(b.files[host], run.Files)
	b.guestStamps[run.Host] = cmp.Or(b.guestStamps[run.Host], run.GuestStamp)
	if run.Fault == nil {
		maps.Copy(b.units, run.Units)
	}
}

// GuestsChanged says that a new run's host had other images or XML for an earlier run.
func (s *Set) GuestsChanged(run record.Run) bool {
	earlier := s.baseline.guestStamps[run.Host]
	return earlier != "" && run.GuestStamp != "" && run.GuestStamp != earlier
}

// CheckFiles refuses a new run that used another version of a file than an earlier run on its host did.
func (s *Set) CheckFiles(run record.Run) error {
	return s.baseline.files[s.hostKey(run.Host)].Check(run.Files)
}

// UnitFault is the fault of a new run that printed 1.2s where earlier ones printed
// 900ms, for a metric that keeps only the digits. It is nil if the units agree.
func (s *Set) UnitFault(run record.Run) *record.Fault {
	for _, metric := range slices.Sorted(maps.Keys(run.Units)) {
		if then, known := s.baseline.units[metric]; known && then != run.Units[metric] {
			return &record.Fault{Kind: record.NoMetric, Reason: fmt.Sprintf(
				"metric %s was printed with the unit %q, and in earlier runs with %q; give it a unit to convert to, as in unit: ms",
				metric, run.Units[metric], then)}
		}
	}
	return nil
}
