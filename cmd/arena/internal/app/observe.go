package app

import (
	"time"

	"golang.org/x/time/rate"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/observe"
	"github.com/arena/arena/runtime/observe/otlp"
	"github.com/arena/arena/runtime/observe/prometheus"
)

// flushPatience is how long a collector may hold up the end of the process.
const flushPatience = 2 * time.Second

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
