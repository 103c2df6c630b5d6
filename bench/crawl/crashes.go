//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"forage/e2e/harness"
)

const kills = 20

// crashes kills the process that crawls at random moments, alone and in a fleet, where it also restarts Redis.
func crashes(b *bench) error {
	for _, inFleet := range []bool{false, true} {
		maze := harness.NewMaze(cmp.Or(b.pages, 2000), 20*time.Millisecond)
		began := time.Now()
		if err := b.crash(maze, inFleet); err != nil {
			return err
		}
		b.stopAll()
		fmt.Printf("fleet %-5t: %d kills, each of %d pages once, %d requests, %s\n", inFleet, kills, maze.Size, maze.Requests.Load(), time.Since(began).Round(time.Second))
	}
	return b.takeover()
}

// takeover kills one of two workers near the end of a crawl, which then waits only for its pages.
func (b *bench) takeover() error {
	maze := harness.NewMaze(200, 200*time.Millisecond)
	_, api, settings, err := b.fleet()
	var victim *harness.Server
	for i := 0; i < 2 && err == nil; i++ {
		victim, err = b.start(harness.Work, "", settings...)
	}
	if err != nil {
		return err
	}
	var killed time.Time
	_, _, err = crawlAll(api, maze, func(job harness.Job) bool {
		if killed.IsZero() && job.Counts.Completed >= 170 {
			victim.Kill()
			killed = time.Now()
		}
		return false
	})
	fmt.Printf("takeover: %d pages asked for again, and the crawl ended %s after the kill\n", int(maze.Requests.Load())-maze.Size, time.Since(killed).Round(100*time.Millisecond))
	return err
}

func (b *bench) crash(maze *harness.Maze, inFleet bool) (err error) {
	var redis *harness.Service
	var api *harness.Server
	launch, dataDir := launcher(harness.Serve), b.newDir()
	// With room for more pages than a dead worker holds, the crawl goes on while their leases run out.
	settings := []string{"FORAGE_HOST_CONCURRENCY=200", "FORAGE_WORKERS=8"}
	if inFleet {
		launch = harness.Work
		if redis, api, settings, err = b.fleet(settings...); err != nil {
			return err
		}
	}
	var id string
	moments := rand.Perm(maze.Size * 9 / 10)[:kills]
	slices.Sort(moments)
	for round := 0; ; round++ {
		victim, err := b.start(launch, dataDir, settings...)
		if !inFleet {
			api = victim
		}
		if err == nil && id == "" {
			id, err = api.Crawl(maze.URL)
		}
		if err != nil {
			return err
		} else if round == kills {
			return maze.Check(api, id)
		}
		job, err := api.Await(id, func(job harness.Job) bool { return job.Counts.Completed >= moments[round] })
		if err != nil || job.Ended() {
			return errors.Join(err, fmt.Errorf("the crawl was over before kill %d", round+1))
		}
		if inFleet && round%5 == 2 {
			if err := redis.Restart(); err != nil {
				return err
			}
		}
		time.Sleep(rand.N(20 * time.Millisecond))
		victim.Kill()
	}
}
