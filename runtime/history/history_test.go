package history_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/history"
	"github.com/arena/arena/runtime/model"
)

func encode(messages ...model.Message) ([]byte, error) {
	out := make([]history.Message, len(messages))
	for i, m := range messages {
		out[i] = history.From(m)
	}
	return json.Marshal(out)
}

var forms = map[string]model.Message{
	`{"role":"system","content":"s"}`:                            {Role: model.System, Content: "s"},
	`{"role":"user","content":""}`:                               {Role: model.User, Reasoning: "not a user's"},
	`{"role":"user","content":[{"text":""},{"image":"data:,"}]}`: {Role: model.User, Parts: []model.Part{{}, {Image: "data:,"}}},
	`{"role":"assistant","content":"","reasoning_content":""}`:   {Role: model.Assistant},
	`{"role":"tool","tool_call_id":"","content":"{}"}`:           {Role: model.Tool, Content: "{}"},
	`{"role":"assistant","content":"a","reasoning_content":"r","usage":{"n":1},"reasoning_details":[],"tool_calls":[` +
		`{"id":"c","type":"function","function":{"name":"f","arguments":""},"extra_content":{"k":1}}]}`: {
		Role: model.Assistant, Content: "a", Reasoning: "r", Usage: []byte(`{"n":1}`), ReasoningDetails: []byte(`[]`),
		ToolCalls: []model.ToolCall{{ID: "c", Name: "f", Extra: []byte(`{"k":1}`)}},
	},
}

func TestEachRoleHasItsOwnKeys(t *testing.T) {
	for want, message := range forms {
		if got, err := json.Marshal(history.From(message)); err != nil || string(got) != want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}

const foreign = "\uFEFF{\r\n" + `"messages":[
	{"role":"developer","content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]},
	{"role":"user","name":"x","content":[{"type":"image_url","image_url":{"url":"data:,","detail":"auto"}},{"type":"text","text":"c"}]},
	{"role":"assistant","content":null,"usage":null,"reasoning_content":null,"tool_calls":[{"id":"open","function":{"name":"f"}}]}]}` + "\r\n"

func TestParseReadsWhatOtherProgramsWrite(t *testing.T) {
	got, err := history.Parse([]byte(foreign))
	want := []model.Message{
		{Role: model.System, Content: "ab"},
		{Role: model.User, Parts: []model.Part{{Image: "data:,"}, {Text: "c"}}},
		{Role: model.Assistant, ToolCalls: []model.ToolCall{{ID: "open", Name: "f"}}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for data, want := range map[string]string{
		"":                                "empty",
		"\uFEFF \n":                       "empty",
		"\xFF\xFE[\x00]\x00":              "UTF-16",
		`{"messages":[{"role":"us`:        "cut short",
		`[][]`:                            "not JSON",
		`{}`:                              `no "messages"`,
		`null`:                            `no "messages"`,
		`{"messages":"hi"}`:               "unexpected string",
		`[{"role":"user"},null]`:          "message 2",
		`[{"role":"robot"}]`:              `"robot"`,
		`[{"role":"user","content":7}]`:   "content",
		`[{"role":"user","content":[7]}]`: "part 1",
		`[{"role":"tool","content":[{"image":"data:,"}]}]`: "image",
	} {
		got, err := history.Parse([]byte(data))
		if got != nil || !errors.Is(err, arenaerr.Corrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", data, got, err, want)
		}
	}
}

func anyMessage(t *rapid.T) model.Message {
	text := func() string { return rapid.String().Draw(t, "text") }
	raw := func() json.RawMessage {
		return rapid.SampledFrom([]json.RawMessage{nil, []byte(`{"n":9007199254740993}`), []byte(`[{"a":"é"}]`)}).Draw(t, "raw")
	}
	m := model.Message{Role: rapid.SampledFrom([]model.Role{model.System, model.User, model.Assistant, model.Tool}).Draw(t, "role"), Content: text()}
	count := rapid.IntRange(0, 3).Draw(t, "count")
	switch m.Role {
	case model.User:
		for range count {
			m.Content = ""
			m.Parts = append(m.Parts, rapid.SampledFrom([]model.Part{{Text: text()}, {Image: "data:," + text()}}).Draw(t, "part"))
		}
	case model.Assistant:
		m.Reasoning, m.Usage, m.ReasoningDetails = text(), raw(), raw()
		for range count {
			m.ToolCalls = append(m.ToolCalls, model.ToolCall{ID: text(), Name: text(), Arguments: text(), Extra: raw()})
		}
	case model.Tool:
		m.ToolCallID = text()
	}
	return m
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.Custom(anyMessage)).Draw(t, "messages")
		data, err := encode(want...)
		if err != nil {
			t.Fatal(err)
		}
		if rapid.Bool().Draw(t, "wrapped") {
			data = []byte(`{"messages":` + string(data) + `}`)
		}
		got, err := history.Parse(data)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
		cut := data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]
		if _, err := history.Parse(cut); !errors.Is(err, arenaerr.Corrupt) {
			t.Fatalf("%q gave %v", cut, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(foreign))
	for form := range forms {
		f.Add([]byte("[" + form + "]"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		messages, err := history.Parse(data)
		if err != nil {
			if !errors.Is(err, arenaerr.Corrupt) {
				t.Fatalf("the error has the wrong code: %v", err)
			}
			return
		}
		first, err1 := encode(messages...)
		messages, err2 := history.Parse(first)
		second, err3 := encode(messages...)
		if err := errors.Join(err1, err2, err3); err != nil || string(first) != string(second) {
			t.Fatalf("%s became %s: %v", first, second, err)
		}
	})
}
