package actuator

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// DiskRound is the span in which each group with a quantum has the disk once, as in the Ensemble paper, section 4.4.
	DiskRound = 256 * time.Millisecond
	// MinQuantum is two of the kernel's usual ticks. It lets held IO go at a tick.
	MinQuantum = 8 * time.Millisecond
	// heldIOPS is the lowest limit that the kernel takes. The first operation under it waits for longer than a round.
	heldIOPS = 2
)

// Turns is a group's account of its turns at the disk.
type Turns struct {
	// Count is those that have ended, and Open their length in all. Awaited is those that began with IO waiting.
	Count, Awaited int64
	Open           time.Duration
	// OpenOps and HeldOps are the kernel's counts of the operations that were queued in the turns, and between them.
	OpenOps, HeldOps int64
}

// Since is what has been added to an earlier account.
func (t Turns) Since(earlier Turns) Turns {
	return Turns{t.Count - earlier.Count, t.Awaited - earlier.Awaited, t.Open - earlier.Open, t.OpenOps - earlier.OpenOps, t.HeldOps - earlier.HeldOps}
}

// A rota gives the disk to one group after another. One goroutine holds each before it opens the next, so turns cannot overlap.
type rota struct {
	mu      sync.Mutex
	places  []*place
	running bool
}

// A place is one group's part in a rota. It needs the rota's mutex.
type place struct {
	controls controls
	// quantum is 0 while the group is not in the rota.
	quantum time.Duration
	held    bool
	// changed is when it was last opened or held, and operations the kernel's count then.
	changed    time.Time
	operations int64
	turns      Turns
	// err is the first failure to open or hold it.
	err error
}

// join holds a group until its first turn.
func (r *rota) join(p *place, quantum time.Duration) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := quantum
	for _, other := range r.places {
		taken += other.quantum
	}
	if taken > DiskRound {
		return fmt.Errorf("the quanta add up to %v, and a round is %v", taken, DiskRound)
	}
	p.quantum, p.err, r.places = quantum, nil, append(r.places, p)
	if quantum == DiskRound {
		return nil
	}
	p.change(true)
	if !r.running {
		r.running = true
		go r.run()
	}
	return p.err
}

// leave stops changing a group's throttle, and leaves that as it is.
func (r *rota) leave(p *place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.quantum, p.held = 0, false
	r.places = slices.DeleteFunc(slices.Clone(r.places), func(other *place) bool { return other == p })
}

func (r *rota) run() {
	// The thread ends with the goroutine, and its priority with it. Without that right, turns are only less punctual.
	runtime.LockOSThread()
	_ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), -20)
	for start := time.Now(); ; start = start.Add(DiskRound) {
		places := r.nextRound()
		if places == nil {
			return
		}
		if time.Since(start) > MinQuantum {
			start = time.Now()
		}
		for _, p := range places {
			// Holding a group takes about as long as opening it did, and that time is part of its turn.
			opening := time.Now()
			quantum, awaited := r.open(p)
			if !awaited && quantum > 0 {
				sleepUntil(opening.Add(releaseTime(quantum)))
				r.noteReleased(p)
			}
			sleepUntil(opening.Add(quantum))
			r.hold(p)
		}
		sleepUntil(start.Add(DiskRound))
	}
}

// nextRound returns nil once it has marked the rota as stopped.
func (r *rota) nextRound() []*place {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running = slices.ContainsFunc(r.places, func(p *place) bool { return p.held }); !r.running {
		return nil
	}
	return r.places
}

// open returns the length of the turn, which is 0 for a group that has left, and whether IO is known to have waited for it.
func (r *rota) open(p *place) (time.Duration, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !p.held {
		return 0, false
	}
	_, queued := p.change(false)
	if p.turns.HeldOps += queued; queued > 0 {
		p.turns.Awaited++
	}
	return p.quantum, queued > 0
}

// releaseTime is how long into a turn an operation is taken to have waited for it. A busy kernel may take several
// ticks to let held IO go. The time is short beside the hold, so that IO which began in the turn is seldom mistaken for it.
func releaseTime(quantum time.Duration) time.Duration {
	return max(MinQuantum, min(quantum, (DiskRound-quantum)/4))
}

// noteReleased is for kernels that count a held operation only when they let it go, as a turn begins.
func (r *rota) noteReleased(p *place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if operations, err := p.controls.operations(); err == nil && operations > p.operations {
		p.turns.Awaited++
	}
}

func (r *rota) hold(p *place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.held || p.quantum == 0 || p.quantum == DiskRound {
		return
	}
	span, queued := p.change(true)
	p.turns.Count, p.turns.Open, p.turns.OpenOps = p.turns.Count+1, p.turns.Open+span, p.turns.OpenOps+queued
}

// change returns the time and the operations since the last change. It counts while the group is held,
// because a fast disk serves several operations in the time that a change takes, and those belong to the turn.
func (p *place) change(hold bool) (time.Duration, int64) {
	if hold {
		p.err = cmp.Or(p.err, p.controls.limitOperations(heldIOPS))
	}
	operations, countErr := p.controls.operations()
	p.err = cmp.Or(p.err, countErr)
	if !hold {
		p.err = cmp.Or(p.err, p.controls.limitOperations(0))
	}
	span, queued := time.Since(p.changed), operations-p.operations
	p.held, p.changed, p.operations = hold, time.Now(), operations
	return span, queued
}

// sleepUntil does not use Go's timers, which another thread would have to serve.
func sleepUntil(moment time.Time) {
	for left := time.Until(moment); left > 0; left = time.Until(moment) {
		_ = unix.Nanosleep(new(unix.NsecToTimespec(left.Nanoseconds())), nil) // A signal only cuts it short.
	}
}

// limits reads the kernel's limits, with the quantum in the place of a hold.
func (r *rota) limits(p *place) (Limits, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	limits, err := p.controls.limits()
	if !p.held {
		limits.Quantum = p.quantum
	} else if limits.IOPS == heldIOPS {
		limits.Quantum, limits.IOPS = p.quantum, 0
	}
	return limits, cmp.Or(err, p.err)
}

func (r *rota) turns(p *place) Turns {
	r.mu.Lock()
	defer r.mu.Unlock()
	return p.turns
}
