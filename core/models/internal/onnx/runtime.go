//go:build (linux || darwin) && (amd64 || arm64) && !static

package onnx

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Supported is false in a build that cannot load libraries.
const Supported = true

const (
	// apiVersion is that of ONNX Runtime 1.21, the first to find weights for a graph that is not in a file.
	apiVersion = 21
	logFatal   = 4
)

// Runtime is the library's C interface. It and its sessions last as long as the process.
type Runtime struct {
	env, cpu uintptr

	errorMessage     func(status uintptr) string
	createEnv        func(logLevel int32, name string, env *uintptr) uintptr
	disableTelemetry func(env uintptr) uintptr
	createSession    func(env uintptr, model []byte, size int, options uintptr, session *uintptr) uintptr
	run              func(session, options uintptr, inputNames []*byte, inputs []uintptr, inputCount int, outputNames []*byte, outputCount int, output *uintptr) uintptr
	createOptions    func(options *uintptr) uintptr
	disableShapeMemo func(options uintptr) uintptr
	setThreads       func(options uintptr, count int32) uintptr
	createTensor     func(memory uintptr, data []int64, size int, shape []int64, rank int, elementType int32, value *uintptr) uintptr
	tensorData       func(value uintptr, data **float32) uintptr
	createCPUMemory  func(allocator, memoryType int32, memory *uintptr) uintptr
	releaseStatus    func(status uintptr)
	releaseValue     func(value uintptr)
	releaseOptions   func(options uintptr)
	setOption        func(options uintptr, key, value string) uintptr
}

// Load opens the shared library at path.
func Load(path string) (*Runtime, error) {
	// Later releases than ours report their use to their makers, from the moment they start.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return nil, err
	}
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	entry, err := purego.Dlsym(library, "OrtGetApiBase")
	if err != nil {
		return nil, err
	}
	var base func() *[1]uintptr
	var api func(version uint32) *[131]uintptr
	purego.RegisterFunc(&base, entry)
	purego.RegisterFunc(&api, base()[0])
	table := api(apiVersion)
	if table == nil {
		return nil, fmt.Errorf("%s is older than ONNX Runtime 1.%d", path, apiVersion)
	}
	r := &Runtime{}
	// The places are those in struct OrtApi, which only ever grows.
	for place, function := range map[int]any{
		2: &r.errorMessage, 3: &r.createEnv, 6: &r.disableTelemetry, 8: &r.createSession, 9: &r.run, 10: &r.createOptions,
		17: &r.disableShapeMemo, 24: &r.setThreads, 49: &r.createTensor, 51: &r.tensorData, 69: &r.createCPUMemory,
		93: &r.releaseStatus, 96: &r.releaseValue, 100: &r.releaseOptions, 130: &r.setOption,
	} {
		purego.RegisterFunc(function, table[place])
	}
	if err := r.check(r.createEnv(logFatal, "forage", &r.env)); err != nil {
		return nil, err
	}
	return r, errors.Join(r.check(r.disableTelemetry(r.env)), r.check(r.createCPUMemory(0, 0, &r.cpu)))
}

func (r *Runtime) check(status uintptr) error {
	if status == 0 {
		return nil
	}
	defer r.releaseStatus(status)
	return errors.New("ONNX Runtime: " + r.errorMessage(status))
}

// Session is a graph that is ready to run, concurrently if need be.
type Session struct {
	runtime *Runtime
	handle  uintptr
	// names are the inputs and then the output, as C strings.
	names []*byte
}

// NewSession prepares graph, whose weights lie in folder. A run takes no thread but its caller's.
func (r *Runtime) NewSession(graph *Graph, output Value, folder string) (*Session, error) {
	var options uintptr
	if err := r.check(r.createOptions(&options)); err != nil {
		return nil, err
	}
	defer r.releaseOptions(options)
	if err := errors.Join(r.check(r.setThreads(options, 1)), r.check(r.disableShapeMemo(options)),
		r.check(r.setOption(options, "session.model_external_initializers_file_folder_path", folder))); err != nil {
		return nil, err
	}
	session, model := &Session{runtime: r}, graph.model(output)
	for _, name := range append(graph.inputs, output) {
		session.names = append(session.names, &[]byte(name + "\x00")[0])
	}
	return session, r.check(r.createSession(r.env, model, len(model), options, &session.handle))
}

// Run fills output, which must have the size of the graph's.
func (s *Session) Run(output []float32, inputs ...[]int64) error {
	r, values := s.runtime, make([]uintptr, len(inputs))
	var pinner runtime.Pinner
	defer pinner.Unpin()
	for i, input := range inputs {
		pinner.Pin(&input[0])
		if err := r.check(r.createTensor(r.cpu, input, 8*len(input), []int64{int64(len(input))}, 1, int64Tensor, &values[i])); err != nil {
			return err
		}
		defer r.releaseValue(values[i])
	}
	var result uintptr
	if err := r.check(r.run(s.handle, 0, s.names, values, len(values), s.names[len(values):], 1, &result)); err != nil {
		return err
	}
	defer r.releaseValue(result)
	var data *float32
	if err := r.check(r.tensorData(result, &data)); err != nil {
		return err
	}
	copy(output, unsafe.Slice(data, len(output)))
	return nil
}
