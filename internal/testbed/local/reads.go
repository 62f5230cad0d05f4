package local

import (
	"errors"
	"fmt"
	"time"

	"harness/internal/actuator"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

const (
	// freeReads allows for the small files that any program reads as it starts.
	freeReads = 256 * quantity.KiB
	// freeReadShare is how much longer a run may have taken, had its other reads been throttled too.
	freeReadShare = 0.02
)

func limitsReads(limits actuator.Limits) bool { return limits.Read > 0 || limits.IOPS > 0 }

// outsideData is the files outside its directory that a command has been seen to open, by path.
type outsideData struct {
	// cached is how much of each was in the page cache when the trial began.
	cached map[string]quantity.Bytes
	// created is when the command made a file itself.
	created map[string]time.Time
}

func newOutsideData() outsideData {
	return outsideData{cached: map[string]quantity.Bytes{}, created: map[string]time.Time{}}
}

// isOwn says whether the command made a file in this run, or made it in an earlier one and has written it again.
func (d outsideData) isOwn(file process.OpenedFile, began time.Time) bool {
	if !file.Created.Before(began) {
		d.created[file.Path] = file.Created
		return true
	}
	created, known := d.created[file.Path]
	return known && created.Equal(file.Created) && testbed.ChangedSince(file, began)
}

func (d outsideData) evict() {
	for path := range d.cached {
		var err error
		if d.cached[path], err = testbed.EvictFile(path); err != nil {
			// If the command still opens it, it counts as cached.
			delete(d.cached, path)
		}
	}
}

// escapedReads finds a program that opened data, other than what it had made itself, whose reads no throttle slowed.
func (t *localTestbed) escapedReads(opened []process.OpenedFile, began time.Time, limits actuator.Limits, span time.Duration) error {
	var total, most quantity.Bytes
	var reason string
	evictable := false
	for _, file := range opened {
		cached, evicted := t.outside.cached[file.Path]
		if testbed.IsHostSetting(file.Path) || t.outside.isOwn(file, began) || !evicted && testbed.IsCode(file.Path) {
			continue
		}
		cause := "stayed in the page cache, as it does while a process has it mapped"
		switch {
		case evicted:
		case t.Machine.Throttles(file.Path):
			cached, cause = quantity.Bytes(file.Size()), "was not evicted from the page cache"
			t.outside.cached[file.Path], evictable = cached, true
		default:
			cached, cause = quantity.Bytes(file.Size()), "is not on the throttled disk "+t.Machine.Disk.Name
		}
		total += cached
		if cached > most {
			most, reason = cached, file.Path+" is outside the trial's directory and "+cause
		}
	}
	if total <= max(freeReads, quantity.Bytes(freeReadShare*float64(limits.Read)*span.Seconds())) {
		return nil
	}
	fault := record.Invalidate(fmt.Sprintf("up to %v of reads passed no throttle: %s; list it under inputs, or copy it with a before_campaign hook", total, reason))
	if evictable {
		return errors.Join(fault, testbed.ErrTryAgain)
	}
	return fault
}
