package script_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"harness/internal/engine"
	"harness/internal/hosttest"
	"harness/internal/hosttest/systemtest"
	"harness/internal/loadgen"
	"harness/internal/quantity"
	"harness/internal/script"
)

func (f fixture) connect(text string, scale int64, options loadgen.Options) *loadgen.Generator {
	mix, err := script.Compile([]script.Source{{Text: text, Weight: 1}},
		script.Options{Syntax: f.database.Syntax(), Variables: map[string]engine.Value{"scale": engine.Int(scale)}})
	hosttest.Must(f, err)
	generator, err := mix.Connect(f.Context(), f.database, options)
	hosttest.Must(f, err)
	return generator
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for another process.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// figures is a run's transactions a second, and its driver's CPU and mean latency in milliseconds a transaction.
type figures [3]float64

func medians(runs []figures) (m figures) {
	for i := range m {
		slices.SortFunc(runs, func(a, b figures) int { return int(1e9 * (a[i] - b[i])) })
		m[i] = runs[len(runs)/2][i]
	}
	return m
}

// BenchmarkAgainstPgbench is run by scripts/bench/pgbench.
func BenchmarkAgainstPgbench(b *testing.B) {
	const scale, connections, span, rounds = 10, 8, 8 * time.Second, 5
	program := hosttest.Postgres(b)
	f := fixture{b, systemtest.Empty(b, program).Server().Database()}
	address := []string{"-h", f.ask("SHOW data_directory"), "-p", f.ask("SHOW port"), "-U", f.ask("SELECT current_user"), engine.DatabaseName}
	pgbench := func(flags string) (output string, cpu time.Duration) {
		cmd := exec.Command(filepath.Join(filepath.Dir(program), "pgbench"), append(strings.Fields(flags), address...)...)
		text, err := cmd.CombinedOutput()
		if err != nil {
			b.Fatalf("%v: %s", err, text)
		}
		return string(text), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	pgbench(fmt.Sprint("-i -s ", scale))
	tpcb, _ := pgbench("--show-script=tpcb-like")
	theirs := func(rate quantity.Frequency) figures {
		flags := fmt.Sprintf("-n -M prepared -c %d -T %.0f", connections, span.Seconds())
		if rate > 0 {
			flags += fmt.Sprintf(" -R %.0f", float64(rate))
		}
		output, cpu := pgbench(flags)
		number := func(label string) float64 {
			n, err := strconv.ParseFloat(regexp.MustCompile(label + `([\d.]+)`).FindStringSubmatch(output)[1], 64)
			hosttest.Must(b, err)
			return n
		}
		return figures{number("tps = "), 1000 * cpu.Seconds() / number("actually processed: "), number("latency average = ")}
	}
	ours := func(rate quantity.Frequency, seed uint64) figures {
		before := ownCPU()
		w, err := f.connect(tpcb, scale, loadgen.Options{Connections: connections, Rate: rate, Seed: seed}).Run(b.Context(), 0, span)
		hosttest.Must(b, err)
		return figures{float64(w.Transactions) / w.Seconds, 1000 * (ownCPU() - before).Seconds() / float64(w.Transactions), float64(w.Mix.Mean)}
	}
	// The first run dirties every page, which no later one pays for.
	theirs(0)
	var rate quantity.Frequency
	for range 2 {
		var peer, own []figures
		for round := range uint64(rounds) {
			if round%2 == 0 {
				peer, own = append(peer, theirs(rate)), append(own, ours(rate, round))
			} else {
				own, peer = append(own, ours(rate, round)), append(peer, theirs(rate))
			}
		}
		fmt.Printf("rate %v, as tps, CPU ms and latency ms\n  pgbench %.3f of %.3f\n  harness %.3f of %.3f\n", rate, medians(slices.Clone(peer)), peer, medians(slices.Clone(own)), own)
		rate = quantity.Frequency(medians(peer)[0] / 2)
	}
}

// BenchmarkKnownAnswers is run by scripts/bench/queue.
func BenchmarkKnownAnswers(b *testing.B) {
	const span = 20 * time.Second
	f := fixture{b, systemtest.Empty(b, hosttest.Postgres(b)).Server().Database()}
	for _, rate := range []quantity.Frequency{50, 150} {
		generator := f.connect("SELECT 1;\n\\sleep 10 ms", 0, loadgen.Options{Connections: 1, Rate: rate, Seed: 1})
		generator.Pace()
		generator.Start()
		time.Sleep(span)
		window, queue := generator.Window(), generator.Queue()
		hosttest.Must(b, generator.Stop(time.Second))
		fmt.Printf("10 ms of service at %v: served in %v, mean latency %v ms, saturated %v\n",
			rate, window.Busy/time.Duration(window.Transactions), window.Mix.Mean, queue.Saturated(span))
	}
	for _, stopped := range []time.Duration{0, time.Second} {
		generator := f.connect("SELECT 1;", 0, loadgen.Options{Connections: 1, Rate: 200, Seed: 1})
		backend, err := strconv.Atoi(f.ask("SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend' AND query LIKE 'SELECT 1%' ORDER BY backend_start DESC"))
		hosttest.Must(b, err)
		time.AfterFunc(span/2, func() {
			_ = syscall.Kill(backend, syscall.SIGSTOP) // The run fails if its server has gone.
			time.Sleep(stopped)
			_ = syscall.Kill(backend, syscall.SIGCONT)
		})
		window, err := generator.Run(b.Context(), 0, span)
		hosttest.Must(b, err)
		fmt.Printf("stopped for %v at 200/s: median %v ms, 99th percentile %v ms\n", stopped, window.Mix.P50, window.Mix.P99)
	}
}
