// Package modeltest finds the real models for tests.
package modeltest

import (
	"os"
	"testing"
)

// Variable names the folder that the script beside this file has filled.
const Variable = "TEST_MODELS_DIR"

// Dir skips a test when the models are absent. In CI nothing is skipped, so there it fails.
func Dir(tb testing.TB) string {
	tb.Helper()
	dir := os.Getenv(Variable)
	if dir == "" && os.Getenv("CI") != "" {
		tb.Fatal(Variable + " is not set")
	} else if dir == "" {
		tb.Skip(Variable + " is not set; scripts/test fetches the models")
	}
	return dir
}
