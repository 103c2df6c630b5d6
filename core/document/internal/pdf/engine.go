// Package pdf reads the words of a PDF with PDFium, which runs in a WebAssembly sandbox.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"forage/core/document/internal/tree"
)

const (
	// maxMemory bounds one sandbox, the file included, and mostSandboxes how many run at once.
	maxMemory     = 512 << 20
	mostSandboxes = 8
	wasmPageSize  = 64 << 10
)

var errClosed = errors.New("the PDF engine is closed")

// Engine holds PDFium's compiled code. Each file gets a new sandbox, with no access to files or
// the network, so nothing that one file does can reach another.
type Engine struct {
	// StepTime bounds opening a file, and each page. A dense page takes about 50 ms.
	StepTime time.Duration
	cacheDir string
	// life ends at Close, which stops the sandboxes and then waits for users.
	life  context.Context
	end   context.CancelFunc
	mutex sync.Mutex
	users sync.WaitGroup
	slots chan struct{}
	// waiting counts the files that wait for a slot.
	waiting  atomic.Int32
	memories memories

	start, freeing sync.Once
	started        chan struct{}
	cache          wazero.CompilationCache
	pool           pdfium.Pool
	err            error
}

// NewEngine starts nothing yet. Compiled code is kept in cacheDir, unless that is "".
func NewEngine(cacheDir string) *Engine {
	life, end := context.WithCancel(context.Background())
	return &Engine{
		StepTime: 20 * time.Second, cacheDir: cacheDir, life: life, end: end, started: make(chan struct{}),
		slots: make(chan struct{}, min(max(runtime.GOMAXPROCS(0), 2), mostSandboxes)),
	}
}

// Warm waits for the engine to start. Starting goes on if ctx ends first.
func (e *Engine) Warm(ctx context.Context) error {
	e.start.Do(func() { go e.compile() })
	select {
	case <-e.started:
		return e.err
	case <-ctx.Done():
		return ctx.Err()
	case <-e.life.Done():
		return errClosed
	}
}

func (e *Engine) compile() {
	defer close(e.started)
	if e.cacheDir != "" {
		if e.cache, e.err = wazero.NewCompilationCacheWithDir(e.cacheDir); e.err == nil {
			if e.pool, e.err = e.newPool(e.cache); e.err == nil {
				return
			}
		}
		slog.Warn("the PDF engine's cache is unusable, so each start compiles anew", "folder", e.cacheDir, "error", e.err)
	}
	e.pool, e.err = e.newPool(nil)
}

func (e *Engine) newPool(cache wazero.CompilationCache) (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemory / wasmPageSize).
		// This nearly doubles PDFium's time. Without it a long loop could not be stopped, and
		// would stall every goroutine at the next garbage collection.
		WithCloseOnContextDone(true)
	if cache != nil {
		config = config.WithCompilationCache(cache)
	}
	ctx := experimental.WithMemoryAllocator(context.Background(), e.memories.allocator())
	pool, err := webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), 4)),
		MaxTotal:      mostSandboxes,
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(), // The default mounts the host's root.
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
	if err != nil {
		return nil, fmt.Errorf("start the PDF engine: %w", err)
	}
	return pool, nil
}

// withSandbox runs use in a new sandbox, when one may start.
func (e *Engine) withSandbox(ctx context.Context, use func(*sandbox) error) error {
	if err := e.Warm(ctx); err != nil {
		return err
	}
	e.waiting.Add(1)
	select {
	case e.slots <- struct{}{}:
		e.waiting.Add(-1)
		return e.inSlot(ctx, use)
	case <-ctx.Done():
		e.waiting.Add(-1)
		return ctx.Err()
	}
}

// withSpareSandbox is withSandbox, but does nothing if none is free.
func (e *Engine) withSpareSandbox(ctx context.Context, use func(*sandbox) error) error {
	select {
	case e.slots <- struct{}{}:
		return e.inSlot(ctx, use)
	default:
		return nil
	}
}

func (e *Engine) inSlot(ctx context.Context, use func(*sandbox) error) (err error) {
	defer func() { <-e.slots }()
	defer tree.Recover("PDF", &err)
	e.mutex.Lock()
	if e.life.Err() != nil {
		e.mutex.Unlock()
		return errClosed
	}
	e.users.Add(1)
	e.mutex.Unlock()
	defer e.users.Done()

	instance, err := e.pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return fmt.Errorf("start a PDF sandbox: %w", err)
	}
	box := newSandbox(ctx, instance, e.StepTime)
	defer e.memories.release(&box.bytes(0, 1)[0])
	defer instance.Close()
	defer box.release()
	defer context.AfterFunc(e.life, func() { box.stop(errClosed) })()
	return use(box)
}

// Close stops the conversions under way and frees the engine.
func (e *Engine) Close() error {
	e.mutex.Lock()
	e.end()
	e.mutex.Unlock()
	e.users.Wait()
	e.start.Do(func() { e.err = errClosed; close(e.started) })
	select {
	case <-e.started:
		return e.free()
	default:
		// Compiling cannot be interrupted, and shutting down should not wait for it.
		go func() { <-e.started; _ = e.free() }()
		return nil
	}
}

func (e *Engine) free() (err error) {
	e.freeing.Do(func() {
		if e.pool != nil {
			err = e.pool.Close()
		}
		if e.cache != nil {
			err = errors.Join(err, e.cache.Close(context.Background()))
		}
	})
	return err
}
