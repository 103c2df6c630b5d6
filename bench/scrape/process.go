//go:build linux

package main

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	_ "modernc.org/sqlite"

	"forage/bench/proc"
	"forage/e2e/harness"
)

// peer is another program's server.
type peer struct {
	url     string
	command *exec.Cmd
}

// startPeer runs the command that launch makes for a free port, and waits until it listens.
func startPeer(launch func(port string) *exec.Cmd) (*peer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	p := &peer{url: "http://" + address.String(), command: launch(strconv.Itoa(address.Port))}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	for range 500 {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			return p, conn.Close()
		}
		time.Sleep(20 * time.Millisecond)
	}
	p.stop()
	return nil, fmt.Errorf("%s did not start", p.command.Path)
}

func (p *peer) stop() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

func startBaseline(binary string, args ...string) (*peer, error) {
	return startPeer(func(port string) *exec.Cmd {
		return exec.Command(binary, append(args, "-listen", "127.0.0.1:"+port)...)
	})
}

// startCRW lifts fastCRW's rate limits and turns its browser and robots.txt off, as forage's are here.
func (b *bench) startCRW() (*peer, error) {
	return startPeer(func(port string) *exec.Cmd {
		command := exec.Command(b.crw)
		command.Dir = b.dir
		command.Env = append(os.Environ(), "CRW_SERVER__HOST=127.0.0.1", "CRW_SERVER__PORT="+port, "CRW_ALLOW_LOOPBACK_FOR_TESTS=1",
			"CRW_SERVER__RATE_LIMIT_RPS=0", "CRW_CRAWLER__REQUESTS_PER_SECOND=100000", "CRW_CRAWLER__PER_HOST_MAX_CONCURRENT=256",
			"CRW_CRAWLER__MAX_CONCURRENCY=256", "CRW_CRAWLER__RESPECT_ROBOTS_TXT=false", "CRW_RENDERER__MODE=none", "RUST_LOG=error")
		return command
	})
}

func cpuTime(process *os.Process) time.Duration { return proc.TreeCPU(process.Pid, 0) }

// awaitIndex returns when the server has indexed all that it cached.
func awaitIndex(server *harness.Server) error {
	db, err := sql.Open("sqlite", filepath.Join(server.DataDir, "cache.db")+"?_pragma=busy_timeout(10000)")
	if err != nil {
		return err
	}
	defer db.Close()
	for ; ; time.Sleep(20 * time.Millisecond) {
		var behind bool
		if err := db.QueryRow(`SELECT EXISTS (SELECT 1 FROM unindexed)`).Scan(&behind); err != nil || !behind {
			return err
		}
	}
}
