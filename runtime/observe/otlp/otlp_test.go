package otlp_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/observe/otlp"
)

func end(domain observe.Domain, turn, call string, payload observe.Payload) observe.Record {
	payload.Began = time.Unix(1, 0)
	return observe.Record{
		Token: observe.Token{Domain: domain, Event: observe.End}, Time: time.Unix(3, 0),
		Context: observe.Context{SessionID: "s", TurnID: turn, Step: 1, ToolCallID: call}, Payload: payload,
	}
}

func export(t *testing.T, url string, records ...observe.Record) error {
	t.Helper()
	exporter, err := otlp.New(otlp.Options{URL: url, Header: http.Header{"x-key": {"k"}}})
	if err != nil {
		return err
	}
	return exporter.Observe(t.Context(), records)
}

func TestTwoProcessesMakeOneTrace(t *testing.T) {
	var spans []gjson.Result
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || r.Header.Get("X-Key") != "k" || r.Header.Get("Content-Type") != "application/json" {
			w.WriteHeader(http.StatusBadRequest)
		}
		spans = append(spans, gjson.GetBytes(body, "resourceSpans.0.scopeSpans.0.spans").Array()...)
	}))
	defer collector.Close()
	start := observe.Record{Token: observe.Token{Domain: observe.Turn, Event: observe.Start}}
	err := errors.Join(
		export(t, collector.URL, start, end(observe.Step, "t", "", observe.Payload{Outcome: "success", Model: "m", InputTokens: 7})),
		export(t, collector.URL, end(observe.Tool, "t", "c", observe.Payload{Outcome: "unknown", Tool: "bash"}),
			end(observe.Turn, "t", "", observe.Payload{Outcome: "interrupted"}), end(observe.Tool, "", "d", observe.Payload{Outcome: "success"})),
	)
	if err != nil || len(spans) != 4 {
		t.Fatal(spans, err)
	}
	turn := spans[2]
	var got [][]any
	for _, s := range spans {
		got = append(got, []any{
			s.Get("name").Str, s.Get("traceId").Str == turn.Get("traceId").Str, s.Get("parentSpanId").Str == turn.Get("spanId").Str,
			s.Get("status.code").Raw, len(s.Get("traceId").Str), len(s.Get("spanId").Str),
		})
	}
	got = append(got, []any{
		turn.Get("startTimeUnixNano").Str, turn.Get("endTimeUnixNano").Str, spans[0].Get(`attributes.#(key=="gen_ai.usage.input_tokens").value.intValue`).Str,
	})
	if diff := cmp.Diff([][]any{
		{"chat m", true, true, "", 32, 16},
		{"execute_tool bash", true, true, "2", 32, 16},
		{"invoke_agent", true, false, "2", 32, 16},
		{"execute_tool", false, false, "", 32, 16},
		{"1000000000", "3000000000", "7"},
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestFailuresHideTheURLsKey(t *testing.T) {
	refusing, gone := httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(nil)
	defer refusing.Close()
	gone.Close()
	for _, url := range []string{refusing.URL, gone.URL, "no-scheme"} {
		err := export(t, url+"/v1/traces?key=private", end(observe.Turn, "t", "", observe.Payload{}))
		if !errors.Is(err, arenaerr.Configuration) || strings.Contains(err.Error(), "private") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
