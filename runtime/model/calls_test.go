package model_test

import (
	"encoding/json"
	"testing"

	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

// callStreams hold entries of tool_calls, and the id, name and arguments of the calls they make.
var callStreams = map[string]struct {
	fragments []string
	want      [][3]string
}{
	"ids and no index": {[]string{
		`{"id":"a","function":{"name":"add","arguments":"{}"}}`,
		`{"id":"b","function":{"name":"add","arguments":"{"}}`,
		`{"function":{"arguments":"}"}}`,
	}, [][3]string{{"a", "add", "{}"}, {"b", "add", "{}"}}},
	"two ids at index 0": {[]string{
		`{"index":0,"id":"a","function":{"name":"add"}}`,
		`{"index":0,"id":"b","function":{"name":"add","arguments":""}}`,
		`{"index":0,"function":{"arguments":"{}"}}`,
	}, [][3]string{{"a", "add", ""}, {"b", "add", "{}"}}},
	"interleaved by index": {[]string{
		`{"index":3,"id":"a","function":{"name":"add","arguments":"{\"n\":"}}`,
		`{"index":1,"id":"b","function":{"name":"add","arguments":"{\"n\":"}}`,
		`{"index":3,"id":"","function":{"name":"","arguments":"1}"}}`,
		`{"index":1,"id":null,"function":{"name":null,"arguments":"2}"}}`,
	}, [][3]string{{"a", "add", `{"n":1}`}, {"b", "add", `{"n":2}`}}},
	"interleaved by id": {[]string{
		`{"index":0,"id":"a","function":{"name":"add","arguments":"{"}}`,
		`{"index":0,"id":"b","function":{"name":"add","arguments":"{}"}}`,
		`{"index":0,"id":"a","function":{"arguments":"}"}}`,
	}, [][3]string{{"a", "add", "{}"}, {"b", "add", "{}"}}},
	"one id at two indexes": {[]string{
		`{"index":0,"id":"a","function":{"name":"add"}}`,
		`{"index":1,"id":"a","function":{"name":"add"}}`,
	}, [][3]string{{"a", "add", ""}, {"a", "add", ""}}},
	"whole calls with nothing to tell them apart": {[]string{
		`{"function":{"name":"add","arguments":"{}"}}`,
		`{"function":{"name":"add","arguments":"{}"}}`,
		`{"function":{"name":"read_file"}}`,
		`{"function":{"name":"add"}}`,
	}, [][3]string{{"", "add", "{}"}, {"", "add", "{}"}, {"", "read_file", ""}, {"", "add", ""}}},
	"name in pieces and a late id": {[]string{
		`{"index":0,"function":{"name":"read"}}`,
		`{"index":0,"id":"a","function":{"name":"_file","arguments":"{}"}}`,
	}, [][3]string{{"a", "read_file", "{}"}}},
	"name of two equal pieces": {[]string{
		`{"index":0,"function":{"name":"go"}}`,
		`{"index":0,"function":{"name":"go"}}`,
	}, [][3]string{{"", "gogo", ""}}},
	"name that grows": {[]string{
		`{"index":0,"function":{"name":"read"}}`,
		`{"index":0,"function":{"name":"read_file"}}`,
	}, [][3]string{{"", "read_file", ""}}},
	"name and id in every fragment": {[]string{
		`{"index":0,"id":"a","function":{"name":"add","arguments":"{\"n\":"}}`,
		`{"index":0,"id":"a","function":{"name":"add","arguments":"{}}"}}`,
		`{"index":0,"id":"a","function":{"name":"add","arguments":""}}`,
	}, [][3]string{{"a", "add", `{"n":{}}`}}},
	"a fresh id on each piece": {[]string{
		`{"index":0,"id":"a","function":{"name":"add","arguments":"{"}}`,
		`{"index":0,"id":"b","function":{"arguments":"}"}}`,
	}, [][3]string{{"a", "add", "{}"}}},
	"arguments as an object, then an empty entry": {[]string{
		`{"id":7,"function":{"name":"add","arguments":{"s":"é\n"}}}`,
		`{"index":1,"function":{}}`,
	}, [][3]string{{"7", "add", `{"s":"é\n"}`}}},
}

func TestFragmentsBecomeCalls(t *testing.T) {
	for name, tc := range callStreams {
		t.Run(name, func(t *testing.T) {
			reply := arenatest.Finish("stop") // the calls count, whatever the reason says
			for _, fragment := range tc.fragments {
				reply = reply.Then(arenatest.RawDelta(`{"tool_calls":[` + fragment + `]}`))
			}
			var got [][3]string
			for _, call := range succeed(t, arenatest.NewModelServer(t, reply).Model(), ask("add", "read_file", "gogo")).Message.ToolCalls {
				got = append(got, [3]string{call.ID, call.Name, call.Arguments})
			}
			equal(t, tc.want, got)
		})
	}
}

func TestEachEntryOfAPlainReplyIsACall(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.RawSSE(
		`{"choices":[{"message":{"tool_calls":[{"function":{"name":"f"}},{"function":{"name":"f"}}]}}],"usage":{"total_tokens":1}}`))
	equal(t, model.Message{Role: model.Assistant, Usage: json.RawMessage(`{"total_tokens":1}`), ToolCalls: []model.ToolCall{{Name: "f"}, {Name: "f"}}},
		succeed(t, srv.Model(), ask()).Message)
}

func TestSignatureAndReasoningGoBackUnchanged(t *testing.T) {
	const signature = `{"google":{"thought_signature":"c2ln+/<=="}}`
	srv := arenatest.NewModelServer(t,
		arenatest.Think("Hm.").Then(arenatest.RawDelta(
			`{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{"},"extra_content":`+signature+`}]}`,
			`{"tool_calls":[{"function":{"arguments":"}"},"extra_content":null},{"id":"b","function":{"name":"f","arguments":"{}"}}]}`)),
		arenatest.Say("Done."))
	request := ask("f")
	request.Messages = append(request.Messages, succeed(t, srv.Model(), request).Message,
		model.Message{Role: model.Tool, ToolCallID: "a"}, model.Message{Role: model.Tool, ToolCallID: "b"})
	succeed(t, srv.Model(), request)
	equal(t, model.Message{Role: model.Assistant, Reasoning: "Hm.", ToolCalls: []model.ToolCall{
		{ID: "a", Name: "f", Arguments: "{}", Extra: json.RawMessage(signature)}, {ID: "b", Name: "f", Arguments: "{}"},
	}}, srv.Requests()[1].Messages[1])
}
