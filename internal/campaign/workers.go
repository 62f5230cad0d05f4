package campaign

import (
	"fmt"
	"strings"
	"time"

	"harness/internal/fleet"
)

// Worker is a member of a pool, as last heard.
type Worker struct {
	Name     string      `json:"name"`
	Pool     string      `json:"pool"`
	State    fleet.State `json:"state"`
	Hardware string      `json:"hardware"`
	Version  string      `json:"version"`
	// Message says why it is lost or refused.
	Message  string   `json:"message,omitempty"`
	Campaign string   `json:"campaign,omitempty"`
	Current  *Current `json:"current,omitempty"`
	// Runs counts the trials that it has made since it started.
	Runs int       `json:"runs"`
	Seen time.Time `json:"seen"`
}

// Workers lists the workers of every pool.
func (m *Manager) Workers() []Worker {
	workers := []Worker{}
	if m.coordinator == nil {
		return workers
	}
	for _, p := range m.coordinator.Workers() {
		w := Worker{
			Name: p.Name, Pool: p.Pool, State: p.State, Hardware: p.Hardware, Version: p.Version,
			Message: p.Message, Campaign: p.Campaign, Runs: p.Runs, Seen: p.Seen,
		}
		if p.State == fleet.Busy {
			w.Current = &Current{Activity: p.Activity, Config: p.Config, Started: p.Started, Host: p.Name}
		}
		workers = append(workers, w)
	}
	return workers
}

// addWorkers completes the status of a campaign that is running on a pool, and counts the workers that serve it.
func (s *Status) addWorkers(workers []Worker) (serving int) {
	var lost []string
	names := map[string]int{}
	for _, w := range workers {
		if w.Pool != s.Pool {
			continue
		}
		switch w.State {
		case fleet.Lost:
			lost = append(lost, w.Name)
		case fleet.Refused:
			s.Warnings = append(s.Warnings, fmt.Sprintf("worker %s takes no trials: %s", w.Name, w.Message))
		default:
			names[w.Name]++
			if names[w.Name] == 2 {
				s.Warnings = append(s.Warnings, fmt.Sprintf("several workers are named %s, so their runs cannot be told apart; give each its own --worker-name", w.Name))
			}
			serving++
			if w.Current != nil && w.Campaign == s.Name {
				s.Trials = append(s.Trials, *w.Current)
			}
		}
	}
	if len(s.Trials) > 0 {
		s.Current = &s.Trials[0]
	}
	if lost != nil {
		s.Warnings = append(s.Warnings, "lost workers: "+strings.Join(lost, ", "))
	}
	if serving == 0 {
		s.Message = fmt.Sprintf("waiting for a worker of pool %s; `harnessctl workers` shows them", s.Pool)
	}
	return serving
}
