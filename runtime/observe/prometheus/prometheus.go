// Package prometheus turns observations into metrics, and serves them in
// Prometheus's text format.
//
//	metrics := prometheus.New()
//	hub, err := observe.New(observe.Options{Routes: []observe.Route{{Adapter: metrics}}, OnIssue: metrics.Issue})
//	http.Handle("/metrics", metrics)
package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/VictoriaMetrics/metrics"

	"github.com/arena/arena/runtime/observe"
)

// maxValues bounds each label, since clients and MCP servers choose some of the names.
const maxValues = 200

// seconds are the bounds of every histogram: from a file read to a long turn.
var seconds = []float64{0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800}

// Metrics is an [observe.Adapter] and an http.Handler. It is safe for concurrent use.
type Metrics struct {
	set *metrics.Set

	mu     sync.Mutex
	values map[string]map[string]bool // by label
}

// New returns metrics that are all zero.
func New() *Metrics {
	m := &Metrics{set: metrics.NewSet(), values: map[string]map[string]bool{}}
	// An alert on a counter's rise misses the first, unless the counter was there before.
	for _, name := range []string{"turns_started", "session_takeovers", "log_faults", "step_retries", "observations_lost"} {
		m.count(name, 0)
	}
	return m
}

// Observe implements [observe.Adapter].
func (m *Metrics) Observe(_ context.Context, records []observe.Record) error {
	for _, r := range records {
		m.add(r)
	}
	return nil
}

func (m *Metrics) add(r observe.Record) {
	switch p := r.Payload; r.Token.ID() {
	case "turn.start":
		m.count("turns_started", 1)
	case "turn.end":
		m.time("turn", r, "outcome", p.Outcome)
	case "step.end":
		m.time("step", r, "model", p.Model, "outcome", p.Outcome)
		m.count("tokens", p.InputTokens, "model", p.Model, "direction", "input")
		m.count("tokens", p.OutputTokens, "model", p.Model, "direction", "output")
	case "step.retry":
		m.count("step_retries", 1)
	case "tool.end":
		m.time("tool_call", r, "tool", p.Tool, "outcome", p.Outcome)
	case "input.start":
		m.count("input_requests", 1)
	case "compaction.end":
		m.count("compactions", 1, "outcome", p.Outcome)
	case "widget.start":
		m.count("widget_mounts", 1)
	case "session.takeover":
		m.count("session_takeovers", 1)
	case "session.fault":
		m.count("log_faults", 1)
	}
}

// Issue counts the records that a hub lost. It fits [observe.Options.OnIssue].
func (m *Metrics) Issue(issue observe.Issue) { m.count("observations_lost", issue.Records) }

func (m *Metrics) count(name string, n int, labels ...string) {
	m.set.GetOrCreateCounter(m.series(name+"_total", labels)).Add(n)
}

func (m *Metrics) time(name string, r observe.Record, labels ...string) {
	took := r.Time.Sub(cmp.Or(r.Payload.Began, r.Time)) // perhaps by the clocks of two machines
	m.set.GetOrCreatePrometheusHistogramExt(m.series(name+"_duration_seconds", labels), seconds).Update(max(took.Seconds(), 0))
}

// series spells a name with its labels, which come as pairs of name and value.
func (m *Metrics) series(name string, labels []string) string {
	if len(labels) == 0 {
		return "arena_" + name
	}
	var pairs []string
	for i := 0; i < len(labels); i += 2 {
		pairs = append(pairs, fmt.Sprintf(`%s="%s"`, labels[i], m.admit(labels[i], labels[i+1])))
	}
	return "arena_" + name + "{" + strings.Join(pairs, ",") + "}"
}

// admit returns a value that needs no escaping, or "other" once its label has too many.
func (m *Metrics) admit(label, value string) string {
	value = strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' || strings.ContainsRune(`"\{},=`, r) {
			return '_'
		}
		return r
	}, cmp.Or(value[:min(len(value), 128)], "unknown"))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values[label] == nil {
		m.values[label] = map[string]bool{}
	}
	if known := m.values[label]; known[value] || len(known) < maxValues {
		known[value] = true
		return value
	}
	return "other"
}

// WriteText writes Arena's metrics alone, for a host that serves them among its own.
func (m *Metrics) WriteText(w io.Writer) { m.set.WritePrometheus(w) }

// ServeHTTP answers with Arena's metrics, and those of the process and of Go.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	m.WriteText(w)
	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
}
