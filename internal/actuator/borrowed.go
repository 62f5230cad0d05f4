package actuator

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Borrowed is the cgroup of a loan. It takes limits on CPU and IO, and where one is zero it keeps the group's own.
type Borrowed struct {
	loan  Loan
	knobs []knob
	meter controls
}

// A knob is one limit in a cgroup's file, with the value that it had.
type knob struct {
	// Limit is as version 2 names it.
	Limit string `json:"limit"`
	File  string `json:"file"`
	// Device starts the limit's line, in a file with one for each disk. Field starts its value, in a line with several.
	Device string `json:"device,omitempty"`
	Field  string `json:"field,omitempty"`
	Own    string `json:"own"`
}

const cpuKnob = "cpu"

func (l Loan) readKnobs() (knobs []knob, err error) {
	if !l.unified() {
		knobs = []knob{{Limit: cpuKnob, File: filepath.Join(l.dir("cpu"), "cpu.cfs_quota_us")}}
	} else if exists(l.dir(""), "cpu.max") {
		knobs = []knob{{Limit: cpuKnob, File: filepath.Join(l.dir(""), "cpu.max")}}
	}
	for limit, file := range map[string]string{"rbps": "read_bps", "wbps": "write_bps", "riops": "read_iops", "wiops": "write_iops"} {
		k := knob{Limit: limit, File: filepath.Join(l.dir("blkio"), "blkio.throttle."+file+"_device"), Device: l.Disk.number()}
		if l.unified() {
			k.File, k.Field = filepath.Join(l.dir(""), "io.max"), limit+"="
		}
		if l.Disk != (Disk{}) {
			knobs = append(knobs, k)
		}
	}
	for i := 0; i < len(knobs) && err == nil; i++ {
		knobs[i].Own, err = knobs[i].read()
	}
	return knobs, err
}

func (k knob) read() (string, error) {
	var s settings
	dir, name := filepath.Split(k.File)
	if k.Device == "" {
		text := s.text(dir, name)
		return text, s.err
	}
	line := s.line(dir, name, k.Device)
	if k.Field == "" {
		return cmp.Or(line, "0"), s.err
	}
	_, value, _ := strings.Cut(line, k.Field)
	value, _, _ = strings.Cut(value, " ")
	return cmp.Or(value, "max"), s.err
}

func (k knob) write(value string) error {
	file, err := os.OpenFile(k.File, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(strings.TrimSpace(k.Device + " " + k.Field + value))
	return err
}

// wanted keeps the group's own period for a CPU quota.
func (k knob) wanted(limits Limits) string {
	if rate := map[string]int64{"rbps": int64(limits.Read), "wbps": int64(limits.Write), "riops": limits.IOPS, "wiops": limits.IOPS}[k.Limit]; rate > 0 {
		return strconv.FormatInt(rate, 10)
	}
	if k.Limit != cpuKnob || limits.CPU == 0 {
		return k.Own
	}
	var s settings // A period that cannot be read gives a quota that the kernel refuses.
	quota := func(period string) string {
		return strconv.FormatFloat(math.Round(float64(limits.CPU)*float64(s.limit(period))), 'f', 0, 64)
	}
	if _, period, unified := strings.Cut(k.Own, " "); unified {
		return quota(period) + " " + period
	}
	return quota(s.text(filepath.Dir(k.File), "cpu.cfs_period_us"))
}

// HasOwnLimits says whether the group limits CPU or IO by itself.
func (l Loan) HasOwnLimits() bool {
	for _, k := range l.Knobs {
		var s settings
		if amount, _, _ := strings.Cut(k.Own, " "); s.limit(amount) > 0 {
			return true
		}
	}
	return false
}

// Apply sets the limits, and reads them back.
func (b *Borrowed) Apply(limits Limits) error {
	if err := b.loan.Check(limits); err != nil {
		return err
	}
	for _, k := range b.knobs {
		if err := k.write(k.wanted(limits)); err != nil {
			return fmt.Errorf("cannot set %v: %w", limits, err)
		}
	}
	return b.Verify(limits)
}

// Verify checks that the kernel holds these limits, and the group's own for the rest.
func (b *Borrowed) Verify(limits Limits) error {
	for _, k := range b.knobs {
		held, err := k.read()
		if err != nil {
			return fmt.Errorf("cannot read the limits back: %w", err)
		}
		if wanted := k.wanted(limits); held != wanted {
			return fmt.Errorf("the kernel holds %s in %s, instead of %s", held, k.File, wanted)
		}
	}
	return nil
}

// Usage reads the kernel's counters.
func (b *Borrowed) Usage() (Usage, error) { return b.meter.usage() }
