package actuator

import (
	"testing"
	"time"
)

// busyDisk serves an operation whenever its throttle is open as it is read or written.
type busyDisk struct {
	controls
	// delay is how long it takes to let held IO go.
	delay  time.Duration
	held   bool
	opened time.Time
	count  int64
}

func (d *busyDisk) serve() {
	if !d.held && time.Since(d.opened) >= d.delay {
		d.count++
	}
}

func (d *busyDisk) operations() (int64, error) {
	d.serve()
	return d.count, nil
}

func (d *busyDisk) limitOperations(limit int64) error {
	d.serve()
	d.held, d.opened = limit == heldIOPS, time.Now()
	return nil
}

func TestIOThatIsLetGoLateAwaitedItsTurn(t *testing.T) {
	var r rota
	p := &place{controls: &busyDisk{delay: 12 * time.Millisecond}}
	if err := r.join(p, 64*time.Millisecond); err != nil {
		t.Fatal(err)
	}
	defer r.leave(p)
	for r.turns(p).Count < 4 {
		time.Sleep(DiskRound / 8)
	}
	if turns := r.turns(p); turns.Awaited < turns.Count-1 || turns.HeldOps != 0 {
		t.Errorf("%+v", turns)
	}
}

func TestOperationsAsAHoldBeginsBelongToTheTurn(t *testing.T) {
	p := &place{controls: &busyDisk{}}
	p.change(true)
	if _, held := p.change(false); held != 0 {
		t.Errorf("%d operations were counted in a hold that let none through", held)
	}
}

func TestOnlyTheStartOfALongTurnShowsThatItWasAwaited(t *testing.T) {
	const ms = time.Millisecond
	for quantum, want := range map[time.Duration]time.Duration{8 * ms: 8 * ms, 32 * ms: 32 * ms, 128 * ms: 32 * ms, 240 * ms: 8 * ms} {
		if got := releaseTime(quantum); got != want {
			t.Errorf("%v of a turn of %v, not %v", got, quantum, want)
		}
	}
}
