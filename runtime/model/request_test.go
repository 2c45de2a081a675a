package model_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

func TestRequestHoldsOnlyWhatProvidersAccept(t *testing.T) {
	srv := arenatest.NewModelServer(t, arenatest.Say("ok"))
	messages := []model.Message{
		{Role: model.System, Content: "Be <brief>."},
		{Role: model.Assistant, Reasoning: "cancelled while thinking"},
		{Role: model.Assistant, Content: "\n"},
		{Role: model.User, Parts: []model.Part{{Text: "See"}, {}, {Image: "data:image/png;base64,AA=="}}},
		{
			Role: model.Assistant, Usage: json.RawMessage(`{}`), ReasoningDetails: json.RawMessage(`[]`),
			ToolCalls: []model.ToolCall{{ID: "a", Name: "f", Arguments: `{"cut":"he`}, {ID: "b", Name: "f", Arguments: "[1]"}},
		},
		{Role: model.Tool, ToolCallID: "a", Content: "1"},
		{Role: model.Tool, ToolCallID: "b"},
	}
	succeed(t, srv.Model(), model.Request{Messages: messages})
	equal(t, `{"model":"scripted","stream":true,"stream_options":{"include_usage":true},"messages":[`+
		`{"role":"system","content":"Be <brief>."},`+
		`{"role":"user","content":[{"type":"text","text":"See"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AA=="}}]},`+
		`{"role":"assistant","content":null,"tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}},`+
		`{"id":"b","type":"function","function":{"name":"f","arguments":"{}"}}]},`+
		`{"role":"tool","tool_call_id":"a","content":"1"},{"role":"tool","tool_call_id":"b","content":""}]}`, string(srv.Requests()[0].Body))
	equal(t, "[1]", messages[4].ToolCalls[1].Arguments)
	equal(t, "", srv.Requests()[0].Header.Get("Authorization"))
}

func TestAnyTextReachesTheProvider(t *testing.T) {
	srv := arenatest.NewModelServer(t)
	srv.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply { return arenatest.Say(r.Last().Content) }))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		echo := succeed(t, srv.Model(), model.Request{Messages: []model.Message{{Role: model.User, Content: text}}})
		equal(t, strings.ToValidUTF8(text, "\uFFFD"), echo.Message.Content)
	})
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]model.Options{
		"BaseURL":     {BaseURL: "localhost:8000", Model: "m"},
		"Model":       {BaseURL: unusedURL},
		"APIKey":      {BaseURL: unusedURL, Model: "m", APIKey: "a\nb"},
		"MaxTokens":   {BaseURL: unusedURL, Model: "m", MaxTokens: -1},
		"Temperature": {BaseURL: unusedURL, Model: "m", Temperature: new(math.NaN())},
	} {
		_, err := model.NewOpenAI(options)
		wantError(t, err, arenaerr.Configuration, want)
	}
}

func TestToolNamesArePortableUniqueAndStable(t *testing.T) {
	long := strings.Repeat("n", 69)
	names := []string{"calendar.updateEvent", "calendar_updateEvent", "Web Search (beta)", long + "1", long + "2", "天气", "时间", "3d_view", "-v"}
	srv := arenatest.NewModelServer(t) // it refuses a name that is invalid or repeated
	srv.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) (reply arenatest.Reply) {
		for _, tool := range r.Tools {
			reply = reply.Then(arenatest.Call(tool.Name, nil))
		}
		return reply
	}))
	request := ask(append(names, names[0])...)
	reply := succeed(t, srv.Model(), request).Message
	offered := srv.Requests()[0].Tools
	equal(t, len(names), len(offered))
	equal(t, []string{"calendar_updateEvent", "_3d_view", "_-v"}, []string{offered[1].Name, offered[7].Name[:8], offered[8].Name[:3]})

	request.Messages, request.Tools = append(request.Messages, reply), nil
	for _, call := range reply.ToolCalls {
		request.Messages = append(request.Messages, model.Message{Role: model.Tool, ToolCallID: call.ID})
	}
	succeed(t, srv.Model(), request) // another client, and the tools are gone
	for i, name := range names {
		equal(t, name, reply.ToolCalls[i].Name)
		equal(t, offered[i].Name, srv.Requests()[1].Messages[1].ToolCalls[i].Name)
	}

	clash := succeed(t, srv.Model(), ask(names[0], offered[0].Name)).Message.ToolCalls
	equal(t, []string{names[0], offered[0].Name}, []string{clash[0].Name, clash[1].Name})
}

// schemaSender returns a function that gives a schema as one client sends it.
func schemaSender(t reporter) func(schema string) string {
	var body []byte
	m := client(t, model.Options{Transport: transport(func(r *http.Request) (*http.Response, error) {
		body, _ = io.ReadAll(r.Body)
		return respond(http.StatusOK, strings.NewReader(okStream)), nil
	})})
	return func(schema string) string {
		succeed(t, m, model.Request{Tools: []registry.Descriptor{{Name: "f", Description: "\"\x00", Parameters: json.RawMessage(schema)}}})
		if !json.Valid(body) {
			t.Fatalf("the request is not JSON: %s", body)
		}
		return gjson.GetBytes(body, "tools.0.function.parameters").Raw
	}
}

func TestSchemasAreCleaned(t *testing.T) {
	const empty = `{"type":"object","properties":{}}`
	object := func(properties string) string { return `{"type":"object","properties":{` + properties + `}}` }
	plain := `{"type":"object","properties":{"z":{"type":"integer","minimum":1,"default":9007199254740993},"$ref":{"type":["string","null"],"pattern":"^a"}},` +
		`"required":["z"],"additionalProperties":false}`
	send := schemaSender(t) // one client, so a stale cache would show
	for name, tc := range map[string][2]string{
		"nil":            {"", empty},
		"not JSON":       {`{"type":`, empty},
		"true":           {"true", empty},
		"not an object":  {`{"type":"string","enum":["a"]}`, empty},
		"already plain":  {plain, plain},
		"missing pieces": {`{"$schema":"x","properties":{"a":{"type":"array"},"b":true},"required":["gone"]}`, object(`"a":{"type":"array","items":{}},"b":{}`)},
		"references": {
			`{"properties":{"a":{"$ref":"#/$defs/x.y~1z","description":"own"},"b":{"$ref":"other.json"}},"$defs":{"x.y/z":{"const":"c","description":"shared"}}}`,
			object(`"a":{"type":"string","description":"own","enum":["c"]},"b":{}`),
		},
		"recursion":        {object(`"next":{"$ref":"#"}`), object(`"next":` + object(`"next":{"type":"object"}`))},
		"a loop of refs":   {`{"$ref":"#/a","a":{"allOf":[{"$ref":"#"},{"$ref":"#/a"}]}}`, empty},
		"allOf":            {`{"allOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}`, object(`"a":{},"b":{}`)},
		"oneOf at the top": {`{"oneOf":[{"properties":{"a":{}},"required":["a"]},{"properties":{"b":{}}}]}`, object(`"a":{},"b":{}`)},
		"oneOf below":      {object(`"a":{"oneOf":[{"type":"null"},{"items":[{}]}]}`), object(`"a":{"anyOf":[{"type":"null"},{"type":"array","items":{}}]}`)},
		"bad keywords":     {object(`"a":{"type":"any","exclusiveMinimum":true,"pattern":"(?!x)","maxLength":-1,"x-y":1,"required":true}`), object(`"a":{}`)},
	} {
		if got := send(tc[0]); got != tc[1] {
			t.Errorf("%s:\n got %s\nwant %s", name, got, tc[1])
		}
	}
}

func TestClaudeIsToldOfOddParametersInWords(t *testing.T) {
	long := strings.Repeat("n", 65)
	request := ask()
	request.Tools = []registry.Descriptor{{Name: "list", Parameters: json.RawMessage(`{"description":"A query.","properties":{"a.b-c_1":{},` +
		`"$filter":{"type":"string"},"ids[]":{"type":"array"},"名前":{},"":{},"` + long + `":{}},"required":["$filter","a.b-c_1"],"additionalProperties":false}`)}}
	srv := arenatest.NewModelServer(t)
	srv.Otherwise(arenatest.Say("ok"))
	proxied, err := model.NewOpenAI(model.Options{BaseURL: srv.URL, Model: "anthropic/claude-sonnet-4.5"})
	equal(t, nil, err)
	for i, m := range []model.Model{srv.Anthropic(), proxied} {
		succeed(t, m, request)
		schema := gjson.GetBytes(srv.Requests()[i].Body, []string{"tools.0.input_schema", "tools.0.function.parameters"}[i])
		equal(t, `[{"a.b-c_1":{}},["a.b-c_1"]]`, schema.Get("[properties,required,additionalProperties]").Raw)
		for _, want := range []string{"A query.", `"$filter" (required): {"type":"string"}`, `"ids[]" (optional): {"type":"array"`, "名前", long} {
			if !strings.Contains(schema.Get("description").Str, want) {
				t.Errorf("%s is not described in %s", want, schema.Raw)
			}
		}
	}
}

func TestReferencesThatMultiplyStaySmall(t *testing.T) {
	schema := `{"$ref":"#/0"`
	for i := range 30 {
		schema += fmt.Sprintf(`,"%d":{"properties":{"a":{"$ref":"#/%[2]d"},"b":{"$ref":"#/%[2]d"},"c":{"$ref":"#/%[2]d"}}}`, i, i+1)
	}
	if size := len(schemaSender(t)(schema + "}")); size < 1000 || size > 512<<10 {
		t.Errorf("the schema became %d bytes", size)
	}
}

func TestAnySchemaComesOutAsAnObjectWithoutReferences(t *testing.T) {
	keywords := rapid.SampledFrom(strings.Fields("type properties items anyOf oneOf allOf $ref required additionalProperties pattern minimum a"))
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		leaf := rapid.SampledFrom([]any{nil, true, 1, "", "a", "object", "array", "#", "#/a", "#/properties/a"})
		if depth == 0 {
			return leaf
		}
		inner := value(depth - 1)
		return rapid.OneOf(rapid.MapOfN(keywords, inner, 0, 4).AsAny(), leaf, rapid.SliceOfN(inner, 0, 2).AsAny())
	}
	rapid.Check(t, func(t *rapid.T) {
		schema, _ := json.Marshal(value(4).Draw(t, "schema"))
		got := schemaSender(t)(string(schema))
		if !strings.HasPrefix(got, `{"type":"object","properties":{`) || strings.Contains(got, `"$ref":"`) {
			t.Fatalf("%s became %s", schema, got)
		}
	})
}
