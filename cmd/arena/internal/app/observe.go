package app

import (
	"cmp"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/arena/arena/cmd/arena/internal/config"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/observe/otlp"
	"github.com/arena/arena/runtime/observe/prometheus"
)

const (
	// flushPatience is how long a collector may hold up the end of the process.
	flushPatience = 2 * time.Second
	// minHiddenBytes keeps a trivial key from masking ordinary words.
	minHiddenBytes = 6
)

// newHub returns nil if nothing observes.
func (a *App) newHub() (*observe.Hub, error) {
	var routes []observe.Route
	wanted := a.settings.Operations
	if wanted.JSONLogs {
		routes = append(routes, observe.Route{Adapter: observe.Log(a.Logger)})
	}
	if wanted.Metrics {
		a.Metrics = prometheus.New()
		routes = append(routes, observe.Route{Adapter: a.Metrics})
	}
	if wanted.TracesURL != "" {
		exporter, err := otlp.New(otlp.Options{URL: wanted.TracesURL, Header: wanted.TracesHeader, Service: wanted.Service})
		if err != nil {
			return nil, arenaerr.Configuration.Errorf("OTEL_EXPORTER_OTLP_ENDPOINT: %w", err)
		}
		routes = append(routes, observe.Route{Adapter: exporter, Domains: []observe.Domain{observe.Turn, observe.Step, observe.Tool}})
	}
	if routes == nil {
		return nil, nil
	}
	warning := rate.Sometimes{Interval: time.Minute}
	return observe.New(observe.Options{Routes: routes, OnIssue: func(issue observe.Issue) {
		warning.Do(func() { a.Logger.Warn("observations were lost", "error", issue.Err) })
		if a.Metrics != nil {
			a.Metrics.Issue(issue)
		}
	}})
}

func newLogger(settings *config.Settings) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelInfo}
	if settings.Debug {
		options.Level = slog.LevelDebug
	}
	out := hiding(terminal.Stderr, settings.Secrets())
	if settings.Operations.JSONLogs {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}

// hider masks secrets in lines, which a log's handler writes whole.
type hider struct {
	out  io.Writer
	mask *strings.Replacer
}

func hiding(out io.Writer, secrets []string) hider {
	var pairs []string
	// One may be the start of another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if quoted := strconv.Quote(secret); len(secret) >= minHiddenBytes {
			pairs = append(pairs, quoted[1:len(quoted)-1], "[redacted]", secret, "[redacted]")
		}
	}
	return hider{out, strings.NewReplacer(pairs...)}
}

func (h hider) Write(line []byte) (int, error) {
	_, err := io.WriteString(h.out, h.mask.Replace(string(line)))
	return len(line), err
}
