package main

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"harness/internal/campaign"
	"harness/internal/hosttest"
	"harness/internal/results"
)

var (
	kills    = flag.Int("kills", 6, "how often TestKill kills the daemon")
	killSeed = flag.Uint64("kill-seed", 1, "seed of the moments at which it does")
)

// TestKill kills the daemon at seeded moments: a third of them while it starts
// or loads, one in a warm run's window, and the rest anywhere in a trial.
func TestKill(t *testing.T) {
	t.Parallel()
	hosttest.Program(t, "mariadbd")
	l, random := newLab(t), rand.New(rand.NewPCG(*killSeed, 0))
	// There are more runs than can be made between the kills.
	repeats := *kills/2 + 2
	l.ctl("run", "--detach", l.experiment("tough", tpccWorkload, "space: {cpu: [50%, 100%], io: [4MiB/s]}",
		"measure: {start: warm, warmup: 0s, duration: 1s, repeats: "+strconv.Itoa(repeats)+"}"))
	phases, reported := map[string]int{}, map[int]time.Time{}
	loadKills := min(*kills/3, 20)
	for kill := range *kills {
		if kill == loadKills {
			l.awaitRuns("tough", 1)
		}
		pause := time.Duration(random.Float64() * float64(3*time.Second))
		if kill > loadKills && kill%4 != 0 {
			// On a busy host, the kills would otherwise all come before the first trial.
			l.awaitStatus("tough", "a trial", func(s campaign.Status) bool { return s.Current != nil && s.Current.Phase != "preparing" })
			pause = pause * 2 / 3
		}
		if kill == *kills/2 {
			// A run that follows one of the same daemon's is warm.
			before := l.status("tough").Runs
			l.awaitStatus("tough", "a warm window", func(s campaign.Status) bool {
				return s.Runs > before && s.Current != nil && s.Current.Phase == "measuring"
			})
			pause /= 6
		}
		time.Sleep(pause)
		s := l.status("tough")
		if s.Current != nil {
			phases[string(s.Current.Phase)]++
		}
		if s.LastRun != nil {
			reported[s.LastRun.Number] = s.LastRun.Started
		}
		l.stop(syscall.SIGKILL)
		l.start()
	}
	l.ctl("watch", "tough")
	l.requireClean()

	runs, seeds, boots := l.runs("tough"), map[uint64]bool{}, map[string]int{}
	for _, run := range runs {
		if started, seen := reported[run.Number]; seen && !started.Equal(run.Started) || run.Status == results.Failed || run.Status == results.Invalid {
			t.Errorf("run %d was lost after it was reported, or is %+v", run.Number, run.Verdict)
		}
		seeds[run.Seed] = true
		// A boot that a kill has ended is never taken up again.
		if boots[run.Boot.ID]++; run.Boot.Position != boots[run.Boot.ID] {
			t.Errorf("run %d is at %+v", run.Number, run.Boot)
		}
	}
	t.Logf("%d runs on %d boots, after kills in phases %v", len(runs), len(boots), phases)
	if want := 2 * repeats; len(runs) != want || len(seeds) != want || l.status("tough").Runs != want || phases["loading"] == 0 {
		t.Errorf("%d runs, %d of them distinct, and not %d", len(runs), len(seeds), want)
	}
}

func TestKillLeavesNoDescendant(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.ctl("run", "--detach", l.experiment("forks", command("run: [sh, -c, 'setsid sleep 600 & sleep 600']"), "space: {cpu: [1]}"))
	hosttest.Await(l, "the program to fork", func() bool { return len(l.workers()) >= 2 })
	left := l.workers()
	l.stop(syscall.SIGKILL)
	l.start()
	for _, pid := range l.workers() {
		if slices.Contains(left, pid) {
			t.Errorf("process %d survived the restart", pid)
		}
	}
}
