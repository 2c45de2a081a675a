package config

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// clusterDrain leaves a node time to close within the 30 seconds that supervisors commonly allow.
const clusterDrain = 15 * time.Second

// Operations are the settings for running a server as a service.
type Operations struct {
	Drain       time.Duration
	JSONLogs    bool
	Metrics     bool
	MetricsPort int // zero is any free one

	TracesURL    string // empty sends none
	TracesHeader http.Header
	Service      string
}

func (s *Settings) readOperations(read *parser) (o Operations) {
	if s.Getenv(databaseVariable) != "" {
		o.Drain = clusterDrain
	}
	if drain := s.Getenv("ARENA_DRAIN"); drain == "0" || drain == "0s" {
		o.Drain = 0
	} else {
		o.Drain = cmp.Or(read.duration("ARENA_DRAIN"), o.Drain)
	}
	o.JSONLogs = read.word("ARENA_LOG_FORMAT", "text", "json") == "json"
	if o.Metrics = s.Getenv("ARENA_METRICS_PORT") != ""; s.Getenv("ARENA_METRICS_PORT") != "0" {
		o.MetricsPort = read.count("ARENA_METRICS_PORT", math.MaxUint16)
	}
	if strings.EqualFold(s.Getenv("OTEL_SDK_DISABLED"), "true") || strings.EqualFold(s.Getenv("OTEL_TRACES_EXPORTER"), "none") {
		return o
	}
	if base := s.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"); base != "" {
		o.TracesURL = strings.TrimSuffix(base, "/") + "/v1/traces"
	}
	o.TracesURL = cmp.Or(s.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), o.TracesURL)
	o.TracesHeader = parseHeaders(cmp.Or(s.Getenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS"), s.Getenv("OTEL_EXPORTER_OTLP_HEADERS")))
	o.Service = s.Getenv("OTEL_SERVICE_NAME")
	return o
}

// parseHeaders reads OpenTelemetry's list of name=value, with percent-encoded values.
func parseHeaders(list string) http.Header {
	header := http.Header{}
	for pair := range strings.SplitSeq(list, ",") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			decoded, _ := url.PathUnescape(value) // else the % is meant as it is
			header.Add(strings.TrimSpace(name), strings.TrimSpace(cmp.Or(decoded, value)))
		}
	}
	return header
}
