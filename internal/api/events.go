package api

import (
	"context"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2/sse"

	"harness/internal/campaign"
)

const (
	// eventSpacing bounds what a listener costs the host, however fast things change.
	eventSpacing = 250 * time.Millisecond
	// heartbeat keeps a proxy from closing a quiet stream.
	heartbeat = 15 * time.Second
)

// A snapshot is everything that the stream reports on.
type snapshot struct {
	Campaigns []campaign.Status `json:"campaigns"`
	Workers   []campaign.Worker `json:"workers"`
}

// A roster is every worker.
type roster struct {
	Workers []campaign.Worker `json:"workers"`
}

// A deletion names a campaign that is no more.
type deletion struct {
	Name string `json:"name"`
}

func (s *server) addEventRoute() {
	events := map[string]any{"snapshot": snapshot{}, "campaign": campaign.Status{}, "deleted": deletion{}, "workers": roster{}}
	sse.Register(s.api, operation("GET /v1/events", "watch-all", "Receive a snapshot, then each change, as server-sent events"), events,
		func(ctx context.Context, _ *none, send sse.Sender) {
			_ = s.sendEvents(ctx, send) // It ends only when the client or the daemon goes.
		})
}

func (s *server) snapshot() (snapshot, <-chan struct{}) {
	queue, changed := s.Manager.Queue()
	return snapshot{queue, s.Manager.Workers()}, changed
}

// sendEvents keeps no backlog: a slow listener gets the latest state, and holds up nothing.
func (s *server) sendEvents(ctx context.Context, send sse.Sender) error {
	sent, changed := s.snapshot()
	if err := send.Data(sent); err != nil {
		return err
	}
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for {
		time.Sleep(eventSpacing)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-beat.C:
			if err := send.Comment("alive"); err != nil {
				return err
			}
		}
		var now snapshot
		now, changed = s.snapshot()
		if err := now.sendChanges(sent, send); err != nil {
			return err
		}
		sent = now
	}
}

func (now snapshot) sendChanges(before snapshot, send sse.Sender) error {
	gone := map[string]campaign.Status{}
	for _, status := range before.Campaigns {
		gone[status.Name] = status
	}
	for _, status := range now.Campaigns {
		if !reflect.DeepEqual(status, gone[status.Name]) {
			if err := send.Data(status); err != nil {
				return err
			}
		}
		delete(gone, status.Name)
	}
	for name := range gone {
		if err := send.Data(deletion{name}); err != nil {
			return err
		}
	}
	if !reflect.DeepEqual(now.Workers, before.Workers) {
		return send.Data(roster{now.Workers})
	}
	return nil
}
