// Package refusal marks the errors that a request's sender can mend, so that the
// API can tell them from the daemon's own failures. It imports nothing from the project.
package refusal

import "errors"

// The kinds of refusal, for errors.Is.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
	ErrBadInput = errors.New("bad input")
)

// NotFound marks an error about a name that nothing has.
func NotFound(cause error) error { return marked{ErrNotFound, cause} }

// Conflict marks an error about a request that the present state rules out.
func Conflict(cause error) error { return marked{ErrConflict, cause} }

// BadInput marks an error about input that cannot work here.
func BadInput(cause error) error { return marked{ErrBadInput, cause} }

// marked has the words of its cause alone.
type marked struct{ kind, cause error }

func (m marked) Error() string   { return m.cause.Error() }
func (m marked) Unwrap() []error { return []error{m.kind, m.cause} }
