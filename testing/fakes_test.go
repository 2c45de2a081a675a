package arenatest_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/events"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestFakeExecutorPlaysInOrderAndKeepsTheLast(t *testing.T) {
	fake := new(arenatest.Executor).Fail("fetch", io.EOF).Return("fetch", "ok")
	if _, err := fake.Execute(t.Context(), "fetch", []byte("1")); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	for range 2 {
		if value, err := fake.Execute(t.Context(), "fetch", nil); value != "ok" || err != nil {
			t.Errorf("got %v, %v", value, err)
		}
	}
	if calls := fake.Calls(); len(calls) != 3 || calls[0].Name != "fetch" || string(calls[0].Params) != "1" {
		t.Errorf("got %v", calls)
	}
}

// fatalCatcher keeps the message that would have failed the test.
type fatalCatcher struct {
	testing.TB
	message string
}

func (c *fatalCatcher) Fatalf(format string, args ...any) { c.message = fmt.Sprintf(format, args...) }

func TestAwaitWaitsForAMatchOrFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus := events.NewBus(nil)
		seen := arenatest.Record(bus)
		bus.Publish(widget.Unmounted{WidgetID: "early"})
		time.AfterFunc(time.Second, func() { bus.Publish(widget.Unmounted{WidgetID: "late", Revision: 2}) })
		if got := arenatest.Await(t, seen, func(e widget.Unmounted) bool { return e.WidgetID == "late" }); got.Revision != 2 {
			t.Errorf("got %v", got)
		}
		catcher := &fatalCatcher{TB: t}
		if arenatest.Await[widget.Mounted](catcher, seen, nil); !strings.Contains(catcher.message, "widget:unmount") {
			t.Errorf("failed with %q", catcher.message)
		}
	})
}
