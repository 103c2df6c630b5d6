package fetch

import (
	"context"
	"errors"
	"io"
	"net"
	"syscall"

	"forage/core/fault"
)

// ErrCertificate is the cause of a failure that Options.AllowBadCertificate gets past.
var ErrCertificate = errors.New("untrusted certificate")

// UntrustedCertificate is the caller's error for a bad certificate, on any rung.
func UntrustedCertificate(host, why string) error {
	return fault.New(fault.FetchFailed, "the certificate of %s is not trusted: %s", host, why).WithStage(fault.StageTLS).
		WithHint("Add its authority to SSL_CERT_FILE, or send skip_tls_verification to read the page unverified.").WithCause(ErrCertificate)
}

// certificateError is a handshake that failed only because the certificate is not trusted.
type certificateError struct{ cause error }

func (e *certificateError) Error() string { return e.cause.Error() }

// stagedError marks the step at which a connection failed.
type stagedError struct {
	stage fault.Stage
	cause error
}

func (e *stagedError) Error() string { return e.cause.Error() }
func (e *stagedError) Unwrap() error { return e.cause }

// explain turns whatever the network gave into the caller's error. When ctx has ended it returns
// ctx's error, since only the owner of a deadline knows how to name it.
func explain(ctx context.Context, err error, host string) error {
	if known, ok := errors.AsType[*fault.Error](err); ctx.Err() != nil {
		return ctx.Err()
	} else if ok {
		return known
	}
	if bad, ok := errors.AsType[*certificateError](err); ok {
		return UntrustedCertificate(host, bad.Error())
	}
	stage := fault.StageResponse
	if staged, ok := errors.AsType[*stagedError](err); ok {
		stage = staged.stage
	}
	failure := map[fault.Stage]string{
		fault.StageProxy:    "the proxy did not connect us to",
		fault.StageConnect:  "could not connect to",
		fault.StageTLS:      "the TLS handshake failed with",
		fault.StageResponse: "could not read the response of",
	}[stage]
	return fault.New(fault.FetchFailed, "%s %s: %s", failure, host, cause(err)).WithStage(stage).WithCause(err)
}

// cause leaves out the addresses that net puts in its errors, which may be the operator's.
func cause(err error) string {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection was closed too early"
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return "no answer in time"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	for {
		operation, ok := errors.AsType[*net.OpError](err)
		if !ok {
			return err.Error()
		}
		err = operation.Err
	}
}
