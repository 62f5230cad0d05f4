package fleet

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// streams is the broker's queues and buckets. They are known by name, so they outlast being made again.
type streams struct {
	trials, outcomes, inputs jetstream.Stream
	orders                   jetstream.KeyValue
}

// declare makes what is missing, and leaves the rest as its operator has set it.
func (l *link) declare(ctx context.Context) (s streams, _ error) {
	stream := func(t topic, config jetstream.StreamConfig) (jetstream.Stream, error) {
		return ensure(l, func() (jetstream.Stream, error) { return l.js.Stream(ctx, config.Name) }, func(replicas int) (jetstream.Stream, error) {
			config.Subjects, config.Replicas = []string{t.of(">")}, replicas
			return l.js.CreateStream(ctx, config)
		})
	}
	var errs [4]error
	s.trials, errs[0] = stream(trials, jetstream.StreamConfig{Name: trialsStream, Retention: jetstream.WorkQueuePolicy})
	s.outcomes, errs[1] = stream(outcomes, jetstream.StreamConfig{Name: outcomesStream, Retention: jetstream.WorkQueuePolicy})
	s.inputs, errs[2] = stream(inputs, jetstream.StreamConfig{Name: inputsStream, MaxMsgsPerSubject: 1})
	s.orders, errs[3] = ensure(l, func() (jetstream.KeyValue, error) { return l.js.KeyValue(ctx, ordersBucket) }, func(replicas int) (jetstream.KeyValue, error) {
		return l.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: ordersBucket, Replicas: replicas})
	})
	return s, cmp.Or(errs[:]...)
}

// ensure asks a cluster for three replicas, which outlast the loss of one server. Two would stop at the loss of either.
func ensure[Stream any](l *link, find func() (Stream, error), create func(replicas int) (Stream, error)) (Stream, error) {
	found, err := find()
	if !isGone(err) {
		return found, err
	}
	if l.conn.ConnectedClusterName() != "" {
		found, err = create(3)
		if _, refused := errors.AsType[*jetstream.APIError](err); !refused || isOutage(err) {
			return found, err
		}
		l.log.Warn("the cluster cannot place three replicas, so a stream has one; edit it once three servers are up", "error", err)
	}
	return create(1)
}

func isGone(err error) bool {
	return errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound)
}

// insist is retryFor, and says in the meantime why the broker is being waited for.
func (c *Coordinator) insist(ctx context.Context, timeout time.Duration, try func(context.Context) error) error {
	began := time.Now()
	defer c.setTrouble("")
	return retryFor(ctx, timeout, func(ctx context.Context) error {
		err := try(ctx)
		if err != nil && time.Since(began) >= tryTimeout {
			c.setTrouble("waiting for the broker (" + err.Error() + "); " + brokerRemedy)
		}
		return err
	})
}

// brokerRemedy is for one that takes no write. NATS takes none after a full disk until it restarts, which the built-in one does by itself.
const brokerRemedy = "see that it runs and has room on its disk, and restart your own NATS server if that disk has been full"

func (c *Coordinator) setTrouble(trouble string) {
	c.update(func() bool {
		changed := c.trouble != trouble
		c.trouble = trouble
		return changed
	})
}

// Trouble says why the broker is being waited for, if it is.
func (c *Coordinator) Trouble() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.trouble
}
