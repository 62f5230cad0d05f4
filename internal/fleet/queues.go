package fleet

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

func (s *Session) resumeOrder(ctx context.Context) error {
	if _, err := s.declare(ctx); err != nil {
		return err
	}
	entry, err := s.orders.Get(ctx, s.order.Pool)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return s.clear(ctx)
	} else if err != nil {
		return err
	}
	if posted, _, err := unseal[Order](s.secret, orders, entry.Value()); err != nil || posted.ID != s.order.ID {
		return s.clear(ctx)
	}
	// A worker sends the outcome before it lets go of the trial, so in this order none is missed.
	s.Outstanding = nil
	return cmp.Or(s.list(ctx, s.trials, trials), s.list(ctx, s.outcomes, outcomes))
}

func (s *Session) list(ctx context.Context, stream jetstream.Stream, t topic) error {
	for sequence := uint64(1); ; {
		message, err := stream.GetMsg(ctx, sequence, jetstream.WithGetMsgSubject(s.order.subject(t)))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if a, _, err := unseal[assignment](s.secret, t, message.Data); err == nil {
			s.Outstanding = append(s.Outstanding, a.Trial)
		}
		sequence = message.Sequence + 1
	}
}

// clear removes all that the broker holds for the pool.
func (s *Session) clear(ctx context.Context) error {
	pool := s.order.Pool
	if err := cmp.Or(s.orders.Purge(ctx, pool), s.conn.Publish(orders.of(pool), nil)); err != nil {
		return err
	}
	for t, stream := range map[topic]jetstream.Stream{trials: s.trials, outcomes: s.outcomes} {
		consumers := stream.ListConsumers(ctx)
		err := stream.Purge(ctx, jetstream.WithPurgeSubject(t.of(pool)+".>"))
		for consumer := range consumers.Info() {
			if strings.HasPrefix(consumer.Config.FilterSubject, t.of(pool)+".") {
				err = cmp.Or(err, stream.DeleteConsumer(ctx, consumer.Name))
			}
		}
		if err := cmp.Or(err, consumers.Err()); err != nil {
			return err
		}
	}
	return s.inputs.Purge(ctx, jetstream.WithPurgeSubject(inputs.of(pool)+".>"))
}

func (s *Session) consume(ctx context.Context) error {
	config := func(t topic) jetstream.ConsumerConfig {
		return jetstream.ConsumerConfig{
			Durable: s.order.consumer(), FilterSubject: s.order.subject(t), AckPolicy: jetstream.AckExplicitPolicy, AckWait: s.lease,
			MaxAckPending: 2 * maxWorkers, MaxWaiting: 2 * maxWorkers,
		}
	}
	if _, err := s.trials.CreateOrUpdateConsumer(ctx, config(trials)); err != nil {
		return err
	}
	// A new consumer gets at once the outcomes that a killed coordinator was holding.
	if err := s.outcomes.DeleteConsumer(ctx, s.order.consumer()); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	consumer, err := s.outcomes.CreateOrUpdateConsumer(ctx, config(outcomes))
	if err != nil {
		return err
	}
	s.consuming, err = consumer.Consume(func(message jetstream.Msg) {
		select {
		case s.deliveries <- message:
		case <-s.closed:
		}
	}, jetstream.PullExpiry(tryTimeout))
	return err
}
