package observe_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/observe"
)

func newHub(t *testing.T, options observe.Options) *observe.Hub {
	t.Helper()
	hub, err := observe.New(options)
	equal(t, err, nil)
	return hub
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

func record(domain observe.Domain, level slog.Level) observe.Record {
	return observe.Record{Token: observe.Token{Domain: domain, Event: observe.End, Level: level}}
}

func into(seen *[]string) observe.AdapterFunc {
	return func(r observe.Record) { *seen = append(*seen, r.Context.AgentID+" "+r.Token.ID()) }
}

type batchFunc func(context.Context, []observe.Record) error

func (f batchFunc) Observe(ctx context.Context, records []observe.Record) error {
	return f(ctx, records)
}

func TestRoutesFilterAndTheParentGetsEverything(t *testing.T) {
	var tools, warnings, inherited []string
	parent := newHub(t, observe.Options{Routes: []observe.Route{{Adapter: into(&inherited)}}})
	hub := newHub(t, observe.Options{Parent: parent, AgentID: "coder", Routes: []observe.Route{
		{Adapter: into(&tools), Domains: []observe.Domain{observe.Tool}},
		{Adapter: into(&warnings), MinLevel: slog.LevelWarn},
	}})
	hub.Publish(record(observe.Tool, slog.LevelDebug))
	hub.Publish(record(observe.Turn, slog.LevelWarn))
	equal(t, hub.Close(t.Context()), nil)
	hub.Publish(record(observe.Tool, slog.LevelWarn))
	parent.Publish(record(observe.Step, slog.LevelInfo))
	equal(t, errors.Join(hub.Close(t.Context()), parent.Flush(t.Context())), nil)

	equal(t, tools, []string{"coder tool.end"})
	equal(t, warnings, []string{"coder turn.end"})
	equal(t, inherited, []string{"coder tool.end", "coder turn.end", " step.end"})
}

func TestAStuckAdapterLosesOnlyItsOwnRecords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fast, slow []string
		var issues []observe.Issue
		free := make(chan struct{})
		hub := newHub(t, observe.Options{
			MaxPendingRecords: 2, OnIssue: func(issue observe.Issue) { issues = append(issues, issue) },
			Routes: []observe.Route{{Adapter: into(&fast)}, {Adapter: observe.AdapterFunc(func(r observe.Record) { <-free; into(&slow)(r) })}},
		})
		for range 10 {
			hub.Publish(record(observe.Turn, slog.LevelInfo))
			synctest.Wait()
		}
		equal(t, len(fast), 10)
		close(free)
		equal(t, hub.Close(t.Context()), nil)
		equal(t, len(slow), 3)
		equal(t, []any{len(issues), issues[0].Route, issues[0].Records, errors.Is(issues[0].Err, arenaerr.Limit)}, []any{1, 1, 7, true})
	})
}

func TestFailuresBecomeIssues(t *testing.T) {
	for name, fail := range map[string]batchFunc{
		"error": func(context.Context, []observe.Record) error { return errors.New("down") },
		"panic": func(context.Context, []observe.Record) error { panic("down") },
	} {
		t.Run(name, func(t *testing.T) {
			lost := 0
			hub := newHub(t, observe.Options{Routes: []observe.Route{{Adapter: fail}}, OnIssue: func(issue observe.Issue) {
				lost += issue.Records
				panic("and so does this")
			}})
			for range 1000 {
				hub.Publish(record(observe.Turn, slog.LevelInfo))
			}
			equal(t, hub.Close(t.Context()), nil)
			equal(t, lost, 1000)
		})
	}
}

func TestCloseGivesUpOnAnAdapter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if the adapter's call outlives it
		hang := batchFunc(func(ctx context.Context, _ []observe.Record) error { <-ctx.Done(); return ctx.Err() })
		hub := newHub(t, observe.Options{Routes: []observe.Route{{Adapter: hang}}})
		hub.Publish(record(observe.Turn, slog.LevelInfo))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		equal(t, errors.Is(hub.Close(ctx), arenaerr.Timeout), true)
	})
}

func TestBadOptions(t *testing.T) {
	for _, options := range []observe.Options{{MaxPendingRecords: -1}, {Routes: []observe.Route{{}}}} {
		_, err := observe.New(options)
		equal(t, errors.Is(err, arenaerr.Configuration), true)
	}
}

func TestLog(t *testing.T) {
	var out bytes.Buffer
	ended := record(observe.Turn, slog.LevelWarn)
	ended.Time, ended.Context = time.Unix(3, 0).UTC(), observe.Context{SessionID: "s", TurnID: "a\nb"}
	ended.Payload = observe.Payload{Began: time.Unix(1, 0), Outcome: "error", OutputTokens: 5}
	adapter := observe.Log(slog.New(slog.NewTextHandler(&out, nil)))
	equal(t, adapter.Observe(t.Context(), []observe.Record{record(observe.Step, slog.LevelDebug), ended}), nil)
	equal(t, out.String(), `time=1970-01-01T00:00:03.000Z level=WARN msg=turn.end session=s turn="a\nb" outcome=error outputTokens=5 durationMs=2000`+"\n")
}
