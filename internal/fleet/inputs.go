package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"harness/internal/quantity"
	"harness/internal/record"
)

// An input is a message for each part. NATS's object store would send a whole file without waiting, and its server drops what it cannot keep up with.
const (
	// partSize is within a server's default limit on a message.
	partSize = 512 * quantity.KiB
	// partsInFlight bounds the memory that a transfer takes.
	partsInFlight = 8
	// partTimeout only ends a transfer that has hung.
	partTimeout = 30 * time.Second
)

func partSubject(pool string, input record.Input, part int64) string {
	return fmt.Sprintf("%s.%s.%d", inputs.of(pool), input.SHA256, part)
}

func parts(input record.Input) int64 { return int64((input.Size + partSize - 1) / partSize) }

// offer gives the broker the parts that it lacks.
func (s *Session) offer(ctx context.Context, input record.Input) error {
	file, err := s.openInput(input.SHA256)
	if err != nil {
		return err
	}
	defer file.Close()
	sending, limited := errgroup.WithContext(ctx)
	sending.SetLimit(partsInFlight)
	for part := int64(0); part < parts(input) && limited.Err() == nil; part++ {
		sending.Go(func() error {
			return s.insist(limited, partTimeout, func(ctx context.Context) error { return s.offerPart(ctx, file, input, part) })
		})
	}
	return cmp.Or(sending.Wait(), ctx.Err())
}

func (s *Session) offerPart(ctx context.Context, file *os.File, input record.Input, part int64) error {
	subject := partSubject(s.order.Pool, input, part)
	_, err := s.inputs.GetLastMsgForSubject(ctx, subject)
	if isGone(err) {
		return errForgotten
	}
	if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return err
	}
	start := quantity.Bytes(part) * partSize
	data := make([]byte, min(partSize, input.Size-start))
	if _, err := file.ReadAt(data, int64(start)); err != nil {
		// Wrapped, the end of a file would pass for that of a connection.
		return fmt.Errorf("cannot read it: %s", err.Error())
	}
	_, err = s.js.Publish(ctx, subject, data)
	return err
}

// fetch goes on after an outage from the part that it was at.
func (j *job) fetch(ctx context.Context, input record.Input) error {
	contents, feed := io.Pipe()
	defer contents.Close()
	go func() { feed.CloseWithError(j.download(ctx, input, feed)) }()
	return j.machine.StoreInput(input.SHA256, contents)
}

// download asks for several parts at once, or each would wait for the network's delay.
func (j *job) download(ctx context.Context, input record.Input, to io.Writer) error {
	var stream jetstream.Stream
	err := retry(ctx, func(ctx context.Context) (err error) {
		stream, err = j.js.Stream(ctx, inputsStream)
		return err
	})
	for first := int64(0); first < parts(input) && err == nil; first += partsInFlight {
		messages := make([]*jetstream.RawStreamMsg, min(partsInFlight, parts(input)-first))
		asking, limited := errgroup.WithContext(ctx)
		for i := range messages {
			asking.Go(func() error {
				return retryFor(limited, partTimeout, func(ctx context.Context) (err error) {
					messages[i], err = stream.GetLastMsgForSubject(ctx, partSubject(j.pool, input, first+int64(i)))
					return err
				})
			})
		}
		err = asking.Wait()
		for i := 0; i < len(messages) && err == nil; i++ {
			_, err = to.Write(messages[i].Data)
		}
	}
	return err
}
