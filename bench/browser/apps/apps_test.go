package apps

import (
	"context"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"forage/browserpool"
)

func TestThePoolRendersBothAppsInFull(t *testing.T) {
	handler, err := Handler()
	if err != nil {
		t.Fatal(err)
	}
	site := httptest.NewServer(handler)
	defer site.Close()
	pool := browserpool.New(browserpool.Config{})
	defer pool.Close()
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, site.Listener.Addr().String())
	}
	for _, framework := range Frameworks {
		result, err := pool.Render(t.Context(), browserpool.Request{URL: site.URL + "/" + framework + "/7", Dial: dial})
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range Content("7") {
			if !strings.Contains(result.HTML, want) {
				t.Fatalf("%s lacks %q", framework, want)
			}
		}
	}
}
