package script_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestRunScriptReturnsTheAnswer(t *testing.T) {
	w := plainWorld(t)
	w.fake.Return("a-b", widget.Text{Text: "only text"}).Return("nothing", nil)
	w.fake.Return("half", executor.Result[int]{Data: 7, Error: arenaerr.NotFound.Errorf("no more")})
	for _, c := range [][2]string{
		{``, ``},
		{`return "<é😀>" // a comment`, `"<é😀>"`},
		{`return "😀".slice(0, 1).length`, `1`},
		{`return await tools.echo({n: 1})`, `{"n":1}`},
		{`return [await tools["a-b"](), await tools.nothing(), await tools.echo()]`, `["only text",null,{}]`},
		{`try { await tools.half() } catch (e) { return [e instanceof Error, e.code, e.data] }`, `[true,"not_found",7]`},
		{`return tools.absent().catch(e => e.code)`, `"unknown_tool"`},
		{`const seen = []; [1, 2].forEach(async n => seen.push(await tools.echo({}))); return seen`, `[{},{}]`},
		{`async function* g() { yield 1; yield 2 }; let sum = 0; for await (const n of g()) sum += n; return sum`, `3`},
		{`class A { #n = 1; get n() { return this.#n } }; let x; x ??= new A()?.n; return [x, String(2n ** 64n)]`, `[1,"18446744073709551616"]`},
		{`const order = []; clearTimeout(setTimeout(() => order.push(0))); setTimeout(n => order.push(n), 0, 1);
		  await new Promise(done => setTimeout(done, 2)); return order`, `[1]`},
		{`globalThis.kept = 1; Array.prototype.map = JSON.stringify = null; return 1`, `1`},
		{`return [typeof kept, typeof [].map]`, `["undefined","function"]`},
		{`console.log(tools); return [typeof fetch, typeof process, typeof arena]`, `["undefined","undefined","undefined"]`},
	} {
		w.gives(w.run(c[0]), c[1])
	}
	w.equal(w.fake.Calls()[0].Origin.Kind, executor.FromScript)
}

func TestValuesSurviveTheRoundTrip(t *testing.T) {
	w := plainWorld(t)
	w.write("relay.js", tool("", "return tools.echo(args)"))
	w.watch(nil)
	rapid.Check(t, func(t *rapid.T) {
		sent := arenatest.JSONObjects().Draw(t, "arguments")
		result := w.call("relay", sent)
		var want, got any
		w.must(errors.Join(result.Err(), json.Unmarshal(sent, &want), json.Unmarshal(result.Data, &got)))
		w.equal(got, want)
	})
}

func TestErrorsNameTheLine(t *testing.T) {
	w := plainWorld(t)
	for _, c := range []struct {
		code string
		want arenaerr.Code
		says string
	}{
		{"null.x", arenaerr.Execution, "code:1: TypeError"},
		{"\r\n\r\nawait tools.echo();\r\nmissing()", arenaerr.Execution, "code:4: ReferenceError: missing is not defined"},
		{"function f() {\n  throw new RangeError('far')\n}\nf()", arenaerr.Execution, "code:2: RangeError: far"},
		{"let a\nlet b = = 1", arenaerr.Validation, "code:2: SyntaxError"},
		{"if (true) {\nreturn 1", arenaerr.Validation, "code:2: SyntaxError: the code ends early"},
		{"\n\nreturn /(?<a>.)(?<a>.)[b-a]/", arenaerr.Validation, "code:3: "},
		{"await tools.echo()\n\nawait tools.absent()", arenaerr.Execution, "code:3: Error: absent failed"},
		{"\ntools.absent()\nreturn 'forgot to await'", arenaerr.Execution, "code:2: Error: absent failed"},
		{"await new Promise(() => setTimeout(() => {\nnull.x }))", arenaerr.Execution, "code:2: TypeError"},
		{"throw Object.assign(new Error('later'), {code: 'waiting'})", arenaerr.Execution, "code:1: Error: later"},
		{"throw {why: 1}", arenaerr.Execution, `code: {"why":1}`},
		{"throw {get stack() { throw 1 }}", arenaerr.Execution, "code: "},
		{"await new Promise(() => {})", arenaerr.Execution, "nothing can settle"},
		{"const a = {}; a.a = a; return a", arenaerr.Execution, "circular"},
		{"console.log('row', {n: 1}); console.warn(new Error('odd')); null.x", arenaerr.Execution, "Console:\nrow {\"n\":1}\nError: odd"},
	} {
		w.fails(w.run(c.code).Err(), c.want, c.says)
	}
}

func TestFilesOfInnerCallsArePassedOn(t *testing.T) {
	w := plainWorld(t)
	w.fake.Return("make", executor.ToolResult{Files: []executor.File{{Path: "a"}, {Path: "b"}}})
	w.fake.Return("present", executor.ToolResult{Files: []executor.File{{Path: "a", Presented: true}}})
	for _, ending := range []string{"return 1", "throw new Error()"} {
		w.equal(w.run("await tools.make(); await tools.present(); "+ending).Files, []executor.File{{Path: "a", Presented: true}, {Path: "b"}})
	}
}

func ruling(name string, effect runtime.Effect) runtime.Policy {
	return runtime.PolicyFunc(func(_ context.Context, request runtime.Request) runtime.Decision {
		if request.Tool.Name == name {
			return runtime.Decision{Effect: effect}
		}
		return runtime.Decision{Effect: runtime.Allow}
	})
}

func TestPolicyDeniesAnInnerCall(t *testing.T) {
	w := newWorld(t, script.Options{}, runtime.Options{Policy: ruling("echo", runtime.Deny)})
	w.gives(w.run("return tools.echo().catch(e => e.code)"), `"denied"`)
	w.fails(w.run("\nawait tools.echo()").Err(), arenaerr.Denied, "code:2:")
	w.equal(len(w.fake.Calls()), 0)
}

func TestApprovalOutlastsEveryTimeLimit(t *testing.T) {
	const limit = time.Second
	w := newWorld(t, script.Options{Timeout: limit}, runtime.Options{
		Timeout: limit, Policy: ruling("echo", runtime.Ask),
		Approver: func(context.Context, runtime.Consultation) (runtime.Approval, error) {
			time.Sleep(limit + limit/2) // a person, thinking
			return runtime.Approval{Allowed: true}, nil
		},
	})
	w.gives(w.run("return tools.echo({ok: true})"), `{"ok":true}`)
}

func TestThirtyCallsTakeTwoModelRequests(t *testing.T) {
	w := plainWorld(t)
	model := arenatest.NewModelServer(t,
		arenatest.Call("run_script", map[string]string{"code": `
			const rows = await Promise.all(Array.from({length: 30}, (_, n) => tools.echo({n, bulk: "not for the model"})));
			return rows.reduce((sum, row) => sum + row.n, 0)`}),
		arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply { return arenatest.Say("It is ", r.Last().Content) }))
	host, err := agent.NewHost(w.ctx, agent.Options{
		Model: model.Model(), Store: store.NewMemory().Join(), SessionsDir: t.TempDir(), Runtime: runtime.Options{ToolExecutor: w.rt.Tools()},
	})
	w.must(err)
	defer func() { w.must(errors.Join(host.Close(w.ctx), host.Store().Close())) }()
	session, err := host.Create(w.ctx, agent.SessionOptions{})
	w.must(err)
	reply, err := session.Run(w.ctx, agent.Prompt{Text: "Add them up."})
	w.must(err)
	w.equal([]any{reply, len(model.Requests()), len(w.fake.Calls())}, []any{"It is 435", 2, 30})
}

func TestRunScriptKeepsTheExecutorContract(t *testing.T) {
	w := plainWorld(t)
	arenatest.TestExecutor(t, func(*testing.T) executor.ToolExecutor { return script.Tool(w.pool) },
		arenatest.SampleCall{Name: "run_script", Params: json.RawMessage(`{"code": "return 1"}`)})
}

func BenchmarkWarmCall(b *testing.B) {
	w := plainWorld(b)
	w.write("add.ts", tool("", "return args.a + args.b"))
	w.watch(nil)
	fresh := 0
	for name, call := range map[string]func() executor.ToolResult{
		"file":       func() executor.ToolResult { return w.call("add", json.RawMessage(`{"a":1,"b":2}`)) },
		"run_script": func() executor.ToolResult { return w.run("return 1 + 2") },
		"inner call": func() executor.ToolResult { return w.run("return tools.echo({a: 1})") },
		"new code":   func() executor.ToolResult { fresh++; return w.run(fmt.Sprint("return ", fresh)) },
	} {
		b.Run(strings.ReplaceAll(name, " ", "_"), func(b *testing.B) {
			w.must(call().Err())
			for b.Loop() {
				w.must(call().Err())
			}
		})
	}
}
