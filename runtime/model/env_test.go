package model_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

// environment reads NAME=value words. The first of a name wins.
func environment(words string) func(string) string {
	return func(name string) string {
		for word := range strings.FieldsSeq(words) {
			if value, ok := strings.CutPrefix(word, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

// sent returns the request of a model from the environment. Nothing is dialled.
func sent(t *testing.T, name, env string) (request *http.Request, body string) {
	t.Helper()
	m, err := model.FromEnvWith(name, environment(env), transport(func(r *http.Request) (*http.Response, error) {
		data, _ := io.ReadAll(r.Body)
		request, body = r, string(data)
		return respond(http.StatusOK, strings.NewReader(okStream)), nil
	}))
	equal(t, nil, err)
	equal(t, nil, model.Ready(m))
	equal(t, false, model.Scripted(m))
	equal(t, name, m.Name())
	succeed(t, m, ask())
	return request, body
}

func TestRoutes(t *testing.T) {
	const (
		keys   = " OPENAI_API_KEY=o ANTHROPIC_API_KEY=a GEMINI_API_KEY=g ARENA_MODEL=other"
		gemini = "https://generativelanguage.googleapis.com/v1beta/openai"
		local  = "http://127.0.0.1:1"
	)
	for _, tc := range []struct{ name, env, base, key, model string }{
		{"gpt", keys, "https://api.openai.com/v1", "o", "gpt"},
		{"openai/org/m", "ARENA_API_KEY=k" + keys, "https://api.openai.com/v1", "k", "org/m"},
		{"gemini/m", "GOOGLE_API_KEY=x" + keys, gemini, "g", "m"},
		{"Google/m", "GOOGLE_API_KEY=x", gemini, "x", "m"},
		{"ollama/m", "OPENAI_BASE_URL=" + local + "/v1/", local + "/v1", "", "m"},
		{"gemini/m", "GEMINI_API_KEY=g ARENA_API_BASE=" + local + "/v1/chat/completions", local + "/v1", "g", "m"},
		{"gemini/m", "LITELLM_PROXY_URL=" + local + " ARENA_API_BASE=" + local + "/no" + keys, local, "", "gemini/m"},
		{"m", "LITELLM_API_KEY=l ARENA_API_KEY=k LITELLM_PROXY_URL=" + local, local, "l", "m"},
	} {
		request, body := sent(t, tc.name, tc.env)
		equal(t, []string{tc.base + "/chat/completions", tc.key, tc.model},
			[]string{request.URL.String(), strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "), gjson.Get(body, "model").Str})
	}
}

func TestOnlyFieldsThatAreSetAreSent(t *testing.T) {
	const (
		local     = "ARENA_API_BASE=" + unusedURL + " "
		liteLLM   = "LITELLM_PROXY_URL=" + unusedURL + " "
		dashScope = "ARENA_API_BASE=https://dashscope-intl.aliyuncs.com/compatible-mode/v1 "
	)
	for env, want := range map[string]string{
		local:                               `"model":"m"`,
		dashScope:                           `"model":"m"`,
		liteLLM:                             `"model":"m"`,
		local + "ARENA_ENABLE_THINKING=yes": `"model":"m"`,
		"ARENA_MAX_TOKENS=9":                `"max_completion_tokens":9,"model":"m"`,

		local + "ARENA_MAX_TOKENS=9 ARENA_TEMPERATURE=0":                  `"max_tokens":9,"model":"m","temperature":0`,
		local + `ARENA_EXTRA_BODY={"model":"x","seed":9007199254740993}`:  `"model":"x","seed":9007199254740993`,
		local + `ARENA_MAX_TOKENS=9 ARENA_EXTRA_BODY={"max_tokens":null}`: `"model":"m"`,
		dashScope + "ARENA_THINKING_BUDGET=5":                             `"enable_thinking":true,"model":"m","preserve_thinking":true,"thinking_budget":5`,
		dashScope + "ARENA_THINKING_BUDGET=5 ARENA_ENABLE_THINKING=No":    `"enable_thinking":false,"model":"m"`,
		liteLLM + "ARENA_ENABLE_THINKING=1":                               `"drop_params":true,"model":"m","thinking":{"budget_tokens":8192,"type":"enabled"}`,
	} {
		_, body := sent(t, "m", "ARENA_API_KEY=k "+env)
		fields, _, _ := strings.Cut(strings.Replace(body, `,"stream":true,"stream_options":{"include_usage":true}`, "", 1), `,"messages"`)
		equal(t, "{"+want, fields)
	}
	_, body := sent(t, "m", local+`ARENA_EXTRA_BODY={"stream":false,"messages":[]}`)
	equal(t, `{"messages":[],"model":"m","stream":false}`, body)
}

func TestTimingVariables(t *testing.T) {
	for env, want := range map[string]time.Duration{
		"ARENA_MODEL_STREAM_IDLE_TIMEOUT_MS=2000 ARENA_MODEL_MAX_RETRIES=0":                             2 * time.Second,
		"ARENA_MODEL_STREAM_IDLE_TIMEOUT_MS=2000 ARENA_MODEL_MAX_RETRIES=2 ARENA_MODEL_RETRY_BASE_MS=0": 6 * time.Second,
		"ARENA_MODEL_STREAM_IDLE_TIMEOUT_MS=2000 ARENA_MODEL_RETRY_MAX_MS=1":                            12 * time.Second,
		"ARENA_MODEL_STREAM_IDLE_TIMEOUT_MS=0":                                                          2 * time.Hour,
	} {
		synctest.Test(t, func(t *testing.T) {
			m, err := model.FromEnvWith("m", environment(env+" ARENA_API_BASE="+unusedURL), trickle(time.Hour, okStream))
			equal(t, nil, err)
			start := time.Now()
			stream(t, m, ask())
			equal(t, want, time.Since(start).Truncate(time.Second))
		})
	}
}

func TestMalformedVariablesAreNamed(t *testing.T) {
	for setting := range strings.FieldsSeq(`ARENA_MODEL=openai/ ARENA_MODEL=/m ARENA_API_BASE=localhost:8000 OPENAI_BASE_URL=ftp://x
		LITELLM_PROXY_URL=:// OPENAI_API_KEY=“sk” ARENA_MAX_TOKENS=0 ARENA_MAX_TOKENS=4k ARENA_TEMPERATURE=NaN ARENA_TEMPERATURE=0,7
		ARENA_ENABLE_THINKING=maybe ARENA_THINKING_BUDGET=-1 ARENA_EXTRA_BODY=[] ARENA_EXTRA_BODY=null ARENA_EXTRA_BODY={}{}
		ARENA_MODEL_MAX_RETRIES=-1 ARENA_MODEL_RETRY_BASE_MS=1s ARENA_MODEL_RETRY_MAX_MS=99999999999999999
		ARENA_MODEL_STREAM_IDLE_TIMEOUT_MS=1.5`) {
		name, _, _ := strings.Cut(setting, "=")
		_, err := model.FromEnv("", environment(setting+" ARENA_MODEL=m"))
		wantError(t, err, arenaerr.Configuration, name)
	}
}

func TestMissingSettingsFailTheRequestAndNotTheStart(t *testing.T) {
	for env, want := range map[string]string{
		"OPENAI_API_KEY=o":                         "set ARENA_MODEL",
		"ARENA_MODEL=gpt":                          "set ARENA_API_KEY or OPENAI_API_KEY",
		"ARENA_MODEL=anthropic/m OPENAI_API_KEY=o": "set ARENA_API_KEY or ANTHROPIC_API_KEY",
		"ARENA_MODEL=gemini/m":                     "GEMINI_API_KEY",
		"ARENA_MODEL=m ARENA_API_BASE=https://dashscope.aliyuncs.com/compatible-mode/v1": "set ARENA_API_KEY",
	} {
		m, err := model.FromEnvWith("", environment(env), trickle(0, okStream))
		equal(t, nil, err)
		wantError(t, model.Ready(m), arenaerr.NoModel, want)
		wantError(t, stream(t, m, ask()).err, arenaerr.NoModel, want)
	}
	wantError(t, model.Ready(nil), arenaerr.NoModel, "set ARENA_MODEL")
}

func TestALocalServerNeedsNoKey(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Say("ok"))
	m, err := model.FromEnv("", environment("ARENA_MODEL=openai/llama ARENA_API_BASE="+srv.URL))
	equal(t, nil, err)
	equal(t, "ok", succeed(t, m, ask()).Message.Content)
	equal(t, "llama", srv.Requests()[0].Model)
}
