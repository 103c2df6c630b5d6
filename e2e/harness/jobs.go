package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Work starts `forage worker` on a free port, and returns once it listens.
func Work(binary, dataDir string, settings ...string) (*Server, error) {
	addr, port, err := freeAddress()
	if err != nil {
		return nil, err
	}
	command := Command(binary, dataDir, settings, "worker", "--port", port)
	worker := &Server{URL: "http://" + addr, DataDir: dataDir}
	worker.stop = sync.OnceValue(func() error {
		_ = command.Process.Signal(syscall.SIGTERM)
		return command.Wait()
	})
	command.Stderr = logWriter{worker}
	if err := command.Start(); err != nil {
		return nil, err
	}
	worker.Process = command.Process
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(worker.Log(), `"listening"`); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return nil, errors.Join(fmt.Errorf("the worker did not start: %s", worker.Log()), worker.Stop())
		}
	}
	return worker, nil
}

// Kill ends the process as a crash would.
func (s *Server) Kill() {
	_ = s.Process.Kill()
	_ = s.stop()
}

// Job is what /v1/jobs/{id} answers.
type Job struct {
	ID, Status, Next string
	Counts           struct{ Total, Completed, Failed, Skipped, Pending, Dropped int }
	Pages, Errors    []struct{ URL string }
	Warnings         []string
}

// Ended reports whether the job has reached a final state.
func (j Job) Ended() bool { return j.Status != "queued" && j.Status != "running" }

// Get decodes the answer to a GET, which must be a success.
func Get(url string, reply any) error {
	response, err := Client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %d: %.300s", url, response.StatusCode, body)
	}
	return errors.Join(err, json.Unmarshal(body, reply))
}

// Crawl starts a crawl of all the pages that url leads to, and returns its id.
func (s *Server) Crawl(url string) (string, error) {
	var started struct{ ID, Error string }
	_, err := Post(s.URL+"/v1/crawl", map[string]any{"url": url, "async": true, "max_pages": 1000000, "max_depth": 10000}, &started)
	if err == nil && started.ID == "" {
		err = errors.New(started.Error)
	}
	return started.ID, err
}

// Await polls a job until reached holds or the job ends, and rides out failures for a while.
func (s *Server) Await(id string, reached func(Job) bool) (job Job, err error) {
	const patience = 90 * time.Second
	for last, deadline := job.Counts, time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if err = Get(s.URL+"/v1/jobs/"+id+"?limit=0", &job); err == nil && (job.Ended() || (reached != nil && reached(job))) {
			return job, nil
		}
		if job.Counts != last {
			last, deadline = job.Counts, time.Now().Add(patience)
		}
	}
	return job, errors.Join(err, fmt.Errorf("the job is stuck at %+v", job))
}

// Results waits for a job's end, and counts how often each URL is among its pages and errors.
func (s *Server) Results(id string) (pages, failures map[string]int, err error) {
	pages, failures = map[string]int{}, map[string]int{}
	_, err = s.Await(id, nil)
	for next := s.URL + "/v1/jobs/" + id; next != "" && err == nil; {
		var part Job
		err = Get(next, &part)
		for _, page := range part.Pages {
			pages[page.URL]++
		}
		for _, failure := range part.Errors {
			failures[failure.URL]++
		}
		next = part.Next
	}
	return pages, failures, err
}

// Maze is a site of numbered articles. Each has a menu, and links to ten children and to others at random.
type Maze struct {
	*httptest.Server
	Size     int
	Requests atomic.Int64
	// LastRequest is in Unix nanoseconds.
	LastRequest atomic.Int64
}

var mazeWords = strings.Fields(`harbour lantern gravel meadow signal copper winter orchard ferry compass ridge market thunder
	valley engine ribbon glacier pepper canyon marble the of and to in that with from under over was were has will beside across`)

// NewMaze serves size pages of about 10 KB, each after latency. The first is at /.
func NewMaze(size int, latency time.Duration) *Maze {
	maze := &Maze{Size: size}
	maze.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		maze.LastRequest.Store(time.Now().UnixNano())
		number, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/page/"))
		if r.URL.Path != "/" && (err != nil || number >= size) {
			http.NotFound(w, r)
			return
		}
		maze.Requests.Add(1)
		time.Sleep(latency)
		markup := maze.page(number)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(markup)))
		_, _ = w.Write(markup)
	}))
	return maze
}

func (m *Maze) page(number int) []byte {
	random := rand.New(rand.NewPCG(uint64(number), 1))
	markup := fmt.Appendf(make([]byte, 0, 12<<10), `<!doctype html><html lang="en"><head><title>Article %d</title></head><body><nav><ul>`, number)
	link := func(to int) {
		if to > 0 && to < m.Size {
			markup = fmt.Appendf(markup, `<li><a href="/page/%d">Article %[1]d</a></li>`, to)
		}
	}
	for to := range 20 {
		link(to)
	}
	markup = fmt.Appendf(markup, `</ul></nav><main><article><h1>Article %d</h1>`, number)
	for range 12 {
		markup = append(markup, "<p>Then"...)
		for range 110 {
			markup = append(append(markup, ' '), mazeWords[random.IntN(len(mazeWords))]...)
		}
		markup = append(markup, ".</p>"...)
	}
	markup = append(markup, "</article></main><aside><ul>"...)
	for child := range 10 {
		link(10*number + child + 1)
		// Only to earlier pages, so that the site is as deep as its tree.
		link(random.IntN(number + 1))
	}
	return append(markup, "</ul></aside></body></html>"...)
}

// Check waits for a crawl of the maze, and fails unless each page is in its results once.
func (m *Maze) Check(server *Server, id string) error {
	pages, failures, err := server.Results(id)
	results := 0
	for _, count := range pages {
		results += count
	}
	if err == nil && (len(pages) != m.Size || results != m.Size || len(failures) > 0) {
		err = fmt.Errorf("of %d pages, %d are in %d results, and these failed: %v", m.Size, len(pages), results, failures)
	}
	return err
}
