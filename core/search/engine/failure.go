package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"forage/core/fault"
	"forage/core/fetch"
)

// Problem is why an engine gave no answer: `code` on the wire.
type Problem string

// The problems.
const (
	Blocked      Problem = "blocked"
	RateLimited  Problem = "rate_limited"
	Unrecognised Problem = "layout_not_recognised"
	Unauthorized Problem = "unauthorized"
	// Refused is an engine that does not take this query, and may well take the next.
	Refused     Problem = "query_refused"
	HTTPError   Problem = "http_error"
	Unreachable Problem = "unreachable"
	Offline     Problem = "offline"
	Timeout     Problem = "timeout"
	OffTopic    Problem = "off_topic"
	// Paced is an engine that was not asked, as that would have passed its rate limit.
	Paced Problem = "paced"
	// Resting is an engine that was not asked, as its circuit breaker is open.
	Resting Problem = "circuit_open"
)

// Failure is an engine's failure. Its text never holds a key.
type Failure struct {
	Problem Problem `json:"problem"`
	Message string  `json:"message"`
	// Rest is how long the engine should be left alone, if that is known.
	Rest time.Duration `json:"rest,omitempty"`
}

func (f *Failure) Error() string { return f.Message }

// Fail makes a Failure.
func Fail(problem Problem, format string, args ...any) *Failure {
	return &Failure{Problem: problem, Message: fmt.Sprintf(format, args...)}
}

// challengeRest is about how long a block by address is reported to last.
const challengeRest = time.Hour

func challenge() *Failure {
	return &Failure{Problem: Blocked, Message: "answered with a bot check", Rest: challengeRest}
}

func unrecognised() *Failure {
	return Fail(Unrecognised, "answered in a layout that is not recognised")
}

// FailureOf classifies any error of a request.
func FailureOf(err error) *Failure {
	if known, ok := errors.AsType[*Failure](err); ok {
		return known
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return Fail(Timeout, "did not answer in time")
	case fault.Is(err, fault.Offline):
		return Fail(Offline, "was not asked, as forage is offline")
	}
	return Fail(Unreachable, "was not reached: %s", fault.From(err).Message)
}

// statusFailure is nil for a successful status.
func statusFailure(response *fetch.Response, keyed bool) *Failure {
	status := response.Status
	failure := Fail(HTTPError, "%s", joined(": ", fmt.Sprintf("answered HTTP %d", status), errorMessage(response.Body)))
	failure.Rest = fetch.RetryAfter(response.Header, time.Now())
	switch {
	case status < http.StatusMultipleChoices:
		return nil
	case response.Header.Get("X-Ratelimit-Remaining") == "0", status == http.StatusTooManyRequests:
		reset, _ := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64)
		failure.Problem, failure.Rest = RateLimited, cmp.Or(failure.Rest, max(0, time.Until(unixDate(reset).At)))
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden && keyed:
		failure.Problem = Unauthorized
	case status == http.StatusForbidden:
		failure.Problem = Blocked
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity, status == http.StatusRequestURITooLong:
		failure.Problem = Refused
	}
	return failure
}

// errorMessage finds the sentence in the error bodies of the APIs that we call.
func errorMessage(body []byte) string {
	if !gjson.ValidBytes(body) {
		return ""
	}
	for _, path := range []string{"error.info", "error.message", "error.detail", "detail.error", "error_message", "message", "error"} {
		if value := gjson.GetBytes(body, path); value.Type == gjson.String {
			return value.Str
		}
	}
	return ""
}

// throttledBy counts the given statuses as a rate limit, for an engine that does not use 429.
func throttledBy(response *fetch.Response, err error, status int) error {
	if failure, ok := errors.AsType[*Failure](err); ok && response != nil && response.Status == status {
		failure.Problem = RateLimited
	}
	return err
}
