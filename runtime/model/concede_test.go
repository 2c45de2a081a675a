package model_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func TestAModelThatAlwaysThinksIsNoLongerToldToStop(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Status(400, "The value of the enable_thinking parameter is restricted to True."))
	srv.Otherwise(arenatest.Say("ok"))
	m, request := fromEnv(t, "dashscope/qwen3.7-max-preview", "ARENA_API_BASE="+srv.URL), ask()
	for _, request.Thinking = range []model.Thinking{"off", "off", "low"} {
		succeed(t, m, request)
	}
	var sent []string
	for _, r := range srv.Requests() {
		sent = append(sent, field(r, "enable_thinking"))
	}
	equal(t, []string{"false", "", "", "true"}, sent)
}

func TestOpenAIGetsItsOwnLimitAndShortCallIDsThroughAGatewayToo(t *testing.T) {
	long := strings.Repeat("x", 45)
	request := answered(ask(), model.Message{Role: model.Assistant, ToolCalls: []model.ToolCall{{ID: long + "1", Name: "f"}, {ID: long + "2", Name: "f"}}})
	request.MaxTokens = 9
	const path = "[max_tokens,max_completion_tokens,messages.1.tool_calls.#.id,messages.#.tool_call_id]"
	direct := gjson.Get(bodyOf(t, "gpt-5", "", request), path)
	if id := direct.Get("1.0").Str; id == "" || len(id) > 40 {
		t.Fatalf("OpenAI was sent %s", direct.Raw)
	}
	for _, refusal := range []string{
		"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
		"Invalid 'messages[1].tool_calls[0].id': string too long. Expected a string with maximum length 40",
	} {
		srv := arenatest.NewModelServer(t, arenatest.Status(400, refusal), arenatest.Say("ok")) // it checks that calls and results pair up
		succeed(t, srv.Model(), request)
		before, after := srv.Requests()[0], srv.Requests()[1]
		equal(t, []string{long + "1", "9", "9"}, []string{before.Messages[1].ToolCalls[0].ID, field(before, "max_tokens"), field(after, "max_completion_tokens")})
		equal(t, direct.Raw, gjson.GetBytes(after.Body, path).Raw)
	}
}

func TestARefusedImageDoesNotEndTheConversation(t *testing.T) {
	const gif, png = "data:image/gif;base64,AA==", "data:image/png;base64,AA=="
	srv := arenatest.NewModelServer(t)
	srv.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		if strings.Contains(string(r.Body), "image/gif") {
			return arenatest.Status(400, "invalid image input")
		}
		return arenatest.Say("ok")
	}))
	for _, m := range []model.Model{srv.Model(), srv.Anthropic()} {
		for _, tc := range []struct {
			images      []string
			kept, notes int
		}{{[]string{gif}, 0, 1}, {[]string{gif, png}, 1, 1}, {[]string{png, gif}, 0, 2}, {[]string{png}, 1, 0}} {
			var request model.Request
			for _, image := range tc.images {
				request.Messages = append(request.Messages, model.Message{Role: model.User, Parts: []model.Part{{Image: image}}})
			}
			succeed(t, m, request)
			body := string(srv.Requests()[len(srv.Requests())-1].Body)
			equal(t, []int{tc.kept, tc.notes}, []int{strings.Count(body, "image/png"), strings.Count(body, "An image was left out")})
			equal(t, tc.images[0], request.Messages[0].Parts[0].Image)
		}
	}

	unrelated := arenatest.NewModelServer(t, slices.Repeat([]arenatest.Reply{arenatest.Status(400, "the tool image_search is invalid")}, 2)...)
	request := model.Request{Messages: []model.Message{{Role: model.User, Parts: []model.Part{{Image: png}}}}}
	wantError(t, stream(t, unrelated.Model(), request).err, arenaerr.Model, "image_search is invalid")
}
