package process

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// Opens notes the files that a program and its descendants open outside their directory.
// It uses fanotify on the mounts of the program's own namespace, so it hears of no
// other process, and the program never waits for it.
type Opens struct {
	queue         int
	stop, stopped chan struct{}
	files         map[string]OpenedFile
	mu            sync.Mutex
	err           error
	// namespaces are held open, since a file's path is lost with its mount.
	namespaces []*os.File
}

// OpenedFile is a plain file as it was soon after it was first opened.
type OpenedFile struct {
	Path string
	fs.FileInfo
	// Created is zero on a filesystem that does not keep it.
	Created time.Time
}

// drainInterval batches the events, so that the daemon does not wake for each.
const drainInterval = 100 * time.Millisecond

// WatchOpens returns an Opens for any number of Specs. The caller must Close it once their programs have ended.
func WatchOpens() *Opens {
	o := &Opens{stop: make(chan struct{}), stopped: make(chan struct{}), files: map[string]OpenedFile{}}
	o.queue, o.err = unix.FanotifyInit(unix.FAN_CLASS_NOTIF|unix.FAN_CLOEXEC|unix.FAN_NONBLOCK|unix.FAN_UNLIMITED_QUEUE|unix.FAN_UNLIMITED_MARKS,
		unix.O_RDONLY|unix.O_LARGEFILE|unix.O_CLOEXEC|unix.O_NONBLOCK)
	if o.err != nil {
		o.err = os.NewSyscallError("fanotify_init", o.err)
		close(o.stopped)
		return o
	}
	go func() {
		for tick := time.Tick(drainInterval); ; {
			select {
			case <-tick:
				o.drain()
			case <-o.stop:
				o.drain()
				close(o.stopped)
				// This takes the kernel some milliseconds, for which nobody need wait.
				_ = unix.Close(o.queue)
				return
			}
		}
	}()
	return o
}

// fail notes why the list of files may be incomplete. There may be no Opens, and no error.
func (o *Opens) fail(err error) {
	if o != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.err = cmp.Or(o.err, err)
	}
}

// virtualFilesystems hold no stored data.
var virtualFilesystems = []string{
	"autofs", "binfmt_misc", "bpf", "cgroup", "cgroup2", "configfs", "debugfs", "devpts", "devtmpfs", "efivarfs",
	"fusectl", "hugetlbfs", "mqueue", "nsfs", "proc", "pstore", "securityfs", "selinuxfs", "sysfs", "tracefs",
}

// watchMounts marks this thread's mounts, but for a directory, which becomes a mount of its own.
func (o *Opens) watchMounts(except string) error {
	namespace, err := os.Open("/proc/thread-self/ns/mnt")
	if err != nil {
		return err
	}
	o.mu.Lock()
	o.namespaces = append(o.namespaces, namespace)
	o.mu.Unlock()
	if err := bindOverItself(except); err != nil {
		return err
	}
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) {
		return slices.Contains(virtualFilesystems, m.FSType) || strings.HasPrefix(m.Mountpoint+"/", except+"/"), false
	})
	mark := func(path string) error {
		return os.NewSyscallError("fanotify_mark", unix.FanotifyMark(o.queue, unix.FAN_MARK_ADD|unix.FAN_MARK_MOUNT, unix.FAN_OPEN, unix.AT_FDCWD, path))
	}
	for _, mount := range mounts {
		_ = mark(mount.Mountpoint) // What root cannot reach, such as a covered mount, the program cannot either.
	}
	return cmp.Or(err, mark("/"))
}

func (o *Opens) drain() {
	// Each event that is read takes a file descriptor.
	buffer := make([]byte, 64*unix.FAN_EVENT_METADATA_LEN)
	for {
		length, err := unix.Read(o.queue, buffer)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case errors.Is(err, unix.EAGAIN):
			return
		case err != nil:
			o.fail(fmt.Errorf("cannot read which files were opened: %w", err))
			return
		}
		var event unix.FanotifyEventMetadata
		for events := buffer[:length]; len(events) > 0; events = events[event.Event_len:] {
			if _, err := binary.Decode(events, binary.NativeEndian, &event); err != nil || event.Fd < 0 {
				o.fail(errors.New("the kernel dropped some of its notices of opened files"))
				break
			}
			o.note(int(event.Fd))
		}
	}
}

func (o *Opens) note(fd int) {
	file := os.NewFile(uintptr(fd), "")
	defer file.Close()
	path, pathErr := os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd))
	if _, known := o.files[path]; known || pathErr != nil {
		return
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	opened := OpenedFile{Path: strings.TrimSuffix(path, " (deleted)"), FileInfo: info}
	var stat unix.Statx_t
	if unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &stat) == nil && stat.Mask&unix.STATX_BTIME != 0 {
		opened.Created = time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
	}
	o.files[path] = opened
	// The program is spared a notice for each further open. If this fails, they are only ignored.
	_ = unix.FanotifyMark(o.queue, unix.FAN_MARK_ADD|unix.FAN_MARK_IGNORED_MASK|unix.FAN_MARK_IGNORED_SURV_MODIFY, unix.FAN_OPEN, fd, "")
}

// Close returns the files by path. With an error, there may have been others.
func (o *Opens) Close() ([]OpenedFile, error) {
	close(o.stop)
	<-o.stopped
	for _, namespace := range o.namespaces {
		namespace.Close()
	}
	var files []OpenedFile
	for _, file := range o.files {
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b OpenedFile) int { return strings.Compare(a.Path, b.Path) })
	return files, o.err
}
