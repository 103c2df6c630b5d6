package jobs

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
)

// missedNews is how long a change can go unnoticed when word of it was lost.
const missedNews = time.Second

// Manager is a Store with what is written once for both kinds: reading, waiting and working.
type Manager struct {
	Store
	log *slog.Logger

	listen func()
	stop   context.CancelFunc
	// trouble is why this node's workers cannot use the store, if they cannot.
	trouble atomic.Pointer[error]

	mu       sync.Mutex
	watchers map[string]map[chan struct{}]bool
}

// NewManager starts nothing until it is used.
func NewManager(store Store, log *slog.Logger) *Manager {
	ctx, stop := context.WithCancel(context.Background())
	m := &Manager{Store: store, log: log, stop: stop, watchers: map[string]map[chan struct{}]bool{}}
	m.listen = sync.OnceFunc(func() { store.Listen(ctx, m.hear) })
	return m
}

// Close stops listening to the store.
func (m *Manager) Close() { m.stop() }

// Trouble is the error that keeps this node's workers from going on, or nil.
func (m *Manager) Trouble() error {
	if err := m.trouble.Load(); err != nil {
		return *err
	}
	return nil
}

func (m *Manager) hear(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for watcher := range m.watchers[id] {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
}

func (m *Manager) watch(id string) (news <-chan struct{}, stop func()) {
	m.listen()
	watcher := make(chan struct{}, 1)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watchers[id] == nil {
		m.watchers[id] = map[chan struct{}]bool{}
	}
	m.watchers[id][watcher] = true
	return watcher, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if delete(m.watchers[id], watcher); len(m.watchers[id]) == 0 {
			delete(m.watchers, id)
		}
	}
}

// Follow calls see with the job now, whenever it changes and at least once a second, until it has
// ended. It rides out a store that is away.
func (m *Manager) Follow(ctx context.Context, id string, see func(*Job) error) error {
	news, stop := m.watch(id)
	defer stop()
	for {
		job, err := m.Get(ctx, id)
		if err == nil {
			if err = see(job); err == nil && job.Status.Ended() {
				return nil
			}
		}
		if err != nil && !errors.Is(err, ErrUnavailable) {
			return err
		}
		select {
		case <-news:
		case <-time.After(missedNews):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// readAhead is how many records are asked for at a time, before their size is known.
const readAhead = 32

// Read returns a job's records from a position on: at most count, and no more after maxBytes.
func (m *Manager) Read(ctx context.Context, job *Job, outcome Outcome, from, count, maxBytes int) (records [][]byte, err error) {
	count = min(count, job.Records[outcome]-from)
	for step, size := readAhead, 0; len(records) < count; step = max(1, min(2*step, (maxBytes-size)/(size/len(records)+1))) {
		packed, err := m.Records(ctx, job.ID, outcome, from+len(records), min(step, count-len(records)))
		if err != nil {
			return nil, err
		} else if len(packed) == 0 {
			return nil, ErrNotFound
		}
		for _, data := range packed {
			if data, err = decompressor().DecodeAll(data, nil); err != nil {
				return nil, err
			}
			if size += len(data); size > maxBytes && len(records) > 0 {
				return records, nil
			}
			records = append(records, data)
		}
	}
	return records, nil
}

// With these constant options neither constructor fails.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<18), zstd.WithZeroFrames(true))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

func compress(plain []byte) []byte {
	if plain == nil {
		return nil
	}
	return compressor().EncodeAll(plain, make([]byte, 0, len(plain)/3+64))
}
