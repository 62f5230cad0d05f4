package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"harness/internal/quantity"
	"harness/internal/record"
)

const (
	// An input is stored in parts of this size. NATS's client sends a whole object without waiting, and its server drops what it cannot keep up with.
	partSize = 8 * quantity.MiB
	// partTimeout only ends a transfer that has hung.
	partTimeout = 2 * time.Minute
)

func partName(pool string, input record.Input, part int64) string {
	return fmt.Sprintf("%s/%s/%d", pool, input.SHA256, part)
}

func parts(input record.Input) int64 { return int64((input.Size + partSize - 1) / partSize) }

// offer gives the broker the parts that it lacks.
func (s *Session) offer(ctx context.Context, input record.Input) error {
	file, err := s.openInput(input.SHA256)
	if err != nil {
		return err
	}
	defer file.Close()
	for part := int64(0); part < parts(input) && err == nil; part++ {
		err = s.insist(ctx, partTimeout, func(ctx context.Context) error { return s.offerPart(ctx, file, input, part) })
	}
	return err
}

func (s *Session) offerPart(ctx context.Context, file *os.File, input record.Input, part int64) error {
	name := partName(s.order.Pool, input, part)
	if _, err := s.inputs.GetInfo(ctx, name); !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err
	}
	_, err := s.inputs.Put(ctx, jetstream.ObjectMeta{Name: name}, io.NewSectionReader(file, part*int64(partSize), int64(partSize)))
	return err
}

// fetch goes on after an outage from the part that it was at.
func (j *job) fetch(ctx context.Context, input record.Input) error {
	contents, feed := io.Pipe()
	defer contents.Close()
	// An object's own Read outlasts a cancellation, until its deadline.
	defer context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })()
	go func() {
		var err error
		for part := int64(0); part < parts(input) && err == nil; part++ {
			var data []byte
			err = retryFor(ctx, partTimeout, func(ctx context.Context) error {
				bucket, err := j.js.ObjectStore(ctx, inputsBucket)
				if err == nil {
					data, err = bucket.GetBytes(ctx, partName(j.pool, input, part))
				}
				return err
			})
			if err == nil {
				_, err = feed.Write(data)
			}
		}
		feed.CloseWithError(err)
	}()
	return j.machine.StoreInput(input.SHA256, contents)
}
