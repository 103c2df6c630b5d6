package egress

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"
)

func shake(input []byte) (string, error) {
	return handshake(struct {
		io.Reader
		io.Writer
	}{bytes.NewReader(input), io.Discard})
}

func TestHandshakeReadsAnyNameAndRefusesAnyPrefix(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		host, port, methods := strings.Repeat("a:"[random.IntN(2):], random.IntN(128)), random.IntN(65536), random.IntN(256)
		input := append([]byte{5, byte(methods)}, make([]byte, methods)...)
		input = binary.BigEndian.AppendUint16(append(append(input, 5, 1, 0, 3, byte(len(host))), host...), uint16(port))
		if got, err := shake(input); err != nil || got != net.JoinHostPort(host, strconv.Itoa(port)) {
			t.Fatalf("%s %d: got %q, %v", host, port, got, err)
		}
		if got, err := shake(input[:random.IntN(len(input))]); err == nil {
			t.Fatalf("a cut request gave %q", got)
		}
	}
}

func TestWhatAPageCanSendIsNoHandshake(t *testing.T) {
	for _, start := range []string{"GET http://a.test/ HTTP/1.1\r\n", "CONNECT a.test:80 HTTP/1.1\r\n", "\x16\x03\x01", "\x00\x03\x00\x00"} {
		if _, err := shake([]byte(start + strings.Repeat("\x05\x01\x00\x03", 200))); !errors.Is(err, errNotSOCKS) {
			t.Errorf("%q: got %v", start, err)
		}
	}
}

func TestGateIsOpenOnlyForThePage(t *testing.T) {
	var gate Gate
	if _, err := gate.Dial("a.test:80"); !errors.Is(err, errNotOpen) {
		t.Fatalf("before: %v", err)
	}
	ctx, end := context.WithCancel(t.Context())
	gate.Open(ctx, func(_ context.Context, _, address string) (net.Conn, error) {
		if address == "refused.test:80" {
			return nil, io.ErrNoProgress
		}
		near, _ := net.Pipe()
		return near, nil
	})
	if _, err := gate.Dial("refused.test:80"); err == nil || !errors.Is(gate.Failure("refused.test:80"), io.ErrNoProgress) {
		t.Errorf("refused: %v", err)
	}
	cut, _ := gate.Dial("a.test:80")
	kept, _ := gate.Dial("b.test:80")
	gate.Cut("a.test:80", 0)
	gate.Cut("b.test:80", time.Hour)
	if _, err := cut.Read(make([]byte, 1)); !errors.Is(err, io.ErrClosedPipe) || kept.SetDeadline(time.Time{}) != nil {
		t.Errorf("cut: %v", err)
	}
	end()
	if _, err := kept.Read(make([]byte, 1)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("at the end: %v", err)
	}
	if _, err := gate.Dial("a.test:80"); !errors.Is(err, errNotOpen) {
		t.Errorf("after: %v", err)
	}
}
