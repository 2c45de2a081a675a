package mcp_test

import (
	"context"
	"encoding/json"
	"strconv"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
)

const form = `{"mode":"form","message":"Who is coming?","requestedSchema":{"type":"object","required":["name","age"],"properties":{
	"name":{"type":"string","title":"Name"},"age":{"type":"integer","minimum":18},
	"days":{"type":"array","items":{"anyOf":[{"const":"mo","title":"Monday"},{"const":"tu","title":"Tuesday"}]}},
	"note":{"type":"string"},"room":{"type":"number","default":1.5},
	"size":{"type":"string","oneOf":[{"const":"s","title":"Small"},{"const":"l","title":"Large"}]},"vegan":{"type":"boolean"}}}}`

func TestFormsAreQuestions(t *testing.T) {
	everyWay(t, func(w *world) {
		w.replies("007", "twelve", "monday, tu", "#omit", "#default", "#2", "#2", "12", "40")
		w.equal(w.text("mcp_f_elicit", form),
			`kept {"action":"accept","content":{"age":40,"days":["mo","tu"],"name":"007","room":1.5,"size":"l","vegan":false}}`)
		asked := w.questions()
		w.contains(asked[0][0].Question, `"f"`, "Who is coming?", "Name")
		w.contains(asked[2][0].Question, "age", "18")

		w.replies("#decline", "40", "#omit", "#omit", "#omit", "#omit", "#omit")
		w.equal(w.text("mcp_f_elicit", form), `kept {"action":"decline"}`)
		w.replies()
		w.equal(w.text("mcp_f_elicit", form), `kept {"action":"cancel"}`)
		w.replies("#accept")
		w.contains(w.text("mcp_f_elicit", `{"mode":"form","message":"Sure?","requestedSchema":{"type":"object","properties":{}}}`), `"accept"`)
	})
}

func TestPagesToVisitAreQuestions(t *testing.T) {
	everyWay(t, func(w *world) {
		w.replies("#accept", "#accept", "#decline")
		w.equal(w.text("mcp_f_elicit", `{"mode":"url","message":"Pay.","url":"https://example.com/pay","elicitationId":"1"}`), `kept {"action":"accept"}`)
		w.contains(w.questions()[0][0].Question, "Pay.", "https://example.com/pay")
		w.equal(w.text("mcp_f_sign_in", `{}`), "signed in")
		w.fails(w.call("mcp_f_sign_in", `{}`), arenaerr.Denied, "visit")
	})
}

func TestBadElicitationsAreToolErrors(t *testing.T) {
	everyWay(t, func(w *world) {
		for _, bad := range []string{
			`{"mode":"url","message":"Run.","url":"javascript:alert(1)","elicitationId":"1"}`,
			`{"mode":"form","message":"Loop.","requestedSchema":{"type":"object","$ref":"#"}}`,
		} {
			w.equal(w.call("mcp_f_elicit", bad).Success, false)
		}
		w.equal(len(w.questions()), 0)
		w.equal(w.text("mcp_f_calendar.echo", `{"n":1}`), `{"n":1}`)
	})
}

func TestAnOlderServersQuestionGoesToNoCallByGuess(t *testing.T) {
	w := newWorld(t)
	w.connect(w.overStdio("f", older))
	ctx, cancel := context.WithCancel(w.ctx)
	_, slow := w.begin(ctx, "mcp_f_slow")
	w.fails(w.call("mcp_f_elicit", form), arenaerr.Execution, "by itself")
	w.equal(len(w.questions()), 0)
	cancel()
	<-slow
}

func TestRoundsAreBounded(t *testing.T) {
	w, s := newWorld(t), newServer(newer)
	s.AddTool(tool("rounds"), func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		done, _ := strconv.Atoi(r.Params.RequestState)
		if string(r.Params.Arguments) == `{"n":`+strconv.Itoa(done)+`}` {
			return said("done")
		}
		question := &sdk.ElicitParams{Message: "More?", RequestedSchema: json.RawMessage(anyObject)}
		return &sdk.CallToolResult{RequestState: strconv.Itoa(done + 1), InputRequests: sdk.InputRequestMap{"a": question, "b": question}}, nil
	})
	w.connect(w.overHTTP("f", s, newer))
	w.equal([]any{w.text("mcp_f_rounds", `{"n":3}`), len(w.questions())}, []any{"done", 6})
	w.fails(w.call("mcp_f_rounds", `{}`), arenaerr.Limit, "10 rounds")
}
