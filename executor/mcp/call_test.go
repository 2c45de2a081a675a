package mcp_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/events"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
)

func TestCalls(t *testing.T) {
	everyWay(t, func(w *world) {
		echo, _ := w.rt.Tools().Route("mcp_f_calendar.echo")
		other, _ := w.rt.Tools().Route("mcp_f_mirror")
		w.equal([]any{echo.Tool.Source, echo.Tool.Description, echo.Tool.Hints.ReadOnly, echo.Tool.Hints.Destructive}, []any{"mcp:f", "Repeats.", true, false})
		w.equal([]any{other.Tool.Hints.ReadOnly, other.Tool.Hints.Destructive}, []any{false, true})
		w.equal(w.text("mcp_f_calendar.echo", `{"n":9007199254740993}`), `{"n":9007199254740993}`)
		w.fails(w.call("mcp_f_calendar.echo", `{}`), arenaerr.Validation)
		w.fails(w.call("mcp_f_calendar.echo", `{"n":1e9999999}`), arenaerr.Validation)
		w.fails(w.call("mcp_f_refuse", `{}`), arenaerr.Execution, "out of ink")
		w.fails(w.call("mcp_f_mirror", `{"content":[{"type":"text","text":"no such day"}],"isError":true}`), arenaerr.Execution, "no such day")

		const both = `{"content":[{"type":"text","text":"Warm."}],"structuredContent":{"degrees":30},"_meta":{"private":1}}`
		w.equal(w.text("mcp_f_mirror", both), "Warm.")
		w.equal(w.text("mcp_f_mirror", `{"structuredContent":{"a":"<b>"}}`), `{"a":"<b>"}`)
		w.contains(string(w.callAs(executor.Origin{Kind: executor.FromGateway}, "mcp_f_mirror", both).Data), `"degrees":30`, `"private":1`)

		mixed := w.call("mcp_f_mirror", `{"content":[{"type":"image","mimeType":"image/png","data":"cG5n"},
			{"type":"image","mimeType":"image/svg+xml","data":"cG5n"},{"type":"audio","mimeType":"audio/wav","data":"cG5n"},
			{"type":"resource","resource":{"uri":"note://a","text":"Inside."}},{"type":"resource_link","uri":"note://b","name":"B"}]}`)
		w.equal(mixed.Images, []executor.Image{{MediaType: "image/png", Data: []byte("png")}})
		w.equal(mixed.StructuredContent.Text(), "[image/png, 3 bytes, attached]\n[image/svg+xml, 3 bytes, not shown]\n"+
			"[audio/wav, 3 bytes, not shown]\n[resource note://a]\nInside.\n[link to resource note://b] B")
	})
}

func TestResources(t *testing.T) {
	everyWay(t, func(w *world) {
		w.contains(string(w.call("mcp_f_resources", `{}`).Data), "note://one", "note://picture", "day://{date}")
		w.equal(w.text("mcp_f_resources", `{"uri":"note://one"}`), "[resource note://one]\nA note.")
		w.equal(len(w.call("mcp_f_resources", `{"uri":"note://picture"}`).Images), 1)
		w.fails(w.call("mcp_f_resources", `{"uri":"day://never"}`), arenaerr.Execution, "not found")
	})
}

// begin starts a call of a slow tool, and returns once that has reported progress.
func (w *world) begin(ctx context.Context, name string) (executor.Progress, <-chan runtime.ToolResult) {
	reports, result := make(chan executor.Progress, 1), make(chan runtime.ToolResult, 1)
	defer events.Subscribe(w.rt.Events(), func(e runtime.ToolProgress) { reports <- e.Progress })()
	go func() { result <- w.rt.ExecuteTool(ctx, name, json.RawMessage(`{}`)) }()
	select {
	case report := <-reports:
		return report, result
	case early := <-result:
		w.Fatalf("%s ended without progress: %v", name, early.Error)
		return executor.Progress{}, nil
	}
}

func TestProgressAndCancel(t *testing.T) {
	everyWay(t, func(w *world) {
		ctx, cancel := context.WithCancel(w.ctx)
		report, result := w.begin(ctx, "mcp_f_slow")
		w.equal(report, executor.Progress{Done: 1, Total: 4, Message: "begun"})
		cancel()
		w.fails(<-result, arenaerr.Cancelled)
		w.equal(w.text("mcp_f_await_cancel", `{}`), "cancelled")
		w.equal(w.status().Restarts, 0)
	})
}

func TestCloseEndsCallsAndWithdrawsTools(t *testing.T) {
	everyWay(t, func(w *world) {
		_, result := w.begin(w.ctx, "mcp_f_slow")
		w.client.Close()
		w.fails(<-result, arenaerr.Closed)
		w.equal([]any{len(w.names()), string(w.status().State)}, []any{0, "closed"})
	})
}

func TestListChangesAreFollowed(t *testing.T) {
	everyWay(t, func(w *world) {
		w.text("mcp_f_swap", `{}`)
		w.until("the swap", func() bool {
			return slices.Contains(w.names(), "mcp_f_late") && !slices.Contains(w.names(), "mcp_f_refuse")
		})
		w.equal(w.text("mcp_f_late", `{}`), "here")
	})
}
