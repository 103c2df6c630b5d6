package fetch

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"forage/core/fault"
)

const (
	// screenSize is enough to recognise a file by.
	screenSize = 4 << 10
	// maxTrustedLength bounds what a Content-Length alone can make us allocate.
	maxTrustedLength = 4 << 20
	// maxZstdWindow is four times what RFC 9659 lets a server use.
	maxZstdWindow = 32 << 20
	maxEncodings  = 3
)

// readBody decompresses the body, and stops as soon as screen refuses it or it passes limit.
func readBody(response *http.Response, limit int64, screen func(head []byte) error) ([]byte, error) {
	wire := bufio.NewReaderSize(response.Body, 16)
	if _, err := wire.Peek(1); errors.Is(err, io.EOF) {
		return nil, nil
	}
	reader, release, err := decompress(wire, response.Header.Values("Content-Encoding"))
	defer release()
	if err != nil {
		return nil, err
	}
	expected := response.ContentLength
	if reader != io.Reader(wire) {
		expected *= 5
	}
	if expected <= 0 {
		expected = 64 << 10
	}
	// One spare byte lets the last read see the end without growing the buffer.
	body := make([]byte, 0, min(expected, maxTrustedLength, limit)+1)
	for screened := false; ; {
		if len(body) == cap(body) {
			body = slices.Grow(body, int(min(int64(len(body)), limit+1-int64(len(body)))))
		}
		n, err := reader.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		if !screened && len(body) >= screenSize {
			screened = true
			if err := screen(body); err != nil {
				return nil, err
			}
		}
		switch {
		case int64(len(body)) > limit, screened && response.ContentLength > limit:
			return nil, fault.New(fault.ResponseTooLarge, "the response is larger than %d bytes", limit).
				WithHint("FORAGE_MAX_RESPONSE_SIZE sets the limit.")
		case errors.Is(err, io.EOF):
			return body, nil
		case err != nil:
			return nil, err
		}
	}
}

var (
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	zstdReaders = sync.Pool{New: func() any {
		// With these constant options it cannot fail, and it starts no goroutine.
		reader, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return reader
	}}
)

// decompress undoes the encodings, last first. Like browsers, it passes over names that it does not
// know: servers put "utf-8" and "none" in this header.
func decompress(reader io.Reader, headerValues []string) (plain io.Reader, release func(), err error) {
	var releases []func()
	release = func() {
		for _, put := range releases {
			put()
		}
	}
	encodings := strings.FieldsFunc(strings.ToLower(strings.Join(headerValues, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	if len(encodings) > maxEncodings {
		return nil, release, errors.New("the body is compressed too many times over")
	}
	for _, encoding := range slices.Backward(encodings) {
		switch encoding {
		case "gzip", "x-gzip":
			decoder := gzipReaders.Get().(*gzip.Reader)
			releases = append(releases, func() { gzipReaders.Put(decoder) })
			reader, err = decoder, decoder.Reset(reader)
			// Browsers stop after the first member, and some servers send padding behind it.
			decoder.Multistream(false)
		case "zstd":
			decoder := zstdReaders.Get().(*zstd.Decoder)
			releases = append(releases, func() { zstdReaders.Put(decoder) })
			reader, err = decoder, decoder.Reset(reader)
		case "br":
			reader = brotli.NewReader(reader)
		case "deflate":
			reader, err = inflate(bufio.NewReader(reader))
		}
		if err != nil {
			break
		}
	}
	return reader, release, err
}

// inflate reads "deflate", which servers send both with and without the zlib wrapper.
func inflate(reader *bufio.Reader) (io.Reader, error) {
	if head, _ := reader.Peek(2); len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
		return zlib.NewReader(reader)
	}
	return flate.NewReader(reader), nil
}

// drain reads a short unwanted body, so that its connection can be used again.
func drain(response *http.Response) {
	if response.ContentLength >= 0 && response.ContentLength <= 64<<10 {
		_, _ = io.Copy(io.Discard, response.Body)
	}
}
