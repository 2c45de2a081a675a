package model_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func afterReasoning() model.Request {
	return answered(ask(), model.Message{Role: model.Assistant, Reasoning: "Hm.", ToolCalls: []model.ToolCall{{ID: "a", Name: "f"}}})
}

func TestReasoningGoesBackUnderTheNameThatTheServerReads(t *testing.T) {
	for name, want := range map[string]string{
		"ollama/qwen3": `{"reasoning":"Hm."}`,
		"vllm/qwen3":   `{"reasoning":"Hm.","reasoning_content":"Hm."}`,
		"openai/m":     `{"reasoning_content":"Hm."}`,
	} {
		equal(t, want, gjson.Get(bodyOf(t, name, "ARENA_API_BASE="+unusedURL, afterReasoning()), "messages.1.{reasoning,reasoning_content}").Raw)
	}
}

func TestAServerThatRefusesPastReasoningGetsNoMore(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Status(400, "'messages.1' : property 'reasoning_content' is unsupported"), arenatest.Say("ok"), arenatest.Say("ok"))
	m := fromEnv(t, "openai/m", "ARENA_API_BASE="+srv.URL)
	succeed(t, m, afterReasoning())
	succeed(t, m, afterReasoning())
	var sent []string
	for _, r := range srv.Requests() {
		sent = append(sent, field(r, "messages.1.reasoning_content"))
	}
	equal(t, []string{`"Hm."`, "", ""}, sent)
}
