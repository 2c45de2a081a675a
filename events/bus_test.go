package events_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/arena/arena/events"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type ping int

func (ping) EventName() string { return "ping" }

type pong struct{}

func (pong) EventName() string { return "pong" }

func quietBus() *events.Bus { return events.NewBus(slog.New(slog.DiscardHandler)) }

func collect[E events.Event](bus *events.Bus) *[]events.Event {
	got := new([]events.Event)
	events.Subscribe(bus, func(e E) { *got = append(*got, e) })
	return got
}

func want(t *testing.T, got *[]events.Event, expected ...events.Event) {
	t.Helper()
	if !slices.Equal(*got, expected) {
		t.Errorf("got %v, want %v", *got, expected)
	}
}

func TestSubscribersGetTheirType(t *testing.T) {
	bus, pointer := quietBus(), new(pong)
	pings, pointers, all := collect[ping](bus), collect[*pong](bus), collect[events.Event](bus)
	bus.Publish(ping(1))
	bus.Publish(pong{})
	bus.Publish(pointer)
	want(t, pings, ping(1))
	want(t, pointers, pointer)
	want(t, all, ping(1), pong{}, pointer)
}

func TestRetainedEventReachesEachSubscriberOnce(t *testing.T) {
	bus := quietBus()
	early := collect[events.Event](bus)
	var during *[]events.Event
	events.Subscribe(bus, func(ping) { during = collect[ping](bus) })
	bus.Retain(ping(1))
	bus.Publish(pong{})
	want(t, collect[events.Event](bus), ping(1))
	want(t, collect[pong](bus))
	want(t, during, ping(1))
	want(t, early, ping(1), pong{})
}

func TestQueueRunsNoHandler(t *testing.T) {
	bus := quietBus()
	got := collect[ping](bus)
	bus.Queue(ping(1))
	want(t, got)
	late := collect[ping](bus)
	bus.Deliver()
	want(t, got, ping(1))
	want(t, late)
}

func TestPanicIsLogged(t *testing.T) {
	var log bytes.Buffer
	bus := events.NewBus(slog.New(slog.NewTextHandler(&log, nil)))
	bus.SubscribeAll(func(events.Event) { panic("boom") })
	bus.Publish(ping(1))
	if text := log.String(); !strings.Contains(text, "boom") || !strings.Contains(text, "event=ping") {
		t.Errorf("logged %q", text)
	}
}

func TestHandlerThatEndsItsGoroutineLeavesTheBusWorking(t *testing.T) {
	bus := quietBus()
	got := collect[ping](bus)
	events.Subscribe(bus, func(pong) { bus.Publish(ping(1)); goruntime.Goexit() })
	var group sync.WaitGroup
	group.Go(func() { bus.Publish(pong{}) })
	group.Wait()
	bus.Publish(ping(2))
	want(t, got, ping(1), ping(2))
}

func TestSlowHandlerHoldsUpOnlyWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus, began := quietBus(), time.Now()
		got := collect[ping](bus)
		cancel := events.Subscribe(bus, func(pong) { time.Sleep(time.Minute) })
		go bus.Publish(pong{})
		synctest.Wait()
		bus.Publish(ping(1))
		cancel()
		ctx, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		if err := bus.Wait(ctx); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Second {
			t.Errorf("Wait returned %v after %v", err, time.Since(began))
		}
		if err := bus.Wait(t.Context()); err != nil {
			t.Error(err)
		}
		want(t, got, ping(1))
	})
}

func TestConcurrentPublishersGiveOneOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		publishers, each := rapid.IntRange(2, 6).Draw(t, "publishers"), rapid.IntRange(1, 99).Draw(t, "each")
		bus := quietBus()
		first, second := collect[ping](bus), collect[events.Event](bus) // unlocked: handlers never overlap
		var group sync.WaitGroup
		for p := range publishers {
			group.Go(func() {
				for i := range each {
					bus.Publish(ping(p*100 + i))
				}
			})
		}
		group.Wait()
		if len(*first) != publishers*each || !slices.Equal(*first, *second) {
			t.Fatalf("got %v and %v", *first, *second)
		}
		next := map[ping]ping{}
		for _, event := range *first {
			p := event.(ping)
			if next[p/100]++; p%100 != next[p/100]-1 {
				t.Fatalf("%d is out of order in %v", p, *first)
			}
		}
	})
}

// Pings are numbered as they are published, so each subscriber must see a run
// without gaps: from the first one after it came, to the one when it was cancelled.
func TestHandlersMayPublishSubscribeCancelAndPanic(t *testing.T) {
	type watcher struct {
		next, owed ping // it gets at least those before owed, and at most owed too
		cancel     func()
		cancelled  bool
	}
	rapid.Check(t, func(t *rapid.T) {
		moves := rapid.SliceOfN(rapid.IntRange(0, 29), 1, 80).Draw(t, "moves")
		bus := quietBus()
		var watchers []*watcher
		var published, current ping
		var inHandler, broken bool
		var move func()
		subscribe := func() {
			w := &watcher{next: published}
			watchers = append(watchers, w)
			handle := func(p ping) {
				broken = broken || inHandler || w.cancelled || p != w.next || p < current
				inHandler, current, w.next = true, p, p+1
				defer func() { inHandler = false }()
				move()
				move()
			}
			if len(watchers)%2 == 0 {
				w.cancel = events.Subscribe(bus, handle)
			} else {
				w.cancel = bus.SubscribeAll(func(e events.Event) { handle(e.(ping)) })
			}
		}
		move = func() {
			if len(moves) == 0 {
				return
			}
			m := moves[0]
			moves = moves[1:]
			switch w := watchers[m/5%len(watchers)]; {
			case m%5 == 2:
				subscribe()
			case m%5 == 3:
				if !w.cancelled {
					w.cancelled, w.owed = true, current
				}
				w.cancel()
			case m%5 == 4 && inHandler:
				panic("boom")
			default:
				published++
				bus.Publish(published - 1)
			}
		}
		for subscribe(); len(moves) > 0; {
			move()
		}
		for i, w := range watchers {
			if broken || w.next < w.owed || !w.cancelled && w.next != published {
				t.Fatalf("watcher %d stopped at %d of %d; order broken: %v", i, w.next, published, broken)
			}
		}
	})
}
