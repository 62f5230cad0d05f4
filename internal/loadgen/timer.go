package loadgen

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Timer makes one connection wait. The runtime's own timers wake up to a
// millisecond late, which would count as latency, so this one is the kernel's.
type Timer struct {
	stopping context.Context
	// file is nil until the first wait.
	file       *os.File
	descriptor int
}

// Sleep ends early, with an error, when the generator stops.
func (t *Timer) Sleep(span time.Duration) error {
	if span <= 0 {
		return nil
	}
	if t.file == nil {
		descriptor, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
		if err != nil {
			return fmt.Errorf("cannot make a timer: %w", err)
		}
		file := os.NewFile(uintptr(descriptor), "timer")
		t.file, t.descriptor = file, descriptor
		context.AfterFunc(t.stopping, func() { _ = file.SetReadDeadline(time.Now()) }) // It fails only once the file is closed.
	}
	if err := unix.TimerfdSettime(t.descriptor, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(span.Nanoseconds())}, nil); err != nil {
		return fmt.Errorf("cannot set a timer: %w", err)
	}
	var expirations [8]byte
	_, err := t.file.Read(expirations[:])
	return cmp.Or(t.stopping.Err(), err)
}

func (t *Timer) close() {
	if t.file != nil {
		t.file.Close()
	}
}
