package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"harness/internal/record"
	"harness/internal/trial"
)

// Session is one campaign's use of a pool.
type Session struct {
	*Coordinator
	order Order
	// Outstanding is the trials that an earlier session left with the pool, finished or not.
	Outstanding []record.Trial
	// pending is those whose results have not come.
	pending    []record.Trial
	openInput  func(sha256 string) (*os.File, error)
	deliveries chan jetstream.Msg
	consuming  jetstream.ConsumeContext
	closed     chan struct{}
}

// Delivery is a trial's result. It may be a second one for that trial.
type Delivery struct {
	record.Trial
	Result trial.Result
	// Version is that of the harness that measured.
	Version string
	// Done says that the result is stored or unwanted. Until then it survives a crash.
	Done func()
}

// Open gives a pool its order, or takes up the order that a stopped coordinator
// left. Even with an error it returns a session, which the caller must Leave or Withdraw.
func (c *Coordinator) Open(ctx context.Context, order Order, openInput func(sha256 string) (*os.File, error)) (*Session, error) {
	s := &Session{Coordinator: c, order: order, openInput: openInput, deliveries: make(chan jetstream.Msg), closed: make(chan struct{})}
	if err := s.insist(ctx, 4*tryTimeout, s.resumeOrder); err != nil {
		return s, err
	}
	s.pending = slices.Clone(s.Outstanding)
	return s, s.post(ctx)
}

// post gives the broker the inputs, the queues and the order.
func (s *Session) post(ctx context.Context) error {
	for _, input := range s.order.Inputs {
		if err := s.offer(ctx, input); err != nil {
			return fmt.Errorf("cannot give the broker the input %s: %w", input.Path, err)
		}
	}
	if err := s.insist(ctx, tryTimeout, s.consume); err != nil {
		return err
	}
	return s.postOrder(ctx)
}

// Admit lets the workers that are like an environment take trials.
func (s *Session) Admit(ctx context.Context, like record.Environment) error {
	s.order.Kind, s.order.Programs = like.Kind(), like.Programs
	return s.orRestore(ctx, s.postOrder(ctx))
}

func (s *Session) postOrder(ctx context.Context) error {
	sealed, err := seal(s.secret, orders, s.order)
	if err != nil {
		return err
	}
	return s.insist(ctx, tryTimeout, func(ctx context.Context) error {
		_, err := s.orders.Put(ctx, s.order.Pool, sealed)
		return cmp.Or(s.explain(ctx, err), s.conn.Publish(orders.of(s.order.Pool), nil))
	})
}

// Dismiss keeps the trials from the workers of one name, unless no other would be left.
func (s *Session) Dismiss(ctx context.Context, name string) (bool, error) {
	living, _ := s.living(s.order.Pool)
	if name == "" || s.slots(slices.DeleteFunc(living, func(p Presence) bool { return p.Name == name })) == 0 {
		return false, nil
	}
	s.order.Dismissed = append(slices.Clone(s.order.Dismissed), name)
	return true, s.orRestore(ctx, s.postOrder(ctx))
}

// Enrol waits until each living worker is prepared or has refused, and returns the environment that most of them share.
func (s *Session) Enrol(ctx context.Context) (record.Environment, error) {
	var heard []Presence
	if _, err := s.Living(ctx, s.order.Pool); err != nil {
		return record.Environment{}, err
	}
	if err := s.await(ctx, s.order.Pool, func(living []Presence) bool {
		heard = living
		return len(living) > 0 && !slices.ContainsFunc(living, func(p Presence) bool {
			// One that cannot read the order refuses without naming it.
			return p.State == Refused && p.Order != "" && p.Order != s.order.ID || p.State != Refused && (p.Order != s.order.ID || p.Environment == nil)
		})
	}); err != nil {
		return record.Environment{}, err
	}
	var best Presence
	counts := map[string]int{}
	for _, p := range heard {
		if p.State != Refused {
			counts[p.Kind]++
			if counts[p.Kind] > counts[best.Kind] {
				best = p
			}
		}
	}
	if best.Environment == nil {
		return record.Environment{}, fmt.Errorf("no worker of pool %s can run it. %s says: %s", s.order.Pool, heard[0].Name, heard[0].Message)
	}
	return *best.Environment, nil
}

func (s *Session) slots(living []Presence) (count int) {
	for _, p := range living {
		if p.Order == s.order.ID && p.State != Refused && p.Kind != "" && s.order.admits(p.Kind) && !slices.Contains(s.order.Dismissed, p.Name) {
			count++
		}
	}
	return count
}

// Slots is how many workers take this campaign's trials now.
func (s *Session) Slots() int {
	living, _ := s.living(s.order.Pool)
	return s.slots(living)
}

// Start queues a trial.
func (s *Session) Start(ctx context.Context, t record.Trial) error {
	s.pending = append(s.pending, t)
	return s.orRestore(ctx, s.queue(ctx, t))
}

func (s *Session) queue(ctx context.Context, t record.Trial) error {
	sealed, err := seal(s.secret, trials, assignment{t, s.order.ID})
	if err != nil {
		return err
	}
	// The id keeps a second try from queueing it twice.
	id := jetstream.WithMsgID(rand.Text())
	return s.insist(ctx, tryTimeout, func(ctx context.Context) error {
		_, err := s.js.Publish(ctx, s.order.subject(trials), sealed, id)
		return s.explain(ctx, err)
	})
}

// Next waits for a result. It returns nil instead once the slots are no longer as many as the caller knows.
func (s *Session) Next(ctx context.Context, known int) (*Delivery, error) {
	for silence := time.Tick(s.lease); ; {
		living, changed := s.living(s.order.Pool)
		if s.slots(living) != known {
			return nil, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-changed:
		case <-silence:
			if !s.forgotten(ctx) {
				continue
			}
			if err := s.restore(ctx); err != nil {
				return nil, err
			}
		case message := <-s.deliveries:
			// One whose acknowledgement is lost comes again, and is then unwanted.
			done := func() { _ = message.Ack() }
			o, sender, err := unseal[outcome](s.secret, outcomes, message.Data())
			if _, other := errors.AsType[incompatible](err); other {
				return nil, err
			}
			if err == nil && o.Order == s.order.ID {
				o.Result.Warnings = append(o.Result.Warnings, s.hostWarnings(o)...)
				s.complete(o.Trial)
				return &Delivery{o.Trial, o.Result, sender, done}, nil
			}
			s.log.Warn("dropping a result", "pool", s.order.Pool, "error", err)
			done()
		}
	}
}

// hostWarnings is what only the coordinator can tell of a result's host.
func (s *Session) hostWarnings(o outcome) (warnings []record.Warning) {
	if o.Kind != s.order.Kind {
		warnings = append(warnings, record.Warning{Kind: record.OtherKind, Message: "its host has " + o.Kind})
	}
	sharing := slices.DeleteFunc(s.Workers(), func(p Presence) bool { return p.State == Lost || p.Machine != o.Machine })
	if len(sharing) > 1 || o.Machine == s.bootID {
		warnings = append(warnings, record.Warning{Kind: record.SharedHost, Message: "its worker shares a machine with the coordinator or another worker"})
	}
	return warnings
}

// Leave ends the session and lets the pool go on, for the next to take up.
func (s *Session) Leave() {
	close(s.closed)
	if s.consuming != nil {
		s.consuming.Stop()
	}
}

// Withdraw ends the session and the pending trials, and returns once each living worker's host is clean.
func (s *Session) Withdraw(ctx context.Context) error {
	s.Leave()
	clearing, cancel := context.WithTimeout(ctx, max(s.lease, tryTimeout))
	defer cancel()
	if err := retry(clearing, s.clear); err != nil {
		return fmt.Errorf("the workers could not be told to stop, and will be once the broker is back: %w", err)
	}
	return s.await(ctx, s.order.Pool, func(living []Presence) bool {
		return !slices.ContainsFunc(living, func(p Presence) bool { return p.Order == s.order.ID })
	})
}
