package guard_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"strings"
	"testing"

	"forage/core/fault"
	"forage/core/guard"
	"forage/core/guard/guardtest"
)

func TestAddressClasses(t *testing.T) {
	for want, addrs := range map[guard.Class]string{
		guard.Public:   "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::",
		guard.Loopback: "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1",
		guard.Metadata: "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 100.100.100.200 168.63.129.16 fd00:ec2::254",
		guard.Private: "10.0.0.1 172.16.0.1 192.168.1.1 0.0.0.0 0.1.2.3 :: 100.64.0.1 169.254.1.1 198.18.0.1 224.0.0.1 " +
			"255.255.255.255 240.0.0.1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::127.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1:: 2001::1",
	} {
		for addr := range strings.FieldsSeq(addrs) {
			if got := guard.Classify(netip.MustParseAddr(addr)); got != want {
				t.Errorf("%s is %s, want %s", addr, got, want)
			}
		}
	}
}

func TestEverySpellingOfAnAddressIsTheSameHost(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		n := random.Uint32()
		a, b, c, d := n>>24, n>>16&255, n>>8&255, n&255
		want := fmt.Sprintf("%d.%d.%d.%d", a, b, c, d)
		for _, spelling := range []string{
			fmt.Sprint(n), fmt.Sprintf("0X%X", n), fmt.Sprintf("0%o.0x%x.%d.%d.", a, b, c, d), fmt.Sprintf("%d.%d", a, n&0xffffff),
		} {
			if got, err := guard.CanonicalHost(spelling); got != want {
				t.Fatalf("%s gave %q, %v; want %s", spelling, got, err, want)
			}
		}
	}
}

func newGuard(t *testing.T, allow string) *guard.Guard {
	t.Helper()
	g := &guard.Guard{}
	if err := g.Allow.UnmarshalText([]byte(allow)); err != nil {
		t.Fatal(err)
	}
	return g
}

func hop(host, addr string) guard.Hop {
	return guard.Hop{Host: host, Addr: netip.MustParseAddrPort(addr)}
}

func reason(err error) fault.Reason {
	if err == nil {
		return ""
	}
	return fault.From(err).Reason
}

func TestWhoMayReachWhat(t *testing.T) {
	for _, c := range []struct {
		allow      string
		local      bool
		host, addr string
		want       fault.Reason
	}{
		{"", false, "a.com", "8.8.8.8:80", ""},
		{"", true, "localhost", "127.0.0.1:80", ""},
		{"", false, "localhost", "127.0.0.1:80", fault.PrivateTarget},
		{"", true, "a.com", "10.0.0.1:80", fault.PrivateTarget},
		{"", true, "a.com", "169.254.169.254:80", fault.MetadataTarget},
		{"10.0.0.0/8", false, "wiki", "10.1.2.3:80", ""},
		{"10.0.0.0/8", false, "a.com", "8.8.8.8:80", ""},
		{"10.0.0.0/8", true, "localhost", "127.0.0.1:80", fault.PrivateTarget},
		{"Wiki.Corp, ::1", false, "wiki.corp.", "10.1.2.3:80", ""},
		{"wiki.corp", false, "other.corp", "10.1.2.3:80", fault.PrivateTarget},
		{"127.0.0.1:8080", false, "localhost", "127.0.0.1:8080", ""},
		{"127.0.0.1:8080", false, "localhost", "127.0.0.1:8081", fault.PrivateTarget},
	} {
		if got := reason(newGuard(t, c.allow).Judge(guard.Scope{Local: c.local}, hop(c.host, c.addr))); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestLoopbackIsNeverReachedByWayOfAPublicPage(t *testing.T) {
	g, local := &guard.Guard{}, guard.Scope{Local: true}
	home, public := hop("localhost", "127.0.0.1:80"), hop("a.com", "8.8.8.8:80")
	if err := g.JudgeTrail(local, []guard.Hop{home, home, public}); err != nil {
		t.Error(err)
	}
	if got := reason(g.JudgeTrail(local, []guard.Hop{home, public, home})); got != fault.PrivateTarget {
		t.Errorf("got %q", got)
	}
}

func TestBadAllowListsAreNamed(t *testing.T) {
	for _, item := range []string{"10.0.0.0/33", "http://a.corp", "*.corp", "a.corp:0", "1.2.3.4.5"} {
		if err := new(guard.AllowList).UnmarshalText([]byte(item)); err == nil || !strings.Contains(err.Error(), item) {
			t.Errorf("%s: got %v", item, err)
		}
	}
}

func TestOfflineNeitherLooksUpNorDialsAnythingPublic(t *testing.T) {
	network := &guardtest.Network{}
	network.Host("wiki.corp", "8.8.4.4", "")
	g := &guard.Guard{Offline: true, Network: network}
	for _, host := range []string{"example.com", "user.github.io", "example.co.uk.", "8.8.8.8", "wiki.corp"} {
		if _, err := g.Dial(t.Context(), guard.Scope{}, host, 80); reason(err) != fault.Offline {
			t.Errorf("%s: got %v", host, err)
		}
	}
	if looked := network.Looked(); len(looked) != 1 || network.Dialled("8.8.8.8") || network.Dialled("8.8.4.4") {
		t.Errorf("looked up %v, or dialled a public address", looked)
	}
}

func TestDialSkipsRefusedAndDeadAddresses(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	network := &guardtest.Network{}
	network.Host("a.com", "10.0.0.1", listener.Addr().String())
	network.Host("a.com", "8.8.4.4", "")
	network.Host("a.com", "8.8.8.8", listener.Addr().String())
	conn, err := (&guard.Guard{Network: network}).Dial(t.Context(), guard.Scope{}, "a.com", 80)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if got := conn.RemoteAddr().String(); got != "8.8.8.8:80" || network.Dialled("10.0.0.1") {
		t.Errorf("connected to %s, or dialled the private address", got)
	}
}
