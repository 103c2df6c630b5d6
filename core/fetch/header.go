package fetch

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"forage/core/fault"
)

// ownHeaders belong to the connection. They come along when a request is copied from a browser.
var ownHeaders = []string{
	"Accept-Encoding", "Connection", "Content-Length", "Keep-Alive", "Proxy-Connection", "Te", "Transfer-Encoding", "Upgrade",
}

// ParseHeader checks a caller's headers, and names those that it leaves out. Its error never repeats a value.
func ParseHeader(fields map[string]string) (header http.Header, leftOut []string, err error) {
	for name, value := range fields {
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, nil, fault.New(fault.InvalidInput, "headers: a name is empty or has a character that names cannot have")
		case !httpguts.ValidHeaderFieldValue(value), name == "Host" && !httpguts.ValidHostHeader(value):
			return nil, nil, fault.New(fault.InvalidInput, "headers: the value of %s has a line break or another forbidden character", name)
		case slices.Contains(ownHeaders, name):
			leftOut = append(leftOut, name)
		case header == nil:
			header = http.Header{name: {value}}
		default:
			header.Add(name, value)
		}
	}
	slices.Sort(leftOut)
	return header, leftOut, nil
}
