package native

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/labstack/echo/v4"

	"forage/core/job"
	"forage/core/tools"
)

const (
	// keepAlive is well within the idle limits of proxies.
	keepAlive = 15 * time.Second
	// stalledReader ends the stream of a client that has stopped reading.
	stalledReader = time.Minute
)

var eventNames = [...]string{job.Done: "page", job.Failure: "page_error", job.Skip: "skipped"}

// eventStream writes server-sent events. Each has the cursor after it as its id, so that a client that
// comes back misses nothing and gets nothing twice.
type eventStream struct {
	out     *bufio.Writer
	control *http.ResponseController
	at      job.Cursor
	state   tools.JobState
	sentAt  time.Time
}

func (r jobRoutes) stream(ctx context.Context, c echo.Context, found *job.Job) error {
	at, err := parseCursor(cmp.Or(c.Request().Header.Get("Last-Event-ID"), c.QueryParam("cursor")))
	if err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no")
	c.Response().WriteHeader(http.StatusOK)
	stream := &eventStream{out: bufio.NewWriterSize(c.Response(), 64<<10), control: http.NewResponseController(c.Response()), at: at}
	return r.Follow(ctx, found, func(current *job.Job) error {
		for outcome, name := range eventNames {
			if err := r.Each(ctx, current, job.Outcome(outcome), stream.at[outcome], func(result json.RawMessage) error {
				stream.at[outcome]++
				return stream.send(name, result)
			}); err != nil {
				return err
			}
		}
		return stream.sendState(tools.StateOf(ctx, current))
	})
}

func (s *eventStream) send(name string, data []byte) error {
	s.sentAt = time.Now()
	if err := s.control.SetWriteDeadline(s.sentAt.Add(stalledReader)); err != nil {
		return err
	}
	_, err := fmt.Fprintf(s.out, "event: %s\nid: %s\ndata: %s\n\n", name, formatCursor(s.at), data)
	return err
}

func (s *eventStream) sendState(state tools.JobState) error {
	if time.Since(s.sentAt) > keepAlive || !reflect.DeepEqual(state, s.state) {
		name := "progress"
		if s.state = state; state.Status.Ended() {
			name = "done"
		}
		data, err := json.Marshal(state)
		if err = cmp.Or(err, s.send(name, data)); err != nil {
			return err
		}
	}
	return cmp.Or(s.out.Flush(), s.control.Flush())
}
