package testbed

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// An inode is a file, under whichever of its names.
type inode struct{ device, number uint64 }

// A stamp differs after any change to a file's data or metadata, since no program can set a file's ctime.
type stamp struct {
	inode
	changed syscall.Timespec
}

func statOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

func stampOf(info fs.FileInfo) stamp {
	stat := statOf(info)
	return stamp{inode{stat.Dev, stat.Ino}, stat.Ctim}
}

func (s stamp) time() time.Time { return time.Unix(s.changed.Unix()) }

// vouchesFor says that the file is as it was. A filesystem that keeps whole seconds could hide a change.
func (s stamp) vouchesFor(info fs.FileInfo) bool { return s == stampOf(info) && s.changed.Nsec != 0 }

// boundary returns a moment that is after the stamp of every change so far, and not after that of any
// change to come. Files are stamped by a clock that moves once a tick, so it waits for up to 10 ms.
func boundary() time.Time {
	now := time.Now().Round(0)
	// The limit is for a clock that is set back meanwhile.
	for range 50 {
		var coarse unix.Timespec
		if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &coarse) != nil || time.Unix(coarse.Unix()).After(now) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return now
}
