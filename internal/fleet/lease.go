package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"harness/internal/record"
	"harness/internal/trial"
)

func (j *job) takeTrials(ctx context.Context, bench *trial.Bench) error {
	var queue jetstream.Consumer
	for ctx.Err() == nil {
		// A short wait limits the cost of a request that a restarted broker has forgotten.
		waiting, cancel := context.WithTimeout(ctx, 2*heartbeat)
		var message jetstream.Msg
		var err error
		if queue == nil {
			queue, err = j.js.Consumer(waiting, trialsStream, j.order.consumer())
		}
		if err == nil {
			message, err = queue.Next(jetstream.FetchContext(waiting))
		}
		cancel()
		switch {
		case err == nil:
			if err := j.take(ctx, bench, message, queue.CachedInfo().Config.AckWait); err != nil {
				j.handBack(ctx, message)
				if _, other := errors.AsType[incompatible](err); other {
					return err
				}
				j.awaitRecovery(ctx, bench, err)
			}
		case !errors.Is(err, nats.ErrTimeout):
			// The queue is away, or about to go with its order.
			queue = nil
			_ = sleep(ctx, retryDelay)
		}
	}
	return ctx.Err()
}

// handBack queues a trial afresh, since a redelivery would count as a worker's death.
func (j *job) handBack(ctx context.Context, message jetstream.Msg) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), heartbeat)
	defer cancel()
	// If this fails, the lease runs out instead.
	if _, err := j.js.Publish(ctx, message.Subject(), message.Data()); err == nil {
		_ = message.DoubleAck(ctx)
	}
}

// awaitRecovery takes no trial until the host is fit again, say once its disk has room.
func (j *job) awaitRecovery(ctx context.Context, bench *trial.Bench, cause error) {
	for cause != nil && ctx.Err() == nil {
		j.refuse(cause)
		if sleep(ctx, 2*heartbeat) == nil {
			cause = bench.Recheck(ctx)
		}
	}
	j.idle(func(p *Presence) { p.Message = "" })
}

// take holds a trial's lease until the broker has its outcome.
func (j *job) take(ctx context.Context, bench *trial.Bench, message jetstream.Msg, lease time.Duration) error {
	a, _, err := unseal[assignment](j.secret, trials, message.Data())
	if errors.Is(err, errForged) || err == nil && a.Order != j.order.ID {
		j.log.Warn("dropping a trial that the coordinator did not send")
		_ = message.Term() // If it comes again, it is dropped again.
		return nil
	}
	delivery, deliveryErr := message.Metadata()
	if err := cmp.Or(err, deliveryErr); err != nil {
		return err
	}
	holding, release := context.WithCancel(ctx)
	defer release()
	go func() {
		for sleep(holding, lease/4) == nil {
			_ = message.InProgress() // If the lease runs out meanwhile, the first result counts.
		}
	}()
	o := outcome{assignment: a, Kind: j.kind, Machine: j.bootID}
	if delivery.NumDelivered > maxDeliveries {
		o.Result = failedResult(a.Trial, record.Lost, fmt.Sprintf("the trial was given up, because %d times the worker that took it died or was cut off", maxDeliveries))
	} else {
		if o.Result, err = j.measure(ctx, bench, a.Trial); err != nil {
			return err
		}
		j.idle(func(p *Presence) { o.Result.Host, p.Runs = p.Name, p.Runs+1 })
	}
	if err := j.send(ctx, o); err != nil {
		return err
	}
	// Without the acknowledgement another worker would make the trial again, for nothing. A broker that has lost its store never answers it.
	limited, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	_ = retry(limited, message.DoubleAck)
	return nil
}

// measure gives an error where the trial is not to blame, and another worker should make it.
func (j *job) measure(ctx context.Context, bench *trial.Bench, t record.Trial) (trial.Result, error) {
	result, err := bench.Measure(ctx, t.Config, t.Seed, j.reporter(t.Config))
	switch {
	case errors.Is(err, syscall.ENOSPC) && bench.Recheck(ctx) == nil:
		// The disk has room without the trial's files, so it would fill every worker's in turn.
		return failedResult(t, record.Broken, "the trial filled the disk: "+err.Error()), nil
	case err == nil && result.Fault != nil && result.Fault.Kind == record.Broken:
		// A broken host would fail every trial of the pool, as fast as it could take them.
		err = bench.Recheck(ctx)
	}
	return result, err
}

func failedResult(t record.Trial, kind record.FaultKind, reason string) trial.Result {
	return trial.Result{Run: record.Run{Config: t.Config, Seed: t.Seed, Started: time.Now(), Fault: &record.Fault{Kind: kind, Reason: reason}}}
}

func (j *job) send(ctx context.Context, o outcome) error {
	sealed, err := seal(j.secret, outcomes, o)
	if err == nil && int64(len(sealed)) > j.conn.MaxPayload() {
		o.Result.Trace = nil
		o.Result.Warnings = append(o.Result.Warnings, record.Warning{Kind: record.NoTraces, Message: "the traces were too large for the broker; raise its max_payload"})
		sealed, err = seal(j.secret, outcomes, o)
	}
	if err != nil {
		return err
	}
	for {
		limited, cancel := context.WithTimeout(ctx, tryTimeout)
		err := retry(limited, func(ctx context.Context) error {
			_, err := j.js.Publish(ctx, j.order.subject(outcomes), sealed)
			return err
		})
		cancel()
		if _, refused := errors.AsType[*jetstream.APIError](err); !refused && !isOutage(err) {
			j.idle(func(p *Presence) { p.Message = "" })
			return err
		}
		// Measuring again would only lose another result.
		j.refuse(errors.New("the broker does not take its result; " + brokerRemedy))
		if err := sleep(ctx, retryDelay); err != nil {
			return err
		}
	}
}
