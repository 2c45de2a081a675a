package prometheus_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/observe/prometheus"
)

func end(domain observe.Domain, payload observe.Payload) observe.Record {
	payload.Began = time.Unix(1, 0)
	return observe.Record{Token: observe.Token{Domain: domain, Event: observe.End}, Time: time.Unix(3, 0), Payload: payload}
}

func scrape(t *testing.T, records []observe.Record, lines ...string) {
	t.Helper()
	metrics, reply := prometheus.New(), httptest.NewRecorder()
	if err := metrics.Observe(t.Context(), records); err != nil {
		t.Fatal(err)
	}
	metrics.Issue(observe.Issue{Records: 3})
	metrics.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
	for _, line := range lines {
		if !strings.Contains("\n"+reply.Body.String(), "\n"+line+"\n") {
			t.Errorf("%s is not in:\n%.4000s", line, reply.Body)
		}
	}
}

func TestRecordsBecomeMetrics(t *testing.T) {
	scrape(t, []observe.Record{
		end(observe.Turn, observe.Payload{Outcome: "success"}),
		end(observe.Step, observe.Payload{Outcome: "success", Model: "a/b", InputTokens: 7}),
		end(observe.Tool, observe.Payload{Outcome: "unknown_tool"}),
		end(observe.Tool, observe.Payload{Outcome: "success", Tool: "x\"} 1\n"}),
	},
		`arena_turn_duration_seconds_bucket{outcome="success",le="1"} 0`,
		`arena_turn_duration_seconds_bucket{outcome="success",le="2.5"} 1`,
		`arena_step_duration_seconds_sum{model="a/b",outcome="success"} 2`,
		`arena_tokens_total{model="a/b",direction="input"} 7`,
		`arena_tool_call_duration_seconds_count{tool="unknown",outcome="unknown_tool"} 1`,
		`arena_tool_call_duration_seconds_count{tool="x___1_",outcome="success"} 1`,
		`arena_observations_lost_total 3`, `arena_log_faults_total 0`,
	)
}

func TestLabelsAreBounded(t *testing.T) {
	var records []observe.Record
	for i := range 250 {
		records = append(records, end(observe.Tool, observe.Payload{Outcome: "success", Tool: fmt.Sprint("tool", i)}))
	}
	scrape(t, records, `arena_tool_call_duration_seconds_count{tool="other",outcome="success"} 50`)
}
