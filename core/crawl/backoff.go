package crawl

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"time"

	"forage/core/fault"
)

const (
	firstBackoff = 250 * time.Millisecond
	// throttleRetries is apart from the operator's retries: being told to wait is no failure.
	throttleRetries = 5
	// longestRest is the most that a crawl waits for a host. Told to wait longer, it fails the host's
	// pages unasked for that long, and so still finishes.
	longestRest = 10 * time.Minute
	// maxGivenUp pages in a row close the host in the same way.
	maxGivenUp = 8
)

// refusal is a response with an error status.
type refusal struct {
	failure    *fault.Error
	status     int
	retryAfter time.Duration
}

func (r *refusal) Error() string { return r.failure.Error() }
func (r *refusal) Unwrap() error { return r.failure }

func statusError(from *url.URL, status int, retryAfter time.Duration) *refusal {
	failure := fault.New(fault.SiteStatus(status), "%s answered %d %s", from.Hostname(), status, http.StatusText(status)).WithStage(fault.StageResponse)
	if retryAfter > 0 {
		failure.Hint = "The site asks to wait " + retryAfter.Round(time.Second).String() + "."
	}
	return &refusal{failure, status, retryAfter}
}

// isThrottle reports an answer that is about our pace, and not about the page.
func (r *refusal) isThrottle() bool {
	return r.status == http.StatusTooManyRequests || (r.status == http.StatusServiceUnavailable && r.retryAfter > 0)
}

func (s *step) mayRetry(err error) bool {
	if s.Tries >= s.Retries {
		return false
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status == http.StatusRequestTimeout || (refused.status >= http.StatusInternalServerError && refused.status != http.StatusNotImplemented)
	}
	failure := fault.From(err)
	return failure.Reason == fault.TooManyRequests ||
		(failure.Reason == fault.FetchFailed && (failure.Stage == fault.StageConnect || failure.Stage == fault.StageResponse || failure.Stage == fault.StageProxy))
}

// retry puts the task back after a passing failure, and returns any other.
func (s *step) retry(err error) error {
	backoff := firstBackoff << min(s.Tries, 8)
	switch refused, ok := errors.AsType[*refusal](err); {
	case err == nil:
		return nil
	case ok && refused.isThrottle():
		rest := cmp.Or(refused.retryAfter, 2*backoff)
		s.warn("throttle", "%s asked the crawl to slow down.", s.target.Host)
		if rest > longestRest || (s.Tries >= throttleRetries && s.host.givenUp.Add(1) >= maxGivenUp) {
			s.host.closed.Store(&closure{err, time.Now().Add(max(rest, longestRest))})
		}
		if rest > longestRest {
			return err
		}
		if s.report.Rest = rest; s.Tries >= throttleRetries {
			return err
		}
	case s.mayRetry(err):
		s.report.After = backoff
	default:
		return err
	}
	s.Tries++
	s.report.Again, s.report.Records, s.report.Tasks = s.encode(), nil, nil
	return nil
}

type closure struct {
	cause error
	until time.Time
}

func (h *host) closure() error {
	if closed := h.closed.Load(); closed != nil && time.Now().Before(closed.until) {
		cause := fault.From(closed.cause)
		return fault.New(cause.Reason, "the page was not asked for, because %s", cause.Message).WithHint("%s", cause.Hint)
	}
	return nil
}

func (h *host) served() { h.givenUp.Store(0) }
