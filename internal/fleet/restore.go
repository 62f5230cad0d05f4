package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"harness/internal/record"
)

// forgotten says that the broker answers, and no longer has the session's queue or its order.
func (s *Session) forgotten(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	for _, stream := range []jetstream.Stream{s.trials, s.outcomes} {
		if _, err := stream.Consumer(ctx, s.order.consumer()); err != nil {
			return isGone(err)
		}
	}
	_, err := s.js.KeyValue(ctx, ordersBucket)
	return errors.Is(err, jetstream.ErrBucketNotFound)
}

var errForgotten = errors.New("the broker has lost its store; resume the campaign")

// explain tells a write that no stream took for an outage from one that none will ever take.
func (s *Session) explain(ctx context.Context, err error) error {
	if errors.Is(err, jetstream.ErrNoStreamResponse) && s.forgotten(ctx) {
		return errForgotten
	}
	return err
}

func (s *Session) orRestore(ctx context.Context, err error) error {
	if errors.Is(err, errForgotten) {
		return s.restore(ctx)
	}
	return err
}

// restore gives a broker that has lost its store all that the session had put there. A trial that is then made twice counts once.
func (s *Session) restore(ctx context.Context) error {
	s.log.Warn("the broker has lost its store, and is given the campaign again", "pool", s.order.Pool)
	s.consuming.Stop()
	err := s.insist(ctx, tryTimeout, func(ctx context.Context) error { _, err := s.declare(ctx); return err })
	if err == nil {
		err = s.post(ctx)
	}
	for i := 0; i < len(s.pending) && err == nil; i++ {
		err = s.queue(ctx, s.pending[i])
	}
	return err
}

func (s *Session) complete(t record.Trial) {
	s.pending = slices.DeleteFunc(s.pending, func(other record.Trial) bool { return other.Seed == t.Seed && other.Config.Key() == t.Config.Key() })
}
