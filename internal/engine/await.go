package engine

import (
	"context"
	"time"
)

// Await asks an idle server a question until the answer is yes.
func Await(ctx context.Context, done func() (bool, error)) error {
	const pause = 20 * time.Millisecond
	for {
		if yes, err := done(); yes || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
