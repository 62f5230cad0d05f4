package trial

import (
	"context"
	"errors"
	"sync"
	"time"
)

// idleTimeout is how long a server is kept with no trial. It is far more than a scheduler takes to choose one.
const idleTimeout = 30 * time.Second

// A keeper holds a boot from one trial to the next, and ends it if none comes.
type keeper struct {
	timeout time.Duration

	mu sync.Mutex
	// boot is nil while a trial has it, and when there is none.
	boot   *boot
	expiry *time.Timer
	// closeErr is from a boot that expired, and is reported by the next call.
	closeErr error
}

func (k *keeper) keep(ctx context.Context, b *boot) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var expiry *time.Timer
	expiry = time.AfterFunc(k.timeout, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.expiry == expiry {
			k.closeErr = b.system.Close(ctx, nil)
			k.boot, k.expiry = nil, nil
		}
	})
	k.boot, k.expiry = b, expiry
}

// take makes any boot the caller's to keep or close.
func (k *keeper) take() (*boot, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.expiry != nil {
		k.expiry.Stop()
	}
	b, err := k.boot, k.closeErr
	k.boot, k.expiry, k.closeErr = nil, nil, nil
	return b, err
}

// drop returns once no server is left.
func (k *keeper) drop(ctx context.Context) error {
	b, err := k.take()
	if b == nil {
		return err
	}
	return errors.Join(err, b.system.Close(ctx, nil))
}
