package harness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// MeiliKey is the master key of every Meilisearch that this package starts.
const MeiliKey = "a-master-key-for-tests"

// Service is a real Redis or Meilisearch on loopback. It keeps its port and its data across restarts.
type Service struct {
	// Addr is host:port, and URL is the value of the setting.
	Addr, URL string
	// Settings make forage use this service.
	Settings []string
	// Process is nil while the service is not running.
	Process *os.Process

	dir            string
	args           []string
	hello, welcome string
	ended          chan struct{}
}

// StartRedis runs redis-server with its data in dir, written before each reply. options are further arguments.
func StartRedis(dir string, options ...string) (*Service, error) {
	addr, port, err := freeAddress()
	if err != nil {
		return nil, err
	}
	s := &Service{Addr: addr, URL: "redis://" + addr, dir: dir, hello: "PING\r\n", welcome: "+PONG"}
	s.Settings = []string{"FORAGE_REDIS_URL=" + s.URL}
	s.args = append([]string{"redis-server", "--bind", "127.0.0.1", "--port", port, "--appendonly", "yes", "--appendfsync", "no",
		"--save", "", "--maxmemory-policy", "noeviction"}, options...)
	return s, s.Restart()
}

// StartMeilisearch runs meilisearch with its data in dir.
func StartMeilisearch(dir string) (*Service, error) {
	addr, _, err := freeAddress()
	if err != nil {
		return nil, err
	}
	s := &Service{Addr: addr, URL: "http://" + addr, dir: dir, hello: "GET /health HTTP/1.0\r\n\r\n", welcome: " 200 "}
	s.Settings = []string{"FORAGE_MEILI_URL=" + s.URL, "FORAGE_MEILI_KEY=" + MeiliKey}
	s.args = []string{"meilisearch", "--http-addr", addr, "--master-key", MeiliKey, "--no-analytics", "--log-level", "WARN"}
	return s, s.Restart()
}

// Redis starts a Redis that ends with the test.
func Redis(t testing.TB, options ...string) *Service {
	t.Helper()
	return forTest(t, "redis-server", func(dir string) (*Service, error) { return StartRedis(dir, options...) })
}

// Meilisearch starts a Meilisearch that ends with the test.
func Meilisearch(t testing.TB) *Service {
	t.Helper()
	return forTest(t, "meilisearch", StartMeilisearch)
}

// NeedProgram skips a test when program is not on PATH. In CI nothing is skipped, so there it fails.
func NeedProgram(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
		t.Fatalf("%s is missing", program)
	} else if err != nil {
		t.Skipf("%s is missing; scripts/test installs it", program)
	}
}

func forTest(t testing.TB, program string, start func(dir string) (*Service, error)) *Service {
	t.Helper()
	NeedProgram(t, program)
	service, err := start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(service.Kill)
	return service
}

func freeAddress() (addr, port string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", "", err
	}
	addr = listener.Addr().String()
	return addr, addr[strings.LastIndex(addr, ":")+1:], listener.Close()
}

// Restart kills the service if it is running, starts it, and returns once it answers.
func (s *Service) Restart() error {
	s.Kill()
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command(s.args[0], s.args[1:]...)
	command.Dir, command.Stdout, command.Stderr = s.dir, log, log
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	s.Process, s.ended = command.Process, ended
	go func() {
		_ = command.Wait()
		close(ended)
	}()
	for deadline := time.After(time.Minute); !s.answers(); {
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-ended:
		case <-deadline:
		}
		s.Kill()
		output, err := os.ReadFile(log.Name())
		return errors.Join(fmt.Errorf("%s did not start: %s", s.args[0], output), err)
	}
	return nil
}

func (s *Service) answers() bool {
	conn, err := net.Dial("tcp", s.Addr)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = io.WriteString(conn, s.hello)
	line, _ := bufio.NewReader(conn).ReadString('\n')
	return strings.Contains(line, s.welcome) || strings.HasPrefix(line, "-NOAUTH")
}

// Kill ends the service as a crash would.
func (s *Service) Kill() { s.end(syscall.SIGKILL) }

// Stop asks the service to shut down, and waits for it.
func (s *Service) Stop() { s.end(syscall.SIGTERM) }

// Wipe restarts the service without its data.
func (s *Service) Wipe() error {
	s.Kill()
	if err := os.RemoveAll(s.dir); err != nil {
		return err
	}
	return s.Restart()
}

func (s *Service) end(signal os.Signal) {
	if s.Process != nil {
		_ = s.Process.Signal(signal)
		<-s.ended
		s.Process = nil
	}
}
