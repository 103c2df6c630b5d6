package app

import (
	"io"
	"sync"
	"time"
)

// logInterval is the longest that a line waits. A system call for each line would be a fifth of a cache hit.
const logInterval = 2 * time.Millisecond

// logBuffer writes a line at once, unless it closely follows another: such lines go out together.
type logBuffer struct {
	to io.Writer

	mu        sync.Mutex
	waiting   []byte
	writtenAt time.Time
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == 0 {
		if time.Since(b.writtenAt) > logInterval {
			b.writtenAt = time.Now()
			return b.to.Write(line)
		}
		time.AfterFunc(logInterval, b.flush)
	}
	b.waiting = append(b.waiting, line...)
	return len(line), nil
}

func (b *logBuffer) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) > 0 {
		// There is nowhere to report that the log cannot be written.
		_, _ = b.to.Write(b.waiting)
		b.waiting, b.writtenAt = b.waiting[:0], time.Now()
	}
}
