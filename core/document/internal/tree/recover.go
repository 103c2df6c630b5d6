package tree

import (
	"errors"
	"fmt"
	"runtime/debug"

	"forage/core/fault"
)

// ErrPanic is in the chain of an error that Recover made.
var ErrPanic = errors.New("panic")

// Recover is deferred to turn a panic into an error. Libraries read untrusted bytes here, and
// one file must not take the server down.
func Recover(kind string, err *error) {
	if cause := recover(); cause != nil {
		*err = fault.New(fault.BrokenDocument, "the %s file cannot be read", kind).
			WithCause(fmt.Errorf("%w: %v\n%s", ErrPanic, cause, debug.Stack()))
	}
}
