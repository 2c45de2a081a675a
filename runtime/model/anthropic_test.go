package model_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func fromEnv(t *testing.T, name, env string) model.Model {
	t.Helper()
	m, err := model.FromEnv(name, environment(env+" ARENA_MODEL_RETRY_BASE_MS=0"))
	equal(t, nil, err)
	return m
}

// answered adds a reply to a request, and a result for each of its calls.
func answered(request model.Request, reply model.Message) model.Request {
	request.Messages = append(request.Messages, reply)
	for _, call := range reply.ToolCalls {
		request.Messages = append(request.Messages, model.Message{Role: model.Tool, ToolCallID: call.ID, Content: "done"})
	}
	return request
}

func field(r arenatest.ModelRequest, path string) string { return gjson.GetBytes(r.Body, path).Raw }

func TestSignedThinkingGoesBackToItsProviderAlone(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Think("A \"sum\"", " é\n").Then(
		arenatest.ThinkRedacted(), arenatest.Think("More."), arenatest.Say("Adding."), arenatest.CallWithID("toolu_1", "add", `{"a"`, `:1}`)))
	srv.Otherwise(arenatest.Think("Plain thought.").Then(arenatest.Call("add", nil)))
	env := "ARENA_ENABLE_THINKING=on ARENA_API_BASE=" + srv.URL
	claude, other := fromEnv(t, "anthropic/claude-haiku-4-5", env), fromEnv(t, "openai/m", env)

	first := succeed(t, claude, ask("add"))
	equal(t, []model.ToolCall{{ID: "toolu_1", Name: "add", Arguments: `{"a":1}`}}, first.Message.ToolCalls)
	equal(t, model.Usage{Input: 10, Output: 5}, first.Usage)
	var stored model.Message
	data, _ := json.Marshal(first.Message)
	equal(t, nil, json.Unmarshal(data, &stored))
	request := answered(ask("add"), stored)

	succeed(t, claude, request) // the server checks each signature
	equal(t, `["thinking","redacted_thinking","thinking","text","tool_use"]`, field(srv.Requests()[1], "messages.1.content.#.type"))

	foreign := succeed(t, other, request).Message
	equal(t, "", srv.Requests()[2].Messages[1].Reasoning)

	succeed(t, claude, answered(ask("add"), foreign))
	equal(t, `["tool_use"]`, field(srv.Requests()[3], "messages.1.content.#.type"))
	equal(t, "", field(srv.Requests()[3], "thinking"))

	request.Messages[1].Origin = "elsewhere/messages"
	succeed(t, claude, request)
	equal(t, `["text","tool_use"]`, field(srv.Requests()[4], "messages.1.content.#.type"))
}

func TestAnthropicRequest(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Say("ok"))
	request := ask("f")
	request.Messages = []model.Message{
		{Role: model.System, Content: "Be brief."},
		{Role: model.User, Content: "One"},
		{Role: model.Assistant, Reasoning: "cancelled"},
		{Role: model.User, Parts: []model.Part{{Image: "data:image/jpg;base64,AA=="}, {Image: "https://example.com/a.png"}}},
		{Role: model.Assistant, ToolCalls: []model.ToolCall{{ID: "a", Name: "f", Arguments: `{"cut`}}},
		{Role: model.Tool, ToolCallID: "a"},
		{Role: model.System, Content: "Later"},
	}
	succeed(t, srv.Anthropic(), request)
	const cached = `,"cache_control":{"type":"ephemeral"}}`
	equal(t, `{"max_tokens":8192,"model":"scripted","stream":true,`+
		`"tools":[{"name":"f","input_schema":{"type":"object","properties":{}}`+cached+`],`+
		`"system":[{"type":"text","text":"Be brief."`+cached+`],"messages":[`+
		`{"role":"user","content":[{"type":"text","text":"One"},{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"AA=="}},`+
		`{"type":"image","source":{"type":"url","url":"https://example.com/a.png"}`+cached+`]},`+
		`{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]},`+
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"},{"type":"text","text":"Later"`+cached+`]}]}`, string(srv.Requests()[0].Body))
}

func TestAnthropicTakesAnyPairedHistory(t *testing.T) {
	srv := arenatest.NewModelServer(t)
	srv.Otherwise(arenatest.Think("Hm.").Then(arenatest.Say("ok")))
	m := fromEnv(t, "anthropic/claude-haiku-4-5", "ARENA_TEMPERATURE=1.5 ARENA_API_BASE="+srv.URL)
	signed := succeed(t, m, ask()).Message.ReasoningDetails
	text := rapid.SampledFrom([]string{"", " \n", "text", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		request := ask("a.b")
		request.Messages, request.MaxTokens = nil, rapid.SampledFrom([]int{0, 1, 1025, 1400, 1 << 20}).Draw(t, "limit")
		request.Thinking = rapid.SampledFrom([]model.Thinking{"", "off", "minimal", "xhigh"}).Draw(t, "level")
		for _, role := range rapid.SliceOfN(rapid.SampledFrom([]model.Role{model.System, model.User, model.Assistant}), 0, 8).Draw(t, "roles") {
			message := model.Message{Role: role, Content: text.Draw(t, "content")}
			if role == model.User && rapid.Bool().Draw(t, "image") {
				message.Parts = []model.Part{{Text: text.Draw(t, "part"), Image: "data:image/svg+xml;base64,AA=="}}
			}
			if role == model.Assistant {
				message.ReasoningDetails = rapid.SampledFrom([]json.RawMessage{nil, signed, []byte(`[{"type":"thinking","thinking":"x"}]`)}).Draw(t, "details")
				for _, id := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"", "a", "functions.f:0"}), 0, 2, rapid.ID).Draw(t, "ids") {
					message.ToolCalls = append(message.ToolCalls, model.ToolCall{ID: id, Name: "a.b", Arguments: text.Draw(t, "arguments")})
				}
			}
			request = answered(request, message)
		}
		succeed(t, m, request)
	})
}

func TestAnthropicFailures(t *testing.T) {
	const overloaded = "event: error\n" + `data: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}` + "\n\n"
	for reason, fault := range map[string]arenatest.Reply{
		"(529): busy":  arenatest.Status(529, "busy"),
		"Overloaded":   arenatest.Say("Hel").Then(arenatest.RawSSE(overloaded)),
		"stream broke": arenatest.Say("Hel").Then(arenatest.Cut()),
		"stream ended": arenatest.Say("Hel").Then(arenatest.RawSSE(`data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}`+"\n\n", "data: [DONE]\n\n")),
	} {
		out := succeed(t, arenatest.NewModelServer(t, fault, arenatest.Say("Hello")).Anthropic(), ask())
		if out.Message.Content != "Hello" || len(out.restarts) != 1 || !strings.Contains(out.restarts[0], reason) {
			t.Errorf("%s: got %q after %q", reason, out.Message.Content, out.restarts)
		}
	}
	m := arenatest.NewModelServer(t, arenatest.Finish("length"), arenatest.Finish("refusal"), arenatest.RawSSE(okStream)).Anthropic()
	equal(t, true, succeed(t, m, ask()).Truncated)
	wantError(t, stream(t, m, ask()).err, arenaerr.Model, "content filter")
	wantError(t, stream(t, m, ask()).err, arenaerr.Model, "name the model openai/")
}

func TestAnthropicReplyInPlainJSON(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.RawSSE(`{"type":"message","content":[{"type":"thinking","thinking":"Hm.","signature":"s"},
		{"type":"text","text":"Hi"},{"type":"tool_use","id":"t","name":"f","input":{"a":1}}],"stop_reason":"tool_use",
		"usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"output_tokens":4}}`))
	out := succeed(t, srv.Anthropic(), ask("f"))
	equal(t, []string{"Hi", `{"a":1}`, `[{"type":"thinking","thinking":"Hm.","signature":"s"}]`},
		[]string{out.Message.Content, out.Message.ToolCalls[0].Arguments, string(out.Message.ReasoningDetails)})
	equal(t, model.Usage{Input: 321, Output: 4, CacheRead: 20, CacheWrite: 300}, out.Usage)
}

func TestRefusalsThatAChangedRequestCures(t *testing.T) {
	ok := arenatest.Think("Hm.").Then(arenatest.Say("ok"))
	srv := arenatest.NewModelServer(t, arenatest.Status(401, "no token"), ok,
		arenatest.Status(400, "messages.1.content.0: Invalid `signature` in `thinking` block"), ok,
		arenatest.Status(400, "Unrecognized request argument: stream_options"), ok, ok)
	env := "ARENA_API_KEY=secret ARENA_API_BASE=" + strings.TrimSuffix(srv.URL, "/v1")
	m := fromEnv(t, "anthropic/m", env)
	succeed(t, m, answered(ask(), succeed(t, m, ask()).Message))
	m = srv.Model()
	succeed(t, m, ask())
	succeed(t, m, ask())
	r := srv.Requests()
	equal(t, []string{"secret", "", "Bearer secret"}, []string{r[0].Header.Get("X-Api-Key"), r[1].Header.Get("X-Api-Key"), r[2].Header.Get("Authorization")})
	equal(t, []string{"Hm.", ""}, []string{r[2].Messages[1].Reasoning, r[3].Messages[1].Reasoning})
	equal(t, []string{`{"include_usage":true}`, "", ""}, []string{field(r[4], "stream_options"), field(r[5], "stream_options"), field(r[6], "stream_options")})
}

func TestLiteLLMGoesOnWithoutThinkingThatItCannotReplay(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Status(400, "a final `assistant` message must start with a thinking block"), arenatest.Say("ok"))
	succeed(t, fromEnv(t, "anthropic/claude-haiku-4-5", "ARENA_ENABLE_THINKING=on LITELLM_PROXY_URL="+srv.URL), ask())
	equal(t, []string{`"medium"`, ""}, []string{field(srv.Requests()[0], "reasoning_effort"), field(srv.Requests()[1], "reasoning_effort")})
}

// recorder refuses each request with a status, and notes where it went with which key. Nothing is dialled.
type recorder struct {
	status int
	went   []string
	body   string
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	data, _ := io.ReadAll(request.Body)
	key := request.Header.Get("X-Api-Key") + strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	r.went, r.body = append(r.went, request.URL.Host+request.URL.Path+" "+key), string(data)
	return respond(r.status, strings.NewReader("refused")), nil
}
