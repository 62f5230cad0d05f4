package local

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"harness/internal/quantity"
)

const (
	// evictEvery is less than the time that a page stays in any pool, so a page is gone from the cache before it can be missed again.
	evictEvery = 10 * time.Millisecond
	// listEvery is how often new files are looked for, and small ones are evicted.
	listEvery = time.Second
	// smallFile is a size below which a file is a catalog's, of which there are hundreds.
	smallFile = 256 * quantity.KiB
)

// An evictor keeps a folder out of the page cache, for a server that has no direct IO.
// A memory limit could not do that: any room left for the server to grow would be cache.
// Whatever it misses shows when a run's reads are compared with the kernel's.
type evictor struct {
	root *os.Root
	// large is the files that are evicted at every turn.
	large         []*os.File
	done, stopped chan struct{}
}

func startEvictor(dir string) (*evictor, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	e := &evictor{root: root, done: make(chan struct{}), stopped: make(chan struct{})}
	go e.run()
	return e, nil
}

func (e *evictor) run() {
	defer close(e.stopped)
	defer e.root.Close()
	defer e.release()
	e.list()
	for often, seldom := time.Tick(evictEvery), time.Tick(listEvery); ; {
		select {
		case <-e.done:
			return
		case <-seldom:
			e.list()
		case <-often:
			for _, file := range e.large {
				dropPages(file)
			}
		}
	}
}

func dropPages(file *os.File) { _ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) }

func (e *evictor) release() {
	for _, file := range e.large {
		file.Close()
	}
	e.large = nil
}

// list passes over what it cannot open, as the server makes and removes files meanwhile.
func (e *evictor) list() {
	e.release()
	_ = fs.WalkDir(e.root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			e.evict(name)
		}
		return nil
	})
}

func (e *evictor) evict(name string) {
	file, err := e.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	dropPages(file)
	if info, err := file.Stat(); err == nil && quantity.Bytes(info.Size()) >= smallFile {
		e.large = append(e.large, file)
	} else {
		file.Close()
	}
}

func (e *evictor) stop() {
	close(e.done)
	<-e.stopped
}
