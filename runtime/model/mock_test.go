package model_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
)

const label = "[Scripted demo, not a real model] "

// demo is a conversation with a scripted model.
type demo struct {
	t       *testing.T
	model   model.Model
	request model.Request
}

func newDemo(t *testing.T, name string) *demo {
	m, err := model.FromEnv(name, environment("LITELLM_PROXY_URL="+unusedURL))
	equal(t, nil, err)
	equal(t, nil, model.Ready(m))
	equal(t, true, model.Scripted(m))
	equal(t, name, m.Name())
	return &demo{t, m, ask()}
}

func (d *demo) add(messages ...model.Message) {
	d.request.Messages = append(d.request.Messages, messages...)
}

// calls checks that the next reply calls this tool, answers it, and returns its arguments.
func (d *demo) calls(tool, result string) gjson.Result {
	d.t.Helper()
	reply := succeed(d.t, d.model, d.request).Message
	call := reply.ToolCalls[0]
	equal(d.t, tool, call.Name)
	equal(d.t, true, reply.Reasoning == "" || strings.HasPrefix(reply.Reasoning, label))
	for _, earlier := range d.request.Messages {
		equal(d.t, false, earlier.ToolCallID == call.ID)
	}
	d.add(reply, model.Message{Role: model.Tool, ToolCallID: call.ID, Content: result})
	return gjson.Parse(call.Arguments)
}

func (d *demo) writes(path string) {
	d.t.Helper()
	arguments := d.calls("write_file", "{}")
	equal(d.t, path, arguments.Get("path").Str)
	equal(d.t, true, strings.Contains(arguments.Get("content").Str, "scripted demo"))
}

// says checks the reply that ends a turn, and starts the next one.
func (d *demo) says(text string) {
	d.t.Helper()
	reply := succeed(d.t, d.model, d.request).Message
	equal(d.t, label+text, reply.Content)
	equal(d.t, 0, len(reply.ToolCalls))
	d.add(reply, model.Message{Role: model.User, Content: "Again"})
}

func TestMockLandingPage(t *testing.T) {
	for _, name := range []string{"mock/landing-page", "mock/anything"} {
		d := newDemo(t, name)
		equal(t, 3, len(succeed(t, d.model, d.request).deltas)) // reasoning and two fragments
		d.writes("hello.html")
		d.says("Created `hello.html`.")
		d.says("Created `hello.html`.")
		equal(t, `{"prompt_tokens":120,"completion_tokens":45,"total_tokens":165}`, string(d.request.Messages[1].Usage))
		equal(t, `{"prompt_tokens":210,"completion_tokens":12,"total_tokens":222}`, string(d.request.Messages[3].Usage))
	}
}

func TestMockPresentFile(t *testing.T) {
	d := newDemo(t, "mock/present-file")
	d.writes("hello.html")
	equal(t, `{"path":"hello.html"}`, d.calls("present_file", "{}").Raw)
	d.says("Created and presented `hello.html`.")
}

func TestMockAskUser(t *testing.T) {
	for result, style := range map[string]string{
		`{"answers":[{"questionId":"style","selectedOptionId":"bold","customResponse":null}],"skipped":false}`:  "Bold",
		`{"answers":[{"questionId":"style","selectedOptionId":null,"customResponse":"retro"}],"skipped":false}`: "retro",
		`{"answers":[],"skipped":true}`: "selected",
	} {
		d := newDemo(t, "mock/ask-user")
		equal(t, `["style",["minimal","bold"],true]`, d.calls("ask_user", result).Get("questions.0.[id,options.#.id,allowCustomResponse]").Raw)
		d.says("Continuing with the " + style + " style.")
	}
}

func TestMockImageSearch(t *testing.T) {
	d := newDemo(t, "mock/image-search")
	equal(t, `{"count":2,"query":"two sample images"}`, d.calls("image_search", "{}").Raw)
	d.says("The image search results are ready.")
}

func TestMockInterruption(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDemo(t, "mock/interruption")
		d.writes("before-cancel.txt")
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Hour, cancel)
		var said string
		_, err := d.model.Stream(ctx, d.request, func(delta model.Delta) error { said += delta.Text; return nil })
		wantError(t, err, arenaerr.Cancelled, "cancelled")
		equal(t, label+"Partial assistant response before cancellation.", said)

		d.add(model.Message{Role: model.User, Parts: []model.Part{
			{Text: "<arena-system-message>\nThe previous assistant response was stopped by the user.\n</arena-system-message>"}, {Text: "Go on"},
		}})
		d.says("Continued after the interruption notice.")
	})
}

func TestMockCheckpointTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDemo(t, "mock/checkpoint-timeout")
		d.writes("before-timeout.txt")
		start := time.Now()
		equal(t, model.Message{Role: model.Assistant}, succeed(t, d.model, d.request).Message)
		equal(t, time.Minute, time.Since(start))
	})
}

func TestMockWidgetsMountsAndUpdatesInEveryTurn(t *testing.T) {
	d := newDemo(t, "mock/widgets")
	mounted := map[string]bool{}
	for range 3 {
		mount, update := d.calls("show_widget", "{}"), d.calls("show_widget", "{}")
		d.says("Mounted a table and then updated it.")
		equal(t, "table", mount.Get("widgetType").Str)
		equal(t, mount.Get("widgetId").Str, update.Get("widgetId").Str)
		equal(t, []string{"waiting", "done"}, []string{mount.Get("props.rows.1.status").Str, update.Get("props.rows.1.status").Str})
		mounted[mount.Get("widgetId").Str] = true
	}
	equal(t, 3, len(mounted))
}
