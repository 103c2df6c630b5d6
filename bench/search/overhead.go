package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"forage/bench/proc"
	"forage/bench/score"
	"forage/core/search/searchtest"
	"forage/e2e/harness"
)

// captures are the real pages of three engines that ddgs asks at once, as it takes them for separate indexes.
var captures = map[string]string{"duckduckgo": "html-results.html", "brave": "results.html", "mojeek": "results.html"}

const (
	topic   = "javascript tutorial caffeine"
	warmups = 5
)

// overhead times searches on engines that answer at once, less the time to download their pages.
func (b *bench) overhead() error {
	var engines []*searchtest.Engine
	for name := range captures {
		engine := searchtest.New(name).List(searchtest.About(topic, name+".example", 10)...)
		defer engine.Close()
		engines = append(engines, engine)
	}
	server, err := b.serve(engines)
	if err != nil {
		return err
	}
	defer func() { _ = server.Stop() }()
	ddgs, stopPeer, err := b.startPeer(engines)
	if err != nil {
		return err
	}
	defer stopPeer()
	forage := service{server.URL + "/v1/search", server.Process.Pid}
	if err := b.compare("small pages", engines, forage, ddgs); err != nil || os.Getenv("EVAL_DATA_DIR") == "" {
		return err
	}
	for _, engine := range engines {
		page, err := os.ReadFile(filepath.Join(os.Getenv("EVAL_DATA_DIR"), "serp", engine.Name, captures[engine.Name]))
		if err != nil {
			return err
		}
		engine.Reply(http.StatusOK, string(page), "Content-Type", "text/html; charset=utf-8")
	}
	return b.compare("captured pages", engines, forage, ddgs)
}

// compare takes turns, so that both meet the same noise. Every query is new, and nothing is cached.
func (b *bench) compare(name string, engines []*searchtest.Engine, forage, ddgs service) error {
	var floor, ours, served, library []time.Duration
	for i := range warmups + b.rounds {
		request := newRequest(name, i)
		floor = append(floor, download(engines))
		found, took, err := timed(forage.url, request)
		if ours = append(ours, took); err != nil || len(found.EnginesUsed) != len(engines) {
			return errors.Join(err, fmt.Errorf("forage used only %v", found.EnginesUsed))
		}
		if ddgs.url == "" {
			continue
		}
		_, took, err = timed(ddgs.url, request)
		found, _, libraryErr := timed(ddgs.url+"/library", request)
		if err = errors.Join(err, libraryErr); err != nil {
			return err
		}
		served, library = append(served, took), append(library, time.Duration(found.Seconds*float64(time.Second)))
	}
	overhead := func(times []time.Duration) time.Duration {
		return (median(times) - median(floor)).Round(10 * time.Microsecond)
	}
	own := overhead(ours)
	b.report(own < 10*time.Millisecond, "%s: our overhead is %s over REST (target 10ms)", name, own)
	if ddgs.url != "" {
		b.report(5*own <= overhead(served), "%s: ddgs's is %s over its REST API, %.1f times ours (target 5)",
			name, overhead(served), float64(overhead(served))/float64(own))
		fmt.Printf("       %s: ddgs's is %s as a warm library call with no server, %.1f times ours over REST\n",
			name, overhead(library), float64(overhead(library))/float64(own))
		ourCPU, err := b.cpuPerSearch(forage, name)
		peerCPU, peerErr := b.cpuPerSearch(ddgs, name)
		fmt.Printf("       %s: CPU time for a search over REST is %s for us and %s for ddgs, %.1f times ours\n",
			name, ourCPU, peerCPU, float64(peerCPU)/float64(ourCPU))
		return errors.Join(err, peerErr)
	}
	return nil
}

// service is a running server, and its route for searches.
type service struct {
	url string
	pid int
}

// newRequest suits both servers, as each ignores the other's field.
func newRequest(name string, number int) map[string]any {
	return map[string]any{
		"query": fmt.Sprint(topic, " ", name, " ", number), "max_results": 20, "search_depth": "fast", "backend": "duckduckgo,brave,mojeek",
	}
}

// cpuPerSearch holds on a busy machine too. It includes writing our cache, which no caller waits for.
func (b *bench) cpuPerSearch(server service, name string) (time.Duration, error) {
	before := proc.TreeCPU(server.pid, 0)
	for i := range b.rounds {
		if _, _, err := timed(server.url, newRequest(name+" again", i)); err != nil {
			return 0, err
		}
	}
	return ((proc.TreeCPU(server.pid, 0) - before) / time.Duration(b.rounds)).Round(10 * time.Microsecond), nil
}

func median(times []time.Duration) time.Duration {
	return score.Median(times[warmups:])
}

func download(engines []*searchtest.Engine) time.Duration {
	started := time.Now()
	var downloads sync.WaitGroup
	for _, engine := range engines {
		downloads.Go(func() {
			if response, err := harness.Client.Get(engine.URL); err == nil {
				_, _ = io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		})
	}
	downloads.Wait()
	return time.Since(started)
}

// startPeer returns an empty URL if there is no Python to run.
func (b *bench) startPeer(engines []*searchtest.Engine) (peer service, stop func(), err error) {
	if b.python == "" {
		return peer, func() {}, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return peer, nil, err
	}
	listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	command := exec.Command(b.python, filepath.Join("bench", "search", "ddgs_peer.py"), strconv.Itoa(address.Port))
	for _, engine := range engines {
		command.Args = append(command.Args, engine.Name+"="+engine.URL)
	}
	command.Env, command.Stderr = []string{"NO_PROXY=*"}, os.Stderr
	if err := command.Start(); err != nil {
		return peer, nil, err
	}
	stop = func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	}
	for range 600 {
		if connection, err := net.Dial("tcp", address.String()); err == nil {
			return service{"http://" + address.String() + "/search/text", command.Process.Pid}, stop, connection.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
	stop()
	return peer, nil, errors.New("ddgs did not start")
}
