package fetch

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const firstBackoff = 200 * time.Millisecond

// withRetries repeats a request that failed for a passing reason, while the wait fits the deadline.
func (v *Visit) withRetries(ctx context.Context, target *url.URL, known Validators) (*Response, error) {
	config := &v.client.config
	for attempt := 0; ; attempt++ {
		response, err := v.once(ctx, target, known)
		if attempt == config.Retries || v.options.NoRetries || v.options.Method != "" || !isPassing(response, err) {
			return response, err
		}
		backoff := firstBackoff << attempt
		wait := min(backoff/2+rand.N(backoff/2), config.MaxRetryWait)
		if err == nil {
			wait = max(wait, RetryAfter(response.Header, time.Now()))
		}
		// Asking again sooner than the site said would be rude, so its answer stands.
		if deadline, ok := ctx.Deadline(); wait > config.MaxRetryWait || (ok && wait >= time.Until(deadline)) {
			return response, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func isPassing(response *Response, err error) bool {
	if err != nil {
		return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	}
	switch response.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// RetryAfter is how long a response asks us to wait, or 0.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(0, at.Sub(now))
	}
	return 0
}
