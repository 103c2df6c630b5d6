package pdf

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly/imports"
	"github.com/tetratelabs/wazero/api"

	"forage/core/fault"
)

const (
	// fileTime bounds a whole file.
	fileTime = 5 * time.Minute
	// scratchSize is room for a call's results; longer strings read as empty.
	scratchSize = 16 << 10
)

// handle is an address in the sandbox's memory, or any other 32-bit argument or result.
type handle = uint64

type function interface {
	CallWithStack(ctx context.Context, stack []uint64) error
}

// sandbox calls PDFium's C API. It keeps its first failure, after which every call returns zero.
//
// go-pdfium's own wrappers take no context, and allocate in the sandbox for each call, which makes
// several calls of one. Reading a page takes thousands.
type sandbox struct {
	ctx       context.Context
	stop      context.CancelCauseFunc
	stepTime  time.Duration
	stepTimer *time.Timer
	fileTimer *time.Timer
	lookUp    func(name string) function
	functions map[string]function
	memory    api.Memory
	stack     [8]uint64
	scratch   handle
	err       error
}

// sameType asserts that value has the type of the first argument, which cannot be named here.
func sameType[T any](_ T, value any) T { return value.(T) }

func newSandbox(ctx context.Context, instance pdfium.Pdfium, stepTime time.Duration) *sandbox {
	module := sameType(imports.NewModule(nil), reflect.ValueOf(instance.GetImplementation()).Elem().FieldByName("Module").Interface())
	s := &sandbox{
		lookUp:    func(name string) function { return module.ExportedFunction(name) },
		stepTime:  stepTime,
		functions: map[string]function{},
		memory:    module.Memory().(api.Memory),
	}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.stepTimer = time.AfterFunc(stepTime, func() {
		s.stop(fault.New(fault.ContentTooComplex, "one page of the PDF takes more than %v to read", stepTime))
	})
	s.fileTimer = time.AfterFunc(fileTime, func() {
		s.stop(fault.New(fault.ContentTooComplex, "the PDF takes more than %v to read", fileTime))
	})
	s.scratch = s.allocate(scratchSize)
	return s
}

func (s *sandbox) release() {
	s.stepTimer.Stop()
	s.fileTimer.Stop()
	s.stop(nil)
}

func (s *sandbox) beginStep() { s.stepTimer.Reset(s.stepTime) }

func (s *sandbox) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// call64 returns the whole result slot, for functions that return a double.
func (s *sandbox) call64(name string, arguments ...handle) uint64 {
	if s.err != nil {
		return 0
	}
	fn := s.functions[name]
	if fn == nil {
		fn = s.lookUp(name)
		s.functions[name] = fn
	}
	copy(s.stack[:], arguments)
	if err := fn.CallWithStack(s.ctx, s.stack[:]); err != nil {
		s.fail(s.explain(err))
		return 0
	}
	return s.stack[0]
}

func (s *sandbox) call(name string, arguments ...handle) handle {
	return handle(uint32(s.call64(name, arguments...)))
}

func (s *sandbox) callInt(name string, arguments ...handle) int {
	return int(int32(s.call64(name, arguments...)))
}

func (s *sandbox) explain(err error) error {
	if cause := context.Cause(s.ctx); fault.Is(cause, fault.ContentTooComplex) || errors.Is(cause, errClosed) {
		return cause
	}
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	// PDFium aborts when memory runs out. Its buffers double, so that happens well before the limit.
	if s.memory.Size() > maxMemory/4 {
		return outOfMemory().WithCause(err)
	}
	return fault.New(fault.BrokenDocument, "the PDF is damaged: its content cannot be read").WithCause(err)
}

func outOfMemory() *fault.Error {
	return fault.New(fault.ContentTooComplex, "the PDF needs more than %d MB of memory to read", maxMemory>>20)
}

func (s *sandbox) allocate(size int) handle {
	address := s.call("malloc", handle(min(size, maxMemory)))
	if address == 0 {
		s.fail(outOfMemory())
	}
	return address
}

// bytes is a view of the sandbox's memory, valid until the next call.
func (s *sandbox) bytes(address handle, size int) []byte {
	view, _ := s.memory.Read(uint32(address), uint32(size))
	return view
}

// float is the i-th float that the last call wrote to scratch.
func (s *sandbox) float(i int) float64 {
	value, _ := s.memory.ReadFloat32Le(uint32(s.scratch) + uint32(4*i))
	if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
		return 0
	}
	return float64(value)
}

// rect calls a function whose last parameter is an FS_RECTF to fill.
func (s *sandbox) rect(name string, arguments ...handle) rect {
	var all [4]handle
	if s.call(name, append(append(all[:0], arguments...), s.scratch)...) == 0 {
		return rect{}
	}
	return newRect(s.float(0), s.float(1), s.float(2), s.float(3))
}

// buffer calls a function whose last parameters are a buffer and its size, and which returns the size used.
func (s *sandbox) buffer(name string, arguments ...handle) []byte {
	size := s.callInt(name, append(arguments, s.scratch, scratchSize)...)
	if size <= 0 || size > scratchSize {
		return nil
	}
	return s.bytes(s.scratch, size)
}

func (s *sandbox) narrowString(name string, arguments ...handle) string {
	return strings.ToValidUTF8(strings.TrimRight(string(s.buffer(name, arguments...)), "\x00"), "")
}

func (s *sandbox) wideString(name string, arguments ...handle) string {
	data := s.buffer(name, arguments...)
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(string(utf16.Decode(units)), "\x00", "")), " ")
}
