package browserpool

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/egress"
)

// maxRelayedBody keeps a response, in base64, within what Chromium takes in one message.
const maxRelayedBody = 32 << 20

// noWebRTC is a policy that frames inherit, so it also binds one that runs before our script reaches it.
const noWebRTC = `("*://*:*/*");redirects=allow;webrtc=block`

var errRelayedBodyTooLarge = errors.New("the response is too large to pass to a remote browser")

// newRelay makes the requests of a remote browser, which cannot reach our gate itself.
// Its connections end with the gate.
func newRelay(gate *egress.Gate, skipTLSVerify bool) *http.Transport {
	return &http.Transport{
		DialContext:         func(_ context.Context, _, address string) (net.Conn, error) { return gate.Dial(address) },
		TLSClientConfig:     &tls.Config{InsecureSkipVerify: skipTLSVerify},
		ForceAttemptHTTP2:   true,
		MaxConnsPerHost:     6,
		MaxIdleConnsPerHost: 6,
	}
}

// relayRequest returns the command that answers a paused request. The browser still handles
// redirects, cookies and cross-origin rules.
func (r *render) relayRequest(paused pausedRequest) proto.Request {
	answer, err := r.roundTrip(paused)
	if err != nil {
		r.tab.gate.Record(addressOf(paused.Request.URL), err)
		return proto.FetchFailRequest{RequestID: paused.RequestID, ErrorReason: proto.NetworkErrorReasonConnectionFailed}
	}
	return answer
}

// fulfilRequest always has a body: without one Chromium would make the request itself.
type fulfilRequest struct {
	proto.FetchFulfillRequest
	Body []byte `json:"body"`
}

func (r *render) roundTrip(paused pausedRequest) (proto.Request, error) {
	var sent []byte
	for _, entry := range paused.Request.PostDataEntries {
		sent = append(sent, entry.Bytes...)
	}
	req, err := http.NewRequestWithContext(r.ctx, paused.Request.Method, paused.Request.URL, bytes.NewReader(sent))
	if err != nil {
		return nil, err
	}
	req.Header = r.headersFor(paused)
	// The transport then asks for an encoding that it also undoes.
	req.Header.Del("Accept-Encoding")
	if password, ok := req.URL.User.Password(); ok {
		req.SetBasicAuth(req.URL.User.Username(), password)
	}
	resp, err := r.relay.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxRelayedBody+1))
	if err != nil {
		return nil, err
	}
	if len(body) > maxRelayedBody {
		return nil, errRelayedBodyTooLarge
	}
	if paused.ResourceType == proto.NetworkResourceTypeDocument {
		resp.Header.Set("Connection-Allowlist", noWebRTC)
	}
	return fulfilRequest{proto.FetchFulfillRequest{
		RequestID: paused.RequestID, ResponseCode: resp.StatusCode, ResponseHeaders: headerEntries(resp.Header),
		ResponsePhrase: http.StatusText(resp.StatusCode) + " ",
	}, body}, nil
}
