package campaign

import (
	"fmt"
	"maps"
	"slices"

	"harness/internal/record"
)

// A baseline is what a campaign's runs have in common, and each later run must share.
type baseline struct {
	// pooled says that each host has files of its own. The daemon's machine is one host, whatever its name.
	pooled bool
	files  map[string]record.Digests
	// units is by metric.
	units map[string]string
}

func (b *baseline) host(run record.Run) string {
	if b.pooled {
		return run.Host
	}
	return ""
}

func (b *baseline) add(run record.Run) {
	if b.files == nil {
		b.files, b.units = map[string]record.Digests{}, map[string]string{}
	}
	if b.files[b.host(run)] == nil {
		b.files[b.host(run)] = record.Digests{}
	}
	maps.Copy(b.files[b.host(run)], run.Files)
	if run.Fault == nil {
		maps.Copy(b.units, run.Units)
	}
}

// sameFiles refuses a run that used another version of a file than an earlier run on its host did.
func (b *baseline) sameFiles(run record.Run) error {
	if err := b.files[b.host(run)].Check(run.Files); err != nil {
		return fmt.Errorf("on %s, %w", run.Host, err)
	}
	return nil
}

// unitFault is the fault of a run that printed 1.2s where earlier ones printed 900ms, for a metric that keeps only the digits.
func (b *baseline) unitFault(run record.Run) *record.Fault {
	for _, metric := range slices.Sorted(maps.Keys(run.Units)) {
		if then, known := b.units[metric]; known && then != run.Units[metric] {
			return &record.Fault{Kind: record.NoMetric, Reason: fmt.Sprintf(
				"metric %s was printed with the unit %q, and in earlier runs with %q; give it a unit to convert to, as in unit: ms", metric, run.Units[metric], then)}
		}
	}
	return nil
}
