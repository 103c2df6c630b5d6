// Package openapi holds the API's contract at the default settings. The server generates it, and a
// test fails when this copy drifts.
package openapi
