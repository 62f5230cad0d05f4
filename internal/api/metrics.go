package api

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"harness/internal/campaign"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/version"
)

// traffic counts requests.
type traffic struct {
	open   prometheus.Gauge
	served *prometheus.CounterVec
}

func newTraffic() traffic {
	return traffic{
		prometheus.NewGauge(prometheus.GaugeOpts{Name: "harness_http_requests_open", Help: "Requests being served, streams included."}),
		prometheus.NewCounterVec(prometheus.CounterOpts{Name: "harness_http_requests_total", Help: "Requests that have ended."}, []string{"route", "code"}),
	}
}

func (s *server) addMetricsRoute() {
	lasting := prometheus.NewRegistry()
	lasting.MustRegister(s.traffic.open, s.traffic.served, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauges{lasting}.add("build_info", "The daemon's version.", "version").WithLabelValues(version.String()).Set(1)
	stream(s, operation("GET /metrics", "get-metrics", "Read metrics in Prometheus's format"), opaque("text/plain"),
		func(w http.ResponseWriter, r *http.Request, _ *none) error {
			// A registry for each scrape leaves no series behind a trial or a deleted campaign.
			present := gauges{prometheus.NewRegistry()}
			now, _ := s.snapshot()
			present.addCampaigns(now.Campaigns)
			present.addTrials(now.Campaigns)
			present.addWorkers(now.Workers)
			promhttp.HandlerFor(prometheus.Gatherers{lasting, present}, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
			return nil
		})
}

type gauges struct{ *prometheus.Registry }

func (g gauges) add(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.With(g).NewGaugeVec(prometheus.GaugeOpts{Namespace: "harness", Name: name, Help: help}, labels)
}

func (g gauges) addCampaigns(queue []campaign.Status) {
	var (
		count          = g.add("campaigns", "Campaigns in each state.", "state")
		state          = g.add("campaign_state", "1 for the state that a campaign is in.", "campaign", "state")
		runs           = g.add("campaign_runs", "Runs with each verdict, which a later run can change.", "campaign", "status")
		runsLeft       = g.add("campaign_runs_left", "An estimate of the runs still to be made.", "campaign")
		samples        = g.add("campaign_samples", "Configurations with an accepted run.", "campaign")
		configurations = g.add("campaign_configurations", "Configurations in the space.", "campaign")
		spent          = g.add("campaign_spent_seconds", "Machine time in trials.", "campaign")
		remaining      = g.add("campaign_remaining_seconds", "An estimate of the machine time left.", "campaign")
		estimatedError = g.add("campaign_estimated_error_ratio", "The model's estimate of its mean error.", "campaign")
		targetError    = g.add("campaign_target_error_ratio", "The error at which the campaign stops.", "campaign")
	)
	for _, each := range []record.State{record.Queued, record.Running, record.Paused, record.Completed, record.Failed, record.Cancelled} {
		count.WithLabelValues(string(each)).Set(0)
	}
	for _, c := range queue {
		count.WithLabelValues(string(c.State)).Inc()
		state.WithLabelValues(c.Name, string(c.State)).Set(1)
		byStatus := map[results.RunStatus]int{
			results.Accepted: c.Accepted, results.Outlier: c.Outliers, results.Unsteady: c.Unsteady,
			results.Saturated: c.Saturated, results.Invalid: c.Invalid, results.Failed: c.Failed,
		}
		for status, n := range byStatus {
			runs.WithLabelValues(c.Name, string(status)).Set(float64(n))
		}
		runsLeft.WithLabelValues(c.Name).Set(float64(c.RunsLeft))
		samples.WithLabelValues(c.Name).Set(float64(c.Samples))
		configurations.WithLabelValues(c.Name).Set(float64(c.Configurations))
		spent.WithLabelValues(c.Name).Set(c.Spent.Seconds())
		remaining.WithLabelValues(c.Name).Set(c.Remaining.Seconds())
		if c.Model != nil && c.Model.EstimatedError != nil {
			estimatedError.WithLabelValues(c.Name).Set(float64(*c.Model.EstimatedError))
		}
		if c.Goal.TargetError > 0 {
			targetError.WithLabelValues(c.Name).Set(float64(c.Goal.TargetError))
		}
	}
}

func (g gauges) addTrials(queue []campaign.Status) {
	phase := g.add("trial_phase", "1 for the phase that a trial is in.", "campaign", "worker", "phase")
	rate := g.add("trial_tpmc", "A trial's New-Orders a minute, over the last second.", "campaign", "worker")
	tps := g.add("trial_tps", "A trial's transactions a second, over the last second, for any workload but TPC-C.", "campaign", "worker")
	for _, c := range queue {
		trials := c.Trials
		if len(trials) == 0 && c.Current != nil {
			trials = []campaign.Current{*c.Current}
		}
		for _, trial := range trials {
			phase.WithLabelValues(c.Name, trial.Host, string(trial.Phase)).Set(1)
			if trial.TpmC != nil {
				rate.WithLabelValues(c.Name, trial.Host).Set(*trial.TpmC)
			}
			if trial.TPS != nil {
				tps.WithLabelValues(c.Name, trial.Host).Set(*trial.TPS)
			}
		}
	}
}

func (g gauges) addWorkers(workers []campaign.Worker) {
	state := g.add("worker_state", "1 for the state that a worker is in.", "worker", "pool", "state")
	runs := g.add("worker_runs", "Runs that a worker has made since it started.", "worker", "pool")
	seen := g.add("worker_last_seen_timestamp_seconds", "When a worker was last heard.", "worker", "pool")
	for _, w := range workers {
		state.WithLabelValues(w.Name, w.Pool, string(w.State)).Set(1)
		runs.WithLabelValues(w.Name, w.Pool).Set(float64(w.Runs))
		seen.WithLabelValues(w.Name, w.Pool).Set(float64(w.Seen.Unix()))
	}
}
