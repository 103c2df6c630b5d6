// Package fault is the one error type that reaches callers, through every interface.
package fault

import (
	"errors"
	"fmt"
)

// Error is a failure that a caller can act on. Its text never holds a secret.
type Error struct {
	Reason  Reason
	Message string
	// Hint names the setting, option or step that fixes the failure, if there is one.
	Hint string
	// Stage says where a fetch failed when the reason alone does not.
	Stage Stage
	cause error
}

// New makes an Error with a formatted message.
func New(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets the hint and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithStage sets the stage and returns e.
func (e *Error) WithStage(stage Stage) *Error {
	e.Stage = stage
	return e
}

// WithCause keeps err for logs and errors.Is, without showing it to the caller.
func (e *Error) WithCause(err error) *Error {
	e.cause = err
	return e
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// From finds the Error in err's chain. Any other error is ours to fix, so its text stays private.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return New(Internal, "internal error").WithHint("The server's log has the cause.").WithCause(err)
}

// Is reports whether err is an Error with the given reason.
func Is(err error, reason Reason) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Reason == reason
}
