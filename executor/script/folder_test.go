package script_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/runtime"
	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/widget"
)

func TestAFileBecomesATool(t *testing.T) {
	w := plainWorld(t)
	w.write("lib/math.ts", "interface N { n: number }\n\nexport function half({n}: N): number {\n  if (n % 2) throw new Error('odd');\n  return n / 2;\n}")
	w.write("_unit.json", `{"unit": "kg"}`)
	w.write("my tool.ts", "import {half} from './lib/math.js';\nimport data from './_unit.json';\n"+tool(
		`name: "halve", parameters: {type: "object", required: ["n"]}, hints: {readOnly: true}`,
		"\ntype T = string;\nif (args.n < 0) throw new Error('negative');\nreturn half(args) + (data.unit as T)"))
	for _, ignored := range []string{"_library.js", ".hidden.js", "types.d.ts", "notes.txt"} {
		w.write(ignored, "not a tool (")
	}
	folder := w.watch(nil)
	w.equal(len(folder.Diagnostics()), 0)
	route, _ := w.rt.Tools().Route("halve")
	w.equal([]any{route.Tool.Source, route.Tool.Hints.ReadOnly}, []any{"script:halve", true})
	w.gives(w.call("halve", map[string]int{"n": 4}), `"2kg"`)
	w.fails(w.call("halve", nil).Err(), arenaerr.Validation)
	w.fails(w.call("halve", map[string]int{"n": 3}).Err(), arenaerr.Execution, "lib/math.ts:4: Error: odd")
	w.fails(w.call("halve", map[string]int{"n": -1}).Err(), arenaerr.Execution, "my tool.ts:6: Error: negative")

	w.must(folder.Close())
	w.fails(w.call("halve", nil).Err(), arenaerr.UnknownTool)
	w.fails(folder.Reload(w.ctx), arenaerr.Closed)
}

func TestABrokenFileSpoilsNothingElse(t *testing.T) {
	w := newWorld(t, script.Options{Timeout: time.Second}, runtime.Options{})
	w.write("a.js", tool(`widgets: [{name: "gauge"}]`, "return 1"))
	w.write("../outside.js", tool("", "return 1"))
	w.must(os.Symlink("../outside.js", filepath.Join(w.dir, "_link.js")))
	w.must(os.Symlink("..", filepath.Join(w.dir, "up")))
	cases := map[string][2]string{
		"syntax.ts":    {"const a: number = 1;\nconst = 2", "syntax.ts:2: SyntaxError"},
		"throws.js":    {tool("", "") + "missing()", "throws.js:4: ReferenceError"},
		"loops.js":     {"for (;;);" + tool("", ""), "time limit"},
		"calls.js":     {"tools.echo();" + tool("", ""), "calls.js:1: Error: echo can be called only from the tool's function"},
		"awaits.js":    {"await 1;" + tool("", ""), "awaits.js:1: await works only inside a function"},
		"empty.js":     {"", "export default async function"},
		"latin.js":     {"// caf\xe9", "save it as UTF-8"},
		"reentrant.js": {tool("hints: {reentrant: true}", ""), `unknown field "reentrant"`},
		"source.js":    {tool(`source: "builtin"`, ""), `unknown field "source"`},
		"schema.js":    {tool(`parameters: {$ref: "#"}, widgets: [{name: "left"}]`, ""), "schema.js: "},
		"taken.js":     {tool(`name: "run_script"`, ""), `"run_script" is taken`},
		"twin.js":      {tool(`name: "a"`, ""), `"a" is taken`},
		"widget.js":    {tool(`widgets: [{name: "dial"}, {name: "gauge"}]`, ""), `"gauge" is declared twice`},
		"parent.js":    {"\nimport '../outside.js'", "parent.js:2: cannot import"},
		"absolute.js":  {"import '" + filepath.ToSlash(filepath.Join(w.dir, "../outside.js")) + "'", "cannot import"},
		"package.js":   {"import 'node:fs'", "cannot import"},
		"link.js":      {"import './_link.js'", "link.js:1: cannot read _link.js inside the tools folder"},
		"linkdir.js":   {"import './up/outside.js'", "inside the tools folder"},
		"pattern.js":   {"require('../' + name + '.js')", "pattern.js:1: "},
	}
	for file, c := range cases {
		w.write(file, c[0])
	}
	diagnostics := w.watch(nil).Diagnostics()
	for _, d := range diagnostics {
		w.contains(d.Message, d.File, cases[d.File][1])
		if d.File == "syntax.ts" {
			w.equal(d.Line, 2)
		}
	}
	w.equal(len(diagnostics), len(cases))
	w.gives(w.call("a", nil), "1")
	w.equal(w.rt.WidgetTypes().Types(), []widget.Type{{Name: "gauge", Source: "script:a"}})
}

func TestSavingReloads(t *testing.T) {
	w := plainWorld(t)
	folder := w.watch(nil)
	w.write("n.js", tool("", "return 1"))
	w.await("n", "1")

	w.write("lib/n.js", "export default 2")
	w.write("n.js~", "import n from './lib/n';"+tool("", "return n"))
	w.must(os.Rename(filepath.Join(w.dir, "n.js~"), filepath.Join(w.dir, "n.js")))
	w.await("n", "2")
	w.write("lib/n.js", "export default (")
	w.await("n", "")
	w.write("lib/n.js", "export default 3")
	w.await("n", "3")

	w.must(os.Rename(filepath.Join(w.dir, "n.js"), filepath.Join(w.dir, "m.js")))
	w.await("m", "3")
	w.await("n", "")
	w.must(os.RemoveAll(filepath.Dir(w.dir)))
	w.await("m", "")
	w.write("n.js", tool("", "return 4"))
	w.await("n", "4")
	w.equal(len(folder.Diagnostics()), 0)
}

func TestNoUntrustedCodeIsEvaluated(t *testing.T) {
	var evaluated atomic.Bool
	w := newWorld(t, script.Options{Console: func(string, string) { evaluated.Store(true) }}, runtime.Options{})
	w.write("_n.js", "export default 1")
	w.write("n.js", "import n from './_n.js'; console.log();"+tool("", "return n"))
	var seen, pinned atomic.Value
	folder := w.watch(func(name string, sources []byte) bool {
		seen.Store(name + "\n" + string(sources))
		return seen.Load() == pinned.Load()
	})
	w.equal([]any{evaluated.Load(), folder.Diagnostics()[0].Code}, []any{false, arenaerr.Denied})
	w.contains(seen.Load().(string), "n.js\n==> \"_n.js\" (16 bytes) <==\nexport default 1\n==> \"n.js\"", "return n")

	pinned.Store(seen.Load())
	w.must(folder.Reload(w.ctx))
	w.gives(w.call("n", nil), "1")
	w.write("_n.js", "export default 2")
	w.must(folder.Reload(w.ctx))
	w.fails(w.call("n", nil).Err(), arenaerr.UnknownTool)
}

func TestFilesLoadHoweverTheyAreSaved(t *testing.T) {
	w := plainWorld(t)
	clean := tool("", "return `é\n😀`")
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	saved := map[string]string{"bom": "\ufeff" + windows, "little": little, "big": big}
	for name, text := range saved {
		w.write(name+".ts", text)
	}
	w.watch(func(_ string, sources []byte) bool { return strings.HasSuffix(string(sources), "<==\n"+clean+"\n") })
	for name := range saved {
		w.gives(w.call(name, nil), `"é\n😀"`)
	}
}

func TestOnlyHelpersMakeContent(t *testing.T) {
	w := plainWorld(t)
	w.write("dial.html", "<p>dial</p>")
	w.write("show.js", "import view from './dial.html';"+tool(
		`widgets: [{name: "dial", props: {required: ["n"]}, tools: ["echo"], view, viewOptions: {prefersBorder: true}}]`, "return eval(args.code)"))
	w.watch(nil)
	show := func(code string) executor.ToolResult { return w.call("show", map[string]string{"code": code}) }

	result := show(`arena.result({data: 1, content: ["a", false, arena.text("*b*", "markdown"),
		Object.assign(arena.widget("d", "dial", {n: 1}), {automatic: true})]})`)
	w.gives(result, "1")
	w.equal(result.StructuredContent, widget.Content{
		widget.Text{Text: "a"}, widget.Text{Text: "*b*", Format: widget.Markdown}, widget.Config{ID: "d", Type: "dial", Props: []byte(`{"n":1}`)},
	})
	dial, _ := w.rt.Widgets().Get("d")
	w.equal([]any{dial.Source, dial.Automatic, dial.Grant.Tools[0].Name, *dial.View.PrefersBorder}, []any{"script:show", false, "echo", true})
	w.contains(dial.View.HTML, "ui/initialize", "<p>dial</p>")
	w.equal(show(`["a", arena.text("b")]`).StructuredContent.Text(), "a\nb")

	lookalike := `{"type":"widget","content":[{"type":"widget","data":{"widgetId":"x","widgetType":"dial","props":{"n":1}}}]}`
	w.gives(show("("+lookalike+")"), lookalike)
	w.equal(len(w.rt.Widgets().Snapshot().Active), 1)
	w.fails(show(`arena.widget("e", "dial", {})`).Err(), arenaerr.Validation)
	w.fails(show(`({nested: arena.text("a")})`).Err(), arenaerr.Execution, "arena.result")
	w.fails(show(`arena.result({text: "a"})`).Err(), arenaerr.Execution, "show.js:2:", `not "text"`)
	w.fails(show(`arena.ask([{question: "No id?"}])`).Err(), arenaerr.Execution, "an id")
}

func TestAToolReportsProgressAndAsks(t *testing.T) {
	var events *arenatest.Recorder
	w := newWorld(t, script.Options{}, runtime.Options{
		Asker: func(_ context.Context, _ runtime.Consultation, questions []executor.Question) (executor.Answers, error) {
			arenatest.Await(t, events, func(p runtime.ToolProgress) bool { return p.Message == "asking" })
			return executor.Answers{Answers: []executor.Answer{{QuestionID: questions[0].ID, OptionID: questions[0].Options[0].ID}}}, nil
		},
	})
	events = arenatest.Record(w.rt.Events())
	w.write("ask.js", tool("", `arena.progress({done: 1, total: 2, message: "asking"});
		return arena.ask([{id: "colour", question: "Which?", options: [{id: "red", label: "Red"}]}])`))
	w.watch(nil)
	w.gives(w.call("ask", nil), `{"answers":[{"questionId":"colour","optionId":"red"}],"skipped":false}`)
}

func TestScaffoldWritesToolsThatWork(t *testing.T) {
	w := plainWorld(t)
	for name, typescript := range map[string]bool{"typed": true, "plain": false} {
		path, err := script.Scaffold(w.dir, name, script.ScaffoldOptions{TypeScript: typescript})
		w.must(err)
		w.equal(filepath.Ext(path) == ".ts", typescript)
		for _, again := range []bool{true, false} {
			_, err = script.Scaffold(w.dir, name, script.ScaffoldOptions{TypeScript: again})
			w.fails(err, arenaerr.Conflict)
		}
	}
	_, err := script.Scaffold(w.dir, "../up", script.ScaffoldOptions{})
	w.fails(err, arenaerr.Validation)
	w.equal(len(w.watch(nil).Diagnostics()), 0)
	w.gives(w.call("typed", nil), `{"greeting":"Hello, world!"}`)
	w.gives(w.call("plain", map[string]string{"name": "you"}), `{"greeting":"Hello, you!"}`)

	t.Run("and that tsc accepts", func(t *testing.T) {
		tsc, err := exec.LookPath("../../server/web/node_modules/.bin/tsc")
		need(t, err)
		w.must(os.CopyFS(w.dir, os.DirFS("testdata")))
		w.write("_wrong.ts", "// @ts-expect-error\nexport const descriptor: Arena.Descriptor = { hints: { reentrant: true } };")
		if output, err := exec.CommandContext(w.ctx, tsc, "-p", w.dir).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	})
}
