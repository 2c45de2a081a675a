package faults_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var soakTime = flag.Duration("soak", 0, "how long the soak runs after its warm-up, at least a minute")

const (
	pace = 500 * time.Millisecond // from one round to the next
	// warmUp is the rounds in which all that is bounded reaches its bound. The last
	// to do so are the 500 commands that are kept after their end.
	warmUp = 600
	// The samples are cut into windows, and the last is compared with the first.
	windows       = 5
	minWindowSize = 10 // rounds
)

// gauge is something that must not grow.
type gauge struct {
	name  string
	slack float64 // by which its median may rise from the first window to the last
	read  func(*soak) float64
}

var gauges = []gauge{
	// The collector's goal follows from what it last found alive, so garbage does not count.
	{"heap goal, MB", 2, func(s *soak) float64 { return s.metric("go_memstats_next_gc_bytes") / (1 << 20) }},
	{"resident, MB", 8, func(s *soak) float64 { return s.metric("process_resident_memory_bytes") / (1 << 20) }},
	{"goroutines", 4, func(s *soak) float64 { return s.metric("go_goroutines") }},
	{"descriptors", 4, func(s *soak) float64 { return s.metric("process_open_fds") }},
	{"child processes", 1, (*soak).children},
}

func TestSoak(t *testing.T) {
	if *soakTime == 0 {
		t.Skip("give -soak 20m to run it")
	}
	s := newSoak(t, *soakTime+warmUp*time.Second)
	for range warmUp {
		s.round()
		s.stopAtComplaints()
	}
	var samples [][]float64
	tick := time.Tick(pace)
	for began := time.Now(); time.Since(began) < *soakTime; <-tick {
		s.round()
		samples = append(samples, s.sample())
	}
	t.Logf("%d rounds with the warm-up; %.0f turns and %.0f calls, in %.0f s of the server's processor time", s.rounds,
		s.metric("arena_turn_duration_seconds_count"), s.metric("arena_tool_call_duration_seconds_count"), s.metric("process_cpu_seconds_total"))
	size := len(samples) / windows
	if size < minWindowSize {
		t.Fatalf("%d rounds are too few to tell", len(samples))
	}
	for i := range windows {
		t.Logf("window %d: %6.1f", i+1, medians(samples[i*size:][:size]))
	}
	if grown := s.grown(samples[:size], samples[len(samples)-size:]); len(grown) > 0 {
		t.Errorf("these grew: %q", grown)
	}
	s.stop(s.nodes[0], os.Interrupt)
	s.failAt(s.complaints)
}

// Streams and commands that are never ended stand in for a leak.
func TestTheSoakSeesGrowth(t *testing.T) {
	t.Parallel()
	s := newSoak(t, time.Minute)
	s.round()
	before := s.sample()
	for range 3 {
		s.hoard()
	}
	grown := s.grown([][]float64{before}, [][]float64{s.sample()})
	for _, name := range []string{"goroutines", "descriptors", "child processes"} {
		if !slices.Contains(grown, name) {
			t.Errorf("no growth was seen in %s", name)
		}
	}
	s.stop(s.nodes[0], os.Interrupt)
}

func (s *soak) grown(first, last [][]float64) (names []string) {
	from, to := medians(first), medians(last)
	for i, g := range gauges {
		if s.t.Logf("%-16s %6.1f to %6.1f", g.name, from[i], to[i]); to[i] > from[i]+g.slack {
			names = append(names, g.name)
		}
	}
	return names
}

func medians(samples [][]float64) (middle []float64) {
	for i := range gauges {
		var values []float64
		for _, sample := range samples {
			values = append(values, sample[i])
		}
		slices.Sort(values)
		middle = append(middle, values[len(values)/2])
	}
	return middle
}

// sample reads every gauge.
func (s *soak) sample() (values []float64) {
	s.scraped = s.fetch(s.metrics, nil, "GET", "/metrics", nil, "go_goroutines")
	s.stopAtComplaints()
	for _, g := range gauges {
		values = append(values, g.read(s))
	}
	return values
}

// metric adds up a metric's series in the last sample.
func (s *soak) metric(name string) (sum float64) {
	series := regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(s.scraped, -1)
	if len(series) == 0 {
		s.t.Fatalf("there is no metric %s", name)
	}
	for _, match := range series {
		value, err := strconv.ParseFloat(match[1], 64)
		s.must(err)
		sum += value
	}
	return sum
}

// children counts the server's processes, also those that have ended and were not waited for.
func (s *soak) children() (count float64) {
	lists, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", s.nodes[0].process.PID()))
	if len(lists) == 0 {
		s.t.Fatalf("the kernel does not list a process's children: %v", err)
	}
	for _, list := range lists {
		ids, _ := os.ReadFile(list) // a thread may have ended
		count += float64(len(strings.Fields(string(ids))))
	}
	return count
}
