package results

import (
	"time"

	"harness/internal/dataset"
	"harness/internal/record"
)

// assumedRestart stands in until runs of both kinds have been timed.
const assumedRestart = 4 * time.Second

// restarts is what the runs show of keeping a server.
type restarts struct {
	// running is, by host, the configuration of the latest run if that was sound and had a boot.
	running map[string]dataset.Config
	// fresh and warm are the time that such runs spent outside their windows.
	fresh, warm meanTime
}

type meanTime struct {
	sum   time.Duration
	count int
}

func (m meanTime) mean() time.Duration { return m.sum / time.Duration(m.count) }

func (r *restarts) note(host string, run record.Run) {
	delete(r.running, host)
	if run.Fault != nil || run.Boot.ID == "" {
		return
	}
	r.running[host] = run.Config
	kind := &r.fresh
	if run.Boot.Position > 1 {
		kind = &r.warm
	}
	kind.sum, kind.count = kind.sum+run.Elapsed-run.Use.Span, kind.count+1
}

// RestartTime is how much longer a run of a configuration would take on a host, if it came next, for want of a warm server.
func (s *Set) RestartTime(host string, config dataset.Config) time.Duration {
	r := s.restarts
	switch running := r.running[s.hostKey(host)]; {
	case running != nil && !dataset.NeedsRestart(running, config):
		return 0
	case r.fresh.count == 0 || r.warm.count == 0:
		return assumedRestart
	}
	return max(r.fresh.mean()-r.warm.mean(), 0)
}
