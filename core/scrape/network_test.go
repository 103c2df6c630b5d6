package scrape

import (
	"net"
	"testing"
	"time"

	"forage/core/fault"
	"forage/core/fetch"
	"forage/core/guard"
	"forage/core/guard/guardtest"
)

func TestARenderedPageLosesLoopbackOnceItHasLoadedSomethingPublic(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	world := &guardtest.Network{}
	world.Host("dev.example", "127.0.0.1", listener.Addr().String())
	world.Host("public.example", "8.8.8.8", listener.Addr().String())
	client := fetch.NewClient(fetch.Config{Guard: &guard.Guard{Network: world}, ConnectTimeout: time.Minute})
	network := &pageNetwork{visit: client.Visit(nil, fetch.Options{}), scope: guard.Scope{Local: true}}
	for _, step := range []struct {
		address string
		refused bool
	}{{"dev.example:80", false}, {"dev.example:81", false}, {"public.example:443", false}, {"dev.example:82", true}} {
		conn, err := network.dial(t.Context(), "tcp", step.address)
		if err == nil {
			conn.Close()
		}
		if fault.Is(err, fault.PrivateTarget) != step.refused || (err != nil) != step.refused {
			t.Errorf("%s: got %v", step.address, err)
		}
	}
	if trail := network.trail(); len(trail) != 3 {
		t.Errorf("the trail is %v", trail)
	}
}
