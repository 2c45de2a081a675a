package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

// framings all say "Hello".
var framings = func() map[string]string {
	const (
		hel  = `{"choices":[{"delta":{"role":"assistant","content":"Hel"},"finish_reason":""}],"error":null}`
		lo   = `{"choices":[{"delta":{"content":"lo","tool_calls":null},"finish_reason":"stop"}]}`
		tidy = "data: " + hel + "\n\ndata: " + lo + "\n\ndata: [DONE]\n\n"
	)
	return map[string]string{
		"LF":                    tidy,
		"CRLF":                  strings.ReplaceAll(tidy, "\n", "\r\n"),
		"CR":                    strings.ReplaceAll(tidy, "\n", "\r"),
		"BOM":                   "\uFEFF" + tidy,
		"no space":              strings.ReplaceAll(tidy, "data: ", "data:"),
		"no blank lines":        strings.ReplaceAll(tidy, "\n\n", "\n"),
		"no final newline":      strings.TrimSpace(tidy),
		"multi-line data":       strings.ReplaceAll(tidy, `"delta":`, "\r\ndata: \"delta\":\r\n: ping\r\ndata:"),
		"comments and fields":   ": ping\n\n:\nretry: 5\nid: 1\nevent: message\ndata:\n\n" + tidy,
		"foreign events":        "event: ping\ndata: still here\n\nevent: ping\ndata: 17\n\n" + tidy,
		"chunks with no choice": "data: {\"choices\":[]}\n\ndata: {\"choices\":null}\n\n" + tidy,
		"no DONE":               strings.TrimSuffix(tidy, "data: [DONE]\n\n"),
		"no finish reason":      strings.ReplaceAll(tidy, `"stop"`, "null"),
		"junk after DONE":       tidy + "data: {\n\n",
		"repeated as a message": "data: " + hel + "\n\ndata: " + lo + "\n\n" + `data: {"choices":[{"message":{"content":"Hello"}}]}`,
		"messages for deltas":   strings.ReplaceAll(tidy, "delta", "message"),
		"plain JSON":            "{\n  \"choices\": [\n\n{\"message\": {\"content\": \"Hello\"}}]\n}",
		"typed parts":           `{"choices":[{"message":{"content":[{"type":"text","text":"Hel"},{"type":"text","text":"lo"}]}}]}`,
		"refusal":               `{"choices":[{"message":{"content":null,"refusal":"Hello"}}]}`,
	}
}()

func TestFraming(t *testing.T) {
	for name, body := range framings {
		t.Run(name, func(t *testing.T) {
			srv := arenatest.NewModelServer(t, arenatest.RawSSE(body))
			equal(t, "Hello", succeed(t, srv.Model(), ask()).Message.Content)
			byteByByte := replaying(t, func() io.Reader { return iotest.OneByteReader(strings.NewReader(body)) })
			equal(t, "Hello", succeed(t, byteByByte, ask()).Message.Content)
		})
	}
}

func TestReasoningStaysApartAndUsageFollowsTheFinish(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.RawChunk(`{"choices":[],"usage":{"prompt_tokens":1}}`).Then(
		arenatest.Think("a"),
		arenatest.RawDelta(`{"reasoning":"b"}`, `{"reasoning":"c","reasoning_content":"c","content":""}`,
			`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"d"}]}]}`),
		arenatest.Say("Hi"), arenatest.Usage(3, 4)))
	equal(t, model.Reply{Model: "openai/scripted", Usage: model.Usage{Input: 3, Output: 4}, Message: model.Message{
		Role: model.Assistant, Origin: "127.0.0.1/chat/completions", Content: "Hi", Reasoning: "abcd",
		Usage: json.RawMessage(`{"prompt_tokens":3,"completion_tokens":4,"total_tokens":7}`),
	}}, succeed(t, srv.Model(), ask()).Reply)
}

func TestDeltasArriveBeforeTheReplyEnds(t *testing.T) {
	seen := make(chan struct{}, 2)
	srv := arenatest.NewModelServer(t, arenatest.Say("a").Then(arenatest.WaitFor(seen), arenatest.Say("b")))
	reply, err := srv.Model().Stream(t.Context(), ask(), func(model.Delta) error { seen <- struct{}{}; return nil })
	equal(t, nil, err)
	equal(t, "ab", reply.Message.Content)
}

func TestLengthMarksTheReplyTruncated(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Call("write", `{"content":"hel`).Then(arenatest.Finish("length")))
	out := succeed(t, srv.Model(), ask())
	equal(t, true, out.Truncated)
	equal(t, `{"content":"hel`, out.Message.ToolCalls[0].Arguments)
}

func TestTextSurvivesAnyCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(rapid.SampledFrom([]rune("a\\\"ud83é€😀𝄞\uFFFD\n"))).Draw(t, "text")
		var units []string // the pieces of the JSON string between which a server may cut
		for _, r := range want {
			switch {
			case r == '\\':
				units = append(units, `\\`)
			case r == '"' || r == '\n' || rapid.Bool().Draw(t, "escaped"):
				for _, unit := range utf16.AppendRune(nil, r) {
					units = append(units, fmt.Sprintf(`\u%04X`, unit))
				}
			default:
				for _, b := range []byte(string(r)) {
					units = append(units, string([]byte{b}))
				}
			}
		}
		body := `data: {"choices":[{"delta":{"tool_calls":[{"id":"a"}]}}]}` + "\n\n"
		for len(units) > 0 {
			n := rapid.IntRange(1, min(len(units), 8)).Draw(t, "cut")
			body += fmt.Sprintf(`data: {"choices":[{"delta":{"content":"%[1]s","reasoning":"%[1]s","tool_calls":[{"function":{"arguments":"%[1]s"}}]}}]}`+"\n\n",
				strings.Join(units[:n], ""))
			units = units[n:]
		}
		got := succeed(t, replaying(t, func() io.Reader { return strings.NewReader(body + "data: [DONE]") }), ask()).Message
		equal(t, []string{want, want, want}, []string{got.Content, got.Reasoning, got.ToolCalls[0].Arguments})
	})
}

// Chunks that look alike take a short cut, which must change nothing.
func TestAChunkMeansTheSameWhateverCameBeforeIt(t *testing.T) {
	shapes := rapid.SampledFrom([]string{
		`"delta":{"content":@}`, `"delta":{"reasoning":"a","reasoning_content":@}`, `"delta":{"reasoning":"a","content":@}`,
		`"delta":{"content":@,"refusal":"a"}`, `"delta":{"content":[{"text":@}]}`, `"message":{"content":@}`,
		`"delta":{"content":@},"finish_reason":"length"`, `"delta":{"tool_calls":[{"index":1,"function":{"arguments":@}}]}`,
		`"delta":{"tool_calls":[{"function":{"name":"f","arguments":@}}]}`, `"delta":{"content":"a","tool_calls":[{"function":{"arguments":@}}]}`,
	})
	values := rapid.SampledFrom([]string{`"a"`, `"{}"`, `"b\n"`, `"\ud83d"`, `"\ude00"`, `""`, `"\ud83d" `, `"a","content":"c"`, `null`, `{"k":1}`, `"a\"`})
	rapid.Check(t, func(t *rapid.T) {
		var alike, distinct string
		for range rapid.IntRange(1, 3).Draw(t, "runs") {
			shape := shapes.Draw(t, "shape")
			for _, value := range rapid.SliceOfN(values, 1, 4).Draw(t, "values") {
				choices := `"choices":[{` + strings.Replace(shape, "@", value, 1) + "}]}\n\n"
				alike += "data: {" + choices
				distinct += fmt.Sprintf(`data: {"id":%d,%s`, len(distinct), choices)
			}
		}
		got := stream(t, replaying(t, func() io.Reader { return strings.NewReader(alike + "data: [DONE]") }), ask("f"))
		want := stream(t, replaying(t, func() io.Reader { return strings.NewReader(distinct + "data: [DONE]") }), ask("f"))
		equal(t, want.deltas, got.deltas)
		equal(t, want.Reply, got.Reply)
	})
}

func TestHalfACharacterThatStaysAloneLosesNothingElse(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.RawDelta(
		`{"content":"a\ud83d"}`, `{"content":"\u0062"}`, `{"content":"\ude00\\ud83d"}`, `{"content":"\ud83d"}`))
	equal(t, "a\uFFFDb\uFFFD\\ud83d\uFFFD", succeed(t, srv.Model(), ask()).Message.Content)
}

func TestLimits(t *testing.T) {
	calls := func(n int) arenatest.Reply {
		var reply arenatest.Reply
		for range n {
			reply = reply.Then(arenatest.Call("f", nil))
		}
		return reply
	}
	equal(t, 128, len(succeed(t, arenatest.NewModelServer(t, calls(128)).Model(), ask()).Message.ToolCalls))

	mebibyte := strings.Repeat("x", 1<<20)
	for _, tc := range []struct {
		want  string
		reply arenatest.Reply
	}{
		{"more than 128 tool calls", calls(129)},
		{"tool name of more than", arenatest.Call(mebibyte, nil)},
		{"chunk of more than 16 MiB", arenatest.RawSSE("data: ", strings.Repeat(mebibyte, 17))},
		{"chunk of more than 16 MiB", arenatest.RawSSE(strings.Repeat("data: "+mebibyte+"\n", 17))},
		{"longer than 16 MiB", arenatest.RawSSE(strings.Repeat(`data: {"choices":[{"delta":{"content":"`+mebibyte+`"}}]}`+"\n\n", 17))},
	} {
		_, err := arenatest.NewModelServer(t, tc.reply).Model().Stream(t.Context(), ask(), discard)
		wantError(t, err, arenaerr.Model, tc.want)
		wantError(t, err, arenaerr.Limit, tc.want)
	}
}

func TestEndlessNestingIsAnErrorAndNoCrash(t *testing.T) {
	m := replaying(t, func() io.Reader { return strings.NewReader("data: " + strings.Repeat("[", 15<<20) + "\n\n") })
	err := stream(t, m, ask()).err
	wantError(t, err, arenaerr.Model, "not JSON")
	equal(t, true, len(err.Error()) < 2100)
}

func FuzzStream(f *testing.F) {
	for _, body := range framings {
		f.Add(body)
	}
	for _, tc := range callStreams {
		f.Add(`data: {"choices":[{"delta":{"tool_calls":[` + strings.Join(tc.fragments, ",") + "]}}]}\n\ndata: [DONE]")
	}
	f.Add(`data: {"choices":[{"delta":{"content":"\ud83d"}}]}` + "\n\n" + `data: {"error":{"code":429}}`)
	f.Fuzz(func(t *testing.T, body string) {
		request := ask("read_file", "add")
		atOnce := stream(t, replaying(t, func() io.Reader { return strings.NewReader(body) }), request)
		slowly := stream(t, replaying(t, func() io.Reader { return iotest.OneByteReader(strings.NewReader(body)) }), request)
		equal(t, atOnce.Reply, slowly.Reply)
		equal(t, fmt.Sprint(atOnce.err), fmt.Sprint(slowly.err))
		if atOnce.err != nil && !errors.Is(atOnce.err, arenaerr.Model) {
			t.Fatalf("the error has the wrong code: %v", atOnce.err)
		}
		if _, err := json.Marshal(atOnce.Message); err != nil {
			t.Fatalf("the reply cannot be stored: %v", err)
		}
	})
}
