package model_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func bodyOf(t *testing.T, name, env string, request model.Request) string {
	t.Helper()
	r := &recorder{status: http.StatusBadRequest}
	m, err := model.FromEnvWith(name, environment("ARENA_API_KEY=k "+env), r)
	equal(t, nil, err)
	wantError(t, stream(t, m, request).err, arenaerr.Model, "refused")
	return r.body
}

func TestSettingsFitTheModel(t *testing.T) {
	const local, liteLLM, warm = "ARENA_API_BASE=" + unusedURL, "LITELLM_PROXY_URL=" + unusedURL, "ARENA_TEMPERATURE=0.5"
	for _, tc := range []struct {
		name, env string
		level     model.Thinking
		limit     int
		want      string
	}{
		{"anthropic/claude-haiku-4-5", warm, "", 0, `"max_tokens":32000,"temperature":0.5`},
		{"anthropic/claude-haiku-4-5", warm, "low", 0, `"max_tokens":34048,"thinking":{"budget_tokens":2048,"type":"enabled"}`},
		{"anthropic/claude-haiku-4-5", "ARENA_THINKING_BUDGET=81920 ARENA_MAX_TOKENS=131072", "", 0, `"max_tokens":64000,"thinking":{"budget_tokens":48000,"type":"enabled"}`},
		{"anthropic/claude-3-haiku-20240307", "", "high", 0, `"max_tokens":4096`},
		{"anthropic/claude-opus-4-7", warm, "off", 9, `"max_tokens":9,"thinking":{"type":"disabled"}`},
		{"anthropic/claude-opus-5-5", "", "off", 9, `"max_tokens":9,"output_config":{"effort":"low"},"thinking":{"display":"summarized","type":"adaptive"}`},
		{"gpt-4o", "ARENA_MAX_TOKENS=131072", "high", 0, `"max_completion_tokens":16384`},
		{"gpt-5-mini", warm, "off", 9, `"max_completion_tokens":9,"reasoning_effort":"minimal"`},
		{"gpt-5.2", warm, "xhigh", 0, `"reasoning_effort":"xhigh"`},
		{"gpt-5.5", "", "high", 0, `"reasoning_effort":"none"`}, // the request has tools
		{"gpt-5.5", warm, "", 0, `"reasoning_effort":"none","temperature":0.5`},
		{"gpt-5.5", warm + " " + local, "", 0, ``},
		{"gpt-5.2-chat-latest", warm, "", 0, ``},
		{"gpt-6.1-terra", warm, "high", 0, `"reasoning_effort":"none"`},
		{"gpt-5", "OPENAI_BASE_URL=https://eu.api.openai.com/v1", "", 9, `"max_completion_tokens":9`},
		{"gemini/gemini-2.5-flash", "", "off", 9, `"max_tokens":9,"reasoning_effort":"none"`},
		{"gemini/gemini-3-pro-preview", "", "medium", 0, `"reasoning_effort":"high"`},
		{"dashscope/qwen-plus", local, "low", 0, `"enable_thinking":true,"preserve_thinking":true,"thinking_budget":2048`},
		{"ollama/qwen3:8b", local, "minimal", 0, `"reasoning_effort":"low"`},
		{"ollama/llama3.2", local, "high", 0, ``},
		{"vllm/Qwen/Qwen3-8B", local, "off", 0, `"chat_template_kwargs":{"enable_thinking":false}`},
		{"openai/qwen3", local, "high", 0, ``},
		{"anthropic/claude-sonnet-5", liteLLM, "high", 0, `"drop_params":true,"reasoning_effort":"high"`},
		{"anthropic/claude-sonnet-5-5", liteLLM + " ARENA_THINKING_BUDGET=5000", "", 0, `"drop_params":true,"reasoning_effort":"medium"`},
		{"anthropic/claude-haiku-4-5", liteLLM, "high", 4000, `"drop_params":true,"max_tokens":4000,"thinking":{"budget_tokens":3000,"type":"enabled"}`},
		{"anthropic/claude-haiku-4-5", liteLLM + " ARENA_THINKING_BUDGET=5", "", 0, `"drop_params":true,"thinking":{"budget_tokens":1024,"type":"enabled"}`},
		{"anthropic/claude-haiku-4-5", liteLLM + " ARENA_TEMPERATURE=1.5", "high", 900, `"max_tokens":900,"temperature":1`},
	} {
		request := ask("f")
		request.Thinking, request.MaxTokens = tc.level, tc.limit
		var got []string
		for key, value := range gjson.Parse(bodyOf(t, tc.name, tc.env, request)).ForEach {
			if !slices.Contains([]string{"model", "stream", "stream_options", "tools", "messages"}, key.Str) {
				got = append(got, key.Raw+":"+value.Raw)
			}
		}
		equal(t, tc.name+" "+tc.want, tc.name+" "+strings.Join(got, ","))
	}
}

func TestGeminiGetsAStandInForAnotherModelsSignature(t *testing.T) {
	request := answered(ask(), model.Message{
		Role: model.Assistant, Reasoning: "Hm.", Origin: "elsewhere", ToolCalls: []model.ToolCall{{ID: "a", Name: "f", Extra: []byte(`{"own":1}`)}},
	})
	const path = "messages.1.[reasoning_content,tool_calls.0.extra_content]"
	equal(t, `[{"google":{"thought_signature":"skip_thought_signature_validator"}}]`, gjson.Get(bodyOf(t, "gemini/gemini-3.5-flash", "", request), path).Raw)
	equal(t, `[]`, gjson.Get(bodyOf(t, "m", "ARENA_API_BASE="+unusedURL, request), path).Raw)
}

func TestOverflowIsRecognisedAndNeverRetried(t *testing.T) {
	for message, status := range map[string]int{
		"This model's maximum context length is 8192 tokens. However, your messages resulted in 8545 tokens.": 400,
		"prompt is too long: 213462 tokens > 200000 maximum":                                                  400,
		"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)":              400,
		"Range of input length should be [1, 129024]":                                                         400,
		"litellm.ContextWindowExceededError: too much":                                                        500,
		"prompt too long; exceeded max context length by 4 tokens":                                            500,
	} {
		srv := arenatest.NewModelServer(t, arenatest.Status(status, message), arenatest.RawChunk(fmt.Sprintf(`{"error":{"type":"server_error","message":%q}}`, message)))
		for _, m := range []model.Model{srv.Model(), srv.Anthropic()} {
			if out := stream(t, m, ask()); !errors.Is(out.err, model.ErrOverflow) || errors.Is(out.err, model.ErrOutage) || out.restarts != nil {
				t.Errorf("%s: got %v after %q", message, out.err, out.restarts)
			}
		}
	}
	succeed(t, arenatest.NewModelServer(t, arenatest.Status(429, "prompt is too long for this minute"), arenatest.Say("ok")).Model(), ask())
}

func TestUsage(t *testing.T) {
	for counts, want := range map[string]model.Usage{
		`"prompt_tokens_details":{"cached_tokens":6},"completion_tokens_details":{"reasoning_tokens":1}`: {Input: 9, Output: 2, CacheRead: 6, Reasoning: 1},
		`"total_tokens":41`: {Input: 9, Output: 32, Reasoning: 30},
	} {
		m := arenatest.NewModelServer(t, arenatest.RawSSE(`data: {"usage":{"prompt_tokens":9,"completion_tokens":2,`+counts+"}}\n\n"+okStream)).Model()
		equal(t, want, succeed(t, m, ask()).Usage)
	}
	if usage := succeed(t, fromEnv(t, "mock/widgets", ""), ask()).Usage; usage.Input != 1 || usage.Output < 10 {
		t.Errorf("a scripted model used %+v", usage)
	}
}

func TestARestartTellsItsWait(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Header("Retry-After", "9").Then(arenatest.Status(429, "slow")))
	var got model.Delta
	_, err := srv.Model().Stream(t.Context(), ask(), func(d model.Delta) error { got = d; return errors.ErrUnsupported })
	equal(t, []any{true, time.Millisecond, 2}, []any{errors.Is(err, errors.ErrUnsupported), got.Wait, got.MaxRetries})
}

func TestTraits(t *testing.T) {
	for _, tc := range [][3]string{
		{"gpt-4o-mini", "", "{128000 []}"},
		{"anthropic/claude-sonnet-4-6", "", "{200000 [off low medium high]}"},
		{"gemini/gemini-2.5-pro", "ARENA_CONTEXT_WINDOW=5000", "{5000 [low medium high]}"},
		{"unheard-of", "", "{0 []}"},
		{"mock/widgets", "ARENA_CONTEXT_WINDOW=5000", "{5000 []}"},
	} {
		equal(t, tc[2], fmt.Sprint(fromEnv(t, tc[0], tc[1]+" ARENA_API_KEY=k").(model.Describer).Traits()))
	}
}

func TestListAndSwitch(t *testing.T) {
	srv := arenatest.NewModelServer(t)
	srv.Otherwise(arenatest.Say("ok"))
	for provider, m := range map[string]model.Model{"openai/": model.Chain(srv.Model(), srv.Anthropic()), "anthropic/": srv.Anthropic()} {
		srv.List("mock/widgets", "a")
		ids, err := m.(model.Lister).Models(t.Context())
		equal(t, nil, err)
		equal(t, []string{"a", "mock/widgets"}, ids)

		next, err := model.Switch(m, ids[1])
		equal(t, nil, err)
		equal(t, provider+ids[1], succeed(t, next, ask()).Model)
		last := srv.Requests()[len(srv.Requests())-1]
		equal(t, []any{ids[1], ids[1], "scripted", provider == "anthropic/"}, []any{last.Model, model.ID(next), model.ID(m), last.Anthropic})
		_, err = model.Switch(m, "a\nb")
		wantError(t, err, arenaerr.Configuration, "control")

		srv.List()
		_, err = m.(model.Lister).Models(t.Context())
		wantError(t, err, arenaerr.NotFound, "no list")
	}
}

func TestAListInPages(t *testing.T) {
	pages := map[string]string{"": `{"data":[{"id":"a"}],"has_more":true,"last_id":"a"}`, "after_id=a": `{"data":[{"id":"b"}],"last_id":"b"}`}
	m := client(t, model.Options{Transport: transport(func(r *http.Request) (*http.Response, error) {
		return respond(http.StatusOK, strings.NewReader(pages[r.URL.RawQuery])), nil
	})})
	ids, err := m.(model.Lister).Models(t.Context())
	equal(t, nil, err)
	equal(t, []string{"a", "b"}, ids)
}
