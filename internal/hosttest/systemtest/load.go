package systemtest

import (
	"testing"
	"time"

	"harness/internal/hosttest"
)

// Load sends transactions until it is stopped, or one fails.
type Load interface {
	Failed() <-chan struct{}
	Stop(grace time.Duration) error
}

// StopWhen stops a load once something has happened. If a transaction fails first, it returns the cause.
func StopWhen(t testing.TB, load Load, what string, happened func() bool) error {
	t.Helper()
	hosttest.Await(t, what, func() bool {
		select {
		case <-load.Failed():
			return true
		default:
			return happened()
		}
	})
	return load.Stop(time.Minute)
}
