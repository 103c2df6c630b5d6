package search

import (
	"fmt"
	"testing"
	"time"

	"forage/core/search/engine"
)

func TestBreakerRestsProbesAndRecovers(t *testing.T) {
	var b breaker
	now := time.Now()
	try := func(after time.Duration, problem engine.Problem) (asked bool) {
		now = now.Add(after)
		probe, refusal := b.admit(now)
		if refusal != nil {
			return false
		}
		if _, second := b.admit(now); probe && second == nil {
			t.Error("two searches probe at once")
		}
		b.record(now, probe, map[bool]*engine.Failure{true: engine.Fail(problem, "failed")}[problem != ""])
		return true
	}
	for i, step := range []struct {
		after   time.Duration
		problem engine.Problem
		asked   bool
	}{
		{0, engine.Timeout, true}, {0, engine.Timeout, true}, {0, "", true},
		{0, engine.Refused, true}, {0, engine.Refused, true}, {0, engine.Refused, true},
		{0, engine.Timeout, true}, {0, engine.HTTPError, true}, {0, engine.Unrecognised, true}, {29 * time.Second, "", false},
		{2 * time.Second, engine.Timeout, true}, {59 * time.Second, "", false}, {2 * time.Second, "", true},
		{0, engine.RateLimited, true}, {179 * time.Second, "", false}, {2 * time.Second, "", true}, {0, "", true},
	} {
		if asked := try(step.after, step.problem); asked != step.asked {
			t.Fatalf("step %d: asked is %v", i, asked)
		}
	}
}

func TestFanOutDeadlines(t *testing.T) {
	const never = time.Hour
	type arrival struct {
		ms, hits int
		broad    bool
	}
	for name, c := range map[string]struct {
		depth    Depth
		engines  int
		arrivals []arrival
		want     time.Duration
	}{
		"enough from half of them":  {Fast, 4, []arrival{{100, 10, true}, {200, 10, true}, {300, 10, true}}, 330 * time.Millisecond},
		"few from all but one":      {Fast, 4, []arrival{{100, 1, true}, {200, 1, true}, {300, 1, true}}, 430 * time.Millisecond},
		"one good":                  {Fast, 2, []arrival{{100, 10, true}}, 1200 * time.Millisecond},
		"one good and late":         {Balanced, 3, []arrival{{2000, 10, true}}, 2300 * time.Millisecond},
		"only an encyclopedia":      {Balanced, 3, []arrival{{100, 10, false}}, 3 * time.Second},
		"empty answers are no help": {Fast, 3, []arrival{{100, 0, true}, {200, 0, true}}, never},
	} {
		started := time.Now()
		p := progress{plan: &plan{Request: Request{Depth: c.depth, MaxResults: 5}}, started: started, deadline: started.Add(never), pending: c.engines, pages: map[string]bool{}}
		for range c.engines {
			p.engines = append(p.engines, &member{Client: &engine.Client{Engine: engine.Named("bing")}})
		}
		for _, a := range c.arrivals {
			r := reply{Broad: a.broad}
			for i := range a.hits {
				r.Hits = append(r.Hits, engine.Hit{URL: fmt.Sprintf("https://a.example/%d/%d", a.ms, i)})
			}
			p.add(r, variant{}, started.Add(time.Duration(a.ms)*time.Millisecond))
		}
		if got := p.deadline.Sub(started); got != c.want {
			t.Errorf("%s: the deadline is %s, want %s", name, got, c.want)
		}
	}
}

func TestOffTopicAnswersAreKnown(t *testing.T) {
	for _, c := range []struct {
		query, title string
		drifts, want bool
	}{
		{"does caffeine affect sleep", "DOES Definition & Meaning", true, false},
		{"python asyncio timeout", "Welcome to Python.org", true, false},
		{"python asyncio timeout", "Welcome to Python.org", false, true},
		{"Nestle Ecco cereal", "Perfume illustration line art", false, false},
		{"python 3.14", "Welcome to Python.org", true, true},
		{"branacle", "Barnacle: definition", true, true},
		{"running shoes", "The best shoe for runners", true, true},
		{"東京の天気", "東京都の今日の天気", true, true},
		{"the who", "A band", true, true},
	} {
		if got := onTopic(c.query, []engine.Hit{{Title: c.title}}, c.drifts); got != c.want {
			t.Errorf("%q for %q is %v", c.title, c.query, got)
		}
	}
	hits := []engine.Hit{{URL: "https://a.example/"}}
	bing, yahoo, brave := reply{Outcome: Outcome{Engine: "bing"}, Hits: hits, doubted: true}, reply{Index: "bing", Hits: hits}, reply{Index: "brave", Hits: hits}
	if vouchedFor(bing, []reply{bing, yahoo}) || !vouchedFor(bing, []reply{bing, brave}) {
		t.Error("only another index can vouch for an answer")
	}
}

func TestANarrowEngineCannotSayThatTheWebHasNothing(t *testing.T) {
	blocked := reply{Outcome: Outcome{Engine: "bing", Failure: engine.Fail(engine.Blocked, "is blocked")}, Broad: true}
	if shortfall([]reply{blocked, {}}, engine.Web) == nil || shortfall([]reply{blocked, {Broad: true}}, engine.Web) != nil {
		t.Error("nothing found is true only from an engine for the whole web")
	}
}
