package lsp

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
)

const (
	tsserverCommand = "typescript.tsserverRequest"

	// A server that can only publish never says when it is done.
	publishTime = 20 * time.Second
	quietTime   = time.Second
)

var severities = []string{"error", "warning", "information", "hint"}

type diagnostic struct {
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Code     string `json:"code,omitempty"`
	Message  string `json:"message"`
}

type diagnostics struct {
	Path        string       `json:"path"`
	Diagnostics []diagnostic `json:"diagnostics"`
	Omitted     int          `json:"omitted,omitempty"`
}

func (s *server) diagnose(ctx context.Context, d *document) (diagnostics, error) {
	ask := s.awaitPublished
	if s.capabilities.Get(`executeCommandProvider.commands.#(=="` + tsserverCommand + `")`).Exists() {
		ask = s.askTypeScript
	} else if s.capabilities.Get("diagnosticProvider").IsObject() {
		ask = s.pull
	}
	found, err := ask(ctx, d)
	slices.SortStableFunc(found, func(a, b diagnostic) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), a.Line-b.Line, a.Column-b.Column)
	})
	found = slices.Compact(found)
	kept := min(len(found), maxResults)
	return diagnostics{d.rel, append([]diagnostic{}, found[:kept]...), len(found) - kept}, err
}

func (d *document) diagnostics(list gjson.Result) (found []diagnostic) {
	for _, item := range list.Array() {
		line, severity := int(item.Get("range.start.line").Int()), min(max(int(item.Get("severity").Int()), 1), len(severities))
		found = append(found, diagnostic{
			line + 1, d.column(line, int(item.Get("range.start.character").Int())), severities[severity-1], item.Get("code").String(), item.Get("message").Str,
		})
	}
	return found
}

func (s *server) pull(ctx context.Context, d *document) ([]diagnostic, error) {
	reply, err := s.call(ctx, "textDocument/diagnostic", object{"textDocument": object{"uri": d.uri}})
	return d.diagnostics(reply.Get("items")), err
}

// askTypeScript goes past the language server, which publishes in several steps.
func (s *server) askTypeScript(ctx context.Context, d *document) (found []diagnostic, err error) {
	for _, kind := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync"} {
		reply, err := s.call(ctx, "workspace/executeCommand", object{"command": tsserverCommand, "arguments": []any{kind, object{"file": d.uri}}})
		if err != nil {
			return nil, err
		}
		if !reply.Get("body").IsArray() {
			return nil, arenaerr.Execution.Errorf("TypeScript did not check %s: %.300s", d.rel, reply.Raw)
		}
		for _, item := range reply.Get("body").Array() {
			line, severity := int(item.Get("start.line").Int()), item.Get("category").Str
			if !slices.Contains(severities, severity) {
				severity = "hint"
			}
			found = append(found, diagnostic{line, d.column(line-1, int(item.Get("start.offset").Int())-1), severity, item.Get("code").String(), item.Get("text").Str})
		}
	}
	return found, nil
}

// awaitPublished takes what the server has said last, once it has been quiet for a moment.
func (s *server) awaitPublished(ctx context.Context, d *document) ([]diagnostic, error) {
	var last gjson.Result
	for wait := publishTime; ; wait = quietTime {
		select {
		case last = <-s.published:
		case <-time.After(wait):
			if !last.Exists() { // silence is not a clean bill
				return nil, arenaerr.Timeout.Errorf("%s has said nothing of %s within %s: it may still be loading, so try again", s.config.Command, d.rel, wait)
			}
			return d.diagnostics(last), nil
		case <-s.gone:
			return nil, s.ended()
		case <-ctx.Done():
			return nil, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
		}
	}
}
