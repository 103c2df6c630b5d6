//go:build !(linux || darwin) || !(amd64 || arm64) || static

package onnx

import "errors"

// Supported is false in a build that cannot load libraries.
const Supported = false

// Runtime cannot be had in this build.
type Runtime struct{}

// Session cannot be had in this build.
type Session struct{}

// Load fails.
func Load(string) (*Runtime, error) { return nil, errors.ErrUnsupported }

// NewSession fails.
func (*Runtime) NewSession(*Graph, Value, string) (*Session, error) {
	return nil, errors.ErrUnsupported
}

// Run fails.
func (*Session) Run([]float32, ...[]int64) error { return errors.ErrUnsupported }
