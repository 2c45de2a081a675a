package server_test

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	arenatest "github.com/arena/arena/testing"
)

// Passages of the order of events.
const (
	textStep = " [model] text-start text-delta [model-complete] text-end "
	callStep = " [model] tool-input-start tool-input-delta [model-complete] tool-input-available [tool-running] "
	result   = " tool-output-available [tool-complete] "
	waiting  = " data-user-input-request [waiting-for-input] "
	ending   = " data-messages finish " + complete
)

const question = `{"questions":[{"id":"tone","question":"Which tone?","options":[{"id":"dry","label":"Dry"},{"id":"warm","label":"Warm"}]}]}`

func table(cell string) string {
	return `{"widgetId":"sales","widgetType":"table","props":{"columns":[{"key":"n"}],"rows":[{"n":` + cell + `}]}}`
}

func needShell(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("bash is not installed")
	}
}

func TestTurns(t *testing.T) {
	type script = []arenatest.Reply
	say, call := arenatest.Say, arenatest.Call
	cancel := func(c *chat, _ events) { c.call("POST", "cancel", "").is(c.t, 202, "cancelled", "true") }
	verdict := func(option string) func(*chat, events) {
		return func(c *chat, seen events) {
			c.answer(seen.join("data-user-input-request", "data.requestId"), `[{"questionId":"approval","optionId":"`+option+`"}]`).is(c.t, 202)
		}
	}
	cancelled := []string{"status", "error", "error", "operation cancelled", "code", "cancelled"}
	write := call("write_file", `{"path":"a b/ü#.txt","content":"hi"}`)

	for _, scenario := range []struct {
		name   string
		shell  bool
		adjust []func(*site)
		script script
		at     string // the event at which act is called
		act    func(*chat, events)
		order  string
		fields map[string][]string // of the last event of each name; {S} is the session's path
		text   string
	}{{
		name:   "reasoning and text",
		script: script{arenatest.Think("Hm.").Then(say("a <b>\n", "\u2028\"é\""))},
		order:  "start [model] reasoning-start reasoning-delta text-start text-delta [model-complete] reasoning-end text-end" + ending,
		text:   "a <b>\n\u2028\"é\"",
		fields: map[string][]string{
			"start": {"messageId", "go"}, "reasoning-delta": {"id", "reasoning-go", "delta", "Hm."}, "text-end": {"id", "text-go"},
			"[model]": {"data.step", "1", "data.label", "Thinking…"}, "[model-complete]": {"data.label", "Finalizing…"},
			"data-messages": {"data.messages.#.role", `["system","user","assistant"]`, "data.messages.2.reasoning_content", "Hm."},
			"finish":        {"finishReason", "stop"}, complete: {"@this", `{"type":"trigger:turn-complete","status":"success"}`},
		},
	}, {
		name:   "two calls in one step",
		script: script{say("First.").Then(write, call("present_file", `{"path":"a b/ü#.txt"}`)), say("Done.")},
		order: `start [model] text-start text-delta text-end tool-input-start tool-input-delta tool-input-start tool-input-delta
			[model-complete] tool-input-available tool-input-available
			[tool-running] tool-output-available data-workspace [tool-complete]
			[tool-running] tool-output-available data-workspace data-present-file [tool-complete]` + textStep + ending,
		text: "First.Done.",
		fields: map[string][]string{
			"tool-input-start":      {"toolCallId", "call_2", "toolName", "present_file"},
			"tool-input-delta":      {"toolCallId", "call_2", "toolName", "present_file"},
			"tool-input-available":  {"input.path", "a b/ü#.txt"},
			"[tool-running]":        {"data.label", "Running present_file…", "data.toolCallId", "call_2"},
			"tool-output-available": {"toolCallId", "call_2", "output.status", "success"},
			"data-present-file":     {"data.path", "a b/ü#.txt", "data.url", "{S}workspace/a%20b/%C3%BC%23.txt", "data.sourceTool", "present_file"},
			"[tool-complete]":       {"data.label", "present_file complete", "data.toolName", "present_file"},
			"[model]":               {"data.step", "2", "data.label", "Generating response…"},
		},
	}, {
		name: "a command's files", shell: true,
		script: script{call("bash", `{"command":"echo 1 >made.txt; echo 2 >.hidden; pwd"}`), say("Done.")},
		order:  "start" + callStep + "tool-output-available data-workspace [tool-complete]" + textStep + ending, text: "Done.",
		fields: map[string][]string{"data-workspace": {"data.path", "made.txt"}, "tool-output-available": {"output.stdout", "/home/user\n"}},
	}, {
		name:   "a widget mounts and updates",
		script: script{call("show_widget", table("1")), call("show_widget", table("2")), say("Done.")},
		order:  "start" + callStep + "data-widget-mount" + result + callStep + "data-widget-update" + result + textStep + ending, text: "Done.",
		fields: map[string][]string{
			"data-widget-mount":  {"data.widgetId", "sales", "data.widgetType", "table", "data.revision", "1", "data.state", "{}", "data.toolCallId", "call_1"},
			"data-widget-update": {"data.revision", "2", "data.props.rows.0.n", "2"},
		},
	}, {
		name:   "an unknown tool",
		script: script{call("teleport", nil), say("Sorry.")},
		order:  "start" + callStep + result + textStep + ending, text: "Sorry.",
		fields: map[string][]string{"tool-output-available": {"output.status", "error", "output.code", "unknown_tool"}, complete: {"status", "success"}},
	}, {
		name:   "arguments that are no JSON",
		script: script{call("read_file", "{\"path\":\n"), say("Sorry.")},
		order:  "start" + callStep + result + textStep + ending, text: "Sorry.",
		fields: map[string][]string{"tool-input-available": {"input", `{"path":`}, "tool-output-available": {"output.code", "validation"}},
	}, {
		name:   "a path outside the workspace",
		script: script{call("write_file", `{"path":"../out.txt","content":""}`), say("Sorry.")},
		order:  "start" + callStep + result + textStep + ending, text: "Sorry.",
		fields: map[string][]string{"tool-output-available": {"output.code", "denied"}},
	}, {
		name:   "a question",
		script: script{call("ask_user", question), say("Fine.")},
		at:     "[waiting-for-input]",
		act: func(c *chat, _ events) {
			c.answer("other", `[]`).fails(c.t, 409, "conflict", "input request is no longer pending")
			c.answer("call_1", `[]`).fails(c.t, 400, "validation", "every pending question must be answered exactly once")
			c.answer("call_1", `"dry"`).fails(c.t, 400, "validation", "every pending question must be answered exactly once")
			c.answer("call_1", `[{"questionId":"tone","optionId":"loud"}]`).fails(c.t, 400, "validation", "loud")
			c.answer("call_1", `[{"questionId":"tone","optionId":null,"customResponse":" terse "}]`).is(c.t, 202, "accepted", "true", "requestId", "call_1")
		},
		order: "start" + callStep + waiting + "data-user-input-submitted" + result + textStep + ending, text: "Fine.",
		fields: map[string][]string{
			"data-user-input-request":   {"data.requestId", "call_1", "data.toolCallId", "call_1", "{\"questions\":data.questions}", question, "data.approval", ""},
			"data-user-input-submitted": {"data.answers.0.selectedOptionId", "null", "data.answers.0.customResponse", "terse"},
		},
	}, {
		name: "an approval that is given", adjust: []func(*site){askBeforeWriting},
		script: script{write, say("Done.")}, at: "[waiting-for-input]", act: verdict("allow"),
		order: "start" + callStep + waiting + "data-user-input-submitted tool-output-available data-workspace [tool-complete]" + textStep + ending, text: "Done.",
		fields: map[string][]string{"data-user-input-request": {
			"data.questions.0.options.#.id", `["allow","deny"]`, "data.toolCallId", "call_1",
			"data.toolName", "write_file", "data.approval.params.content", "hi", "data.approval.rule", "writes",
		}},
	}, {
		name: "an approval that is refused", adjust: []func(*site){askBeforeWriting},
		script: script{write, say("Fine.")}, at: "[waiting-for-input]", act: verdict("deny"),
		order: "start" + callStep + waiting + "data-user-input-submitted" + result + textStep + ending, text: "Fine.",
		fields: map[string][]string{"tool-output-available": {"output.code", "denied"}},
	}, {
		name:   "a retry that repeats itself",
		script: script{say("One ").Then(arenatest.Cut()), say("One two")},
		order:  "start" + textStep + ending, text: "One two",
	}, {
		name:   "a retry that says something else",
		script: script{say("One").Then(arenatest.Cut()), say("Two")},
		order:  "start [model] text-start text-delta text-end data-step-reset text-start text-delta [model-complete] text-end" + ending, text: "OneTwo",
		fields: map[string][]string{"data-step-reset": {"data.step", "1"}, "data-messages": {"data.messages.2.content", "Two"}},
	}, {
		name:   "a failing model",
		script: script{arenatest.Status(400, "no such model")},
		order:  "start [model]" + ending,
		fields: map[string][]string{"finish": {"finishReason", "error"}, complete: {"status", "error", "code", "model"}},
	}, {
		name: "no model", adjust: []func(*site){withMock("")},
		order:  "start [model]" + ending,
		fields: map[string][]string{complete: {"status", "error", "code", "no_model"}},
	}, {
		name:   "text cut by the limit on output",
		script: script{say("Half").Then(arenatest.Finish("length"))},
		order:  "start" + textStep + ending, text: "Half",
		fields: map[string][]string{complete: {"status", "error"}},
	}, {
		name:   "cancel during text",
		script: script{say("Half").Then(arenatest.Hang())}, at: "text-delta", act: cancel,
		order: "start [model] text-start text-delta text-end" + ending, text: "Half",
		fields: map[string][]string{"data-messages": {"data.messages.2.content", "Half"}, "finish": {"finishReason", "error"}, complete: cancelled},
	}, {
		name: "cancel during a command", shell: true,
		script: script{call("bash", `{"command":"sleep 20"}`)}, at: "[tool-running]", act: cancel,
		order: "start" + callStep + ending, fields: map[string][]string{complete: cancelled},
	}, {
		name:   "cancel during a question",
		script: script{call("ask_user", question)}, at: "[waiting-for-input]", act: cancel,
		order:  "start" + callStep + waiting + result + ending,
		fields: map[string][]string{"tool-output-available": {"output", `{"answers":[],"skipped":true}`}, complete: cancelled},
	}, {
		name:   "shutdown",
		script: script{say("Half").Then(arenatest.Hang())}, at: "text-delta", act: func(c *chat, _ events) { c.stop() },
		order: "start [model] text-start text-delta text-end" + ending, text: "Half",
		fields: map[string][]string{"data-messages": {"data.messages.2.content", "Half"}, complete: {"status", "error", "code", "interrupted"}},
	}} {
		t.Run(scenario.name, func(t *testing.T) {
			if scenario.shell {
				needShell(t)
			}
			c := newSite(t, scenario.adjust...).open()
			if c.script != nil {
				c.script.Script(scenario.script...)
			}
			live := c.listen("0")
			c.send("go").is(t, 202, "accepted", "true", "sessionId", c.id, "messageId", "go", "attachments", "[]", "partId", "null")
			var seen events
			if scenario.act != nil {
				seen = live.until(scenario.at)
				scenario.act(c, seen)
			}
			seen = append(seen, live.until(complete)...)
			seen.are(t, scenario.order)
			if text := seen.join("text-delta", "delta"); text != scenario.text {
				t.Errorf("the text is %q, want %q", text, scenario.text)
			}
			for name, fields := range scenario.fields {
				has(t, strings.ReplaceAll(seen.named(name).last().Data, c.path(""), "{S}"), fields...)
			}
		})
	}
}

func TestWhileATurnRuns(t *testing.T) {
	c := newSite(t).open()
	c.script.Script(arenatest.Say("One."), arenatest.Say("Tw").Then(arenatest.Hang()), arenatest.Say("Three."))
	c.call("GET", "messages", "").is(t, 200, "messages", "[]", "lastEventId", "0", "activePrompt", "null")
	c.call("POST", "cancel", "").is(t, 200, "cancelled", "false")
	live := c.listen("0")
	c.send("first").is(t, 202)
	before := live.until(complete).last().cursor()
	c.call("GET", "messages", "").is(t, 200, "messages.#", "3", "lastEventId", before, "activePrompt", "null")

	c.send("second").is(t, 202)
	live.until("text-delta")
	c.call("GET", "messages", "").is(t, 200, "messages.3.content", "second", "lastEventId", before, "activePrompt", "second")
	c.send("second").is(t, 202, "messageId", "second")
	c.send("first").is(t, 202, "messageId", "first")
	const running = "a turn is already running"
	c.send("third").fails(t, 409, "busy", running)
	c.call("POST", "in/append", "{}").fails(t, 409, "busy", running)
	c.call("POST", "uploads", "").fails(t, 409, "busy", running)

	c.call("POST", "cancel", "").is(t, 202)
	c.send("third").is(t, 202)
	live.until(complete)
	has(t, live.until("data-messages").last().Data, "data.messages.#", "7", "data.messages.5.content.1.text", "third")
}

func TestOneOfRacingMessagesWins(t *testing.T) {
	c := newSite(t).open()
	c.script.Otherwise(arenatest.Hang())
	statuses := make([]int, 8)
	var senders sync.WaitGroup
	for i := range statuses {
		senders.Go(func() { statuses[i] = c.send(strings.Repeat("x", i+1)).status })
	}
	senders.Wait()
	count := map[int]int{}
	for _, status := range statuses {
		count[status]++
	}
	if count[202] != 1 || count[409] != 7 {
		t.Errorf("the statuses are %v", statuses)
	}
}

func TestMessageParts(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\npixels"
	c := newSite(t).open()
	c.script.Script(arenatest.Say("Seen."))
	c.call("POST", "uploads", png, "X-File-Name", "chart.png").is(t, 201)
	c.call("POST", "uploads", "a,b", "X-File-Name", "rows.csv").is(t, 201)
	live := c.listen("0")
	c.call("POST", "in/append", "\uFEFF"+`{"kind":"message","payload":{"chatId":"`+c.id+`","metadata":7,"message":{"id":"inner","parts":[
		{"type":"text","text":" one"},{"type":"file","path":"uploads/chart.png"},{"type":"other"},
		{"type":"attachment","attachment":{"path":"/home/user/uploads/rows.csv"}},{"type":"text","text":"two "}]}}}`, "X-Part-Id", "p1").
		is(t, 202, "messageId", "inner", "partId", "p1", "attachments.#.mimeType", `["image/png","text/csv"]`, "attachments.1.size", "3")
	has(t, live.until("data-messages").last().Data,
		"data.messages.1.content.0.image", "data:image/png;base64,iVBORw0KGgpwaXhlbHM=", "data.messages.1.content.1.text", "one\ntwo")
}
