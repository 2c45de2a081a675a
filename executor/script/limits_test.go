package script_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/script"
	"github.com/arena/arena/runtime"
)

func TestRunawayScriptsEndAsToolErrors(t *testing.T) {
	brief, small := script.Options{Timeout: time.Second}, script.Options{MaxMemoryBytes: 32 << 20}
	for _, c := range []struct {
		name   string
		limits script.Options
		code   string
		want   arenaerr.Code
		says   string
	}{
		{"endless loop", brief, "\nfor (let n = 0; ; n++) try { n.toString() } catch {}", arenaerr.Timeout, "code:2: the script was still running here when its time limit of 1s"},
		{"endless promises", brief, "for (;;) await null", arenaerr.Timeout, "time limit"},
		{"loop beside a call", brief, "tools.hang(); await new Promise(r => setTimeout(r, 1)); for (;;);", arenaerr.Timeout, "time limit"},
		{"long timer", brief, "await new Promise(r => setTimeout(r, 1e9))", arenaerr.Timeout, "timer"},
		{"backtracking", brief, `/^(a+)+(?=b)$/.test("a".repeat(60) + "!")`, arenaerr.Timeout, "regular expression"},
		{"native loop", brief, "Array.prototype.indexOf.call({length: 2 ** 50}, 1)", arenaerr.Timeout, "built-in function"},
		{"memory bomb", small, "console.log('growing'); const all = []; for (;;) all.push(new Uint8Array(1 << 20))", arenaerr.Limit, "32 MiB of memory: work on less at a time\n\nConsole:\ngrowing"},
		{"one huge allocation", small, "new Uint8Array(2 ** 31 - 1).fill(1)", arenaerr.Limit, "memory"},
		{"recursion", script.Options{}, "\nconst f = () => f() + 1; f()", arenaerr.Limit, "code:2: functions call each other more than 2000 deep"},
		{"async recursion", script.Options{}, "const f = async () => f(); await null; await f()", arenaerr.Limit, "deep"},
		{"nested JSON", script.Options{}, `JSON.parse("[".repeat(5e6))`, arenaerr.Limit, "nested too deeply"},
		{"nested code", script.Options{}, strings.Repeat("[", 1<<20), arenaerr.Limit, "nested too deeply"},
		{"nested result", script.Options{}, "let a = []; for (let n = 0; n < 200; n++) a = [a]; return a", arenaerr.Limit, "the result"},
		{"large result", script.Options{MaxMessageBytes: 100}, `return "x".repeat(100)`, arenaerr.Limit, "the result: 102 bytes"},
		{"large arguments", script.Options{MaxMessageBytes: 100}, `await tools.echo({s: "x".repeat(100)})`, arenaerr.Limit, "the arguments of echo"},
		{"large inner result", script.Options{MaxMessageBytes: 100}, `await tools.bulk()`, arenaerr.Limit, "it ran, but"},
		{"many calls", script.Options{MaxCalls: 5}, "for (;;) await tools.echo()", arenaerr.Limit, "at most 5 calls"},
		{"much logging", script.Options{MaxLogBytes: 8}, "for (let n = 0; n < 1000; n++) console.log(n); null.x", arenaerr.Execution, "Console:\n…\n998\n999"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, c.limits, runtime.Options{})
			w.fake.Hang("hang").Return("bulk", strings.Repeat("x", 100))
			w.fails(w.run(c.code).Err(), c.want, c.says)
			w.gives(w.run("return 1"), "1")
		})
	}
}

func TestGarbageDoesNotCountAsMemory(t *testing.T) {
	w := newWorld(t, script.Options{MaxMemoryBytes: 64 << 20}, runtime.Options{})
	w.gives(w.run("const kept = new Uint8Array(40 << 20); for (let n = 0; n < 200; n++) new Uint8Array(1 << 20); return kept.length >> 20"), "40")
}

func TestSourceMapCommentsReadNothing(t *testing.T) {
	w := plainWorld(t)
	// Were this read, errors would be placed in private.js.
	w.write("../private.map", `{"version":3,"sources":["private.js"],"names":[],"mappings":"AAQA,oGAAA;AAAA,oGAAA;AAAA,oGAAA"}`)
	comment := "//# sourceMappingURL=file://" + filepath.ToSlash(filepath.Join(w.dir, "../private.map"))
	w.fails(w.run("\nnull.x\n"+comment).Err(), arenaerr.Execution, "code:2:")
	w.gives(w.run(fmt.Sprintf("return eval(%q).includes('private.js')", "new Error().stack\n"+comment)), "false")
	w.write("mapped.js", tool("", "null.x")+comment)
	w.watch(nil)
	w.fails(w.call("mapped", nil).Err(), arenaerr.Execution, "mapped.js:2:")
}

func TestCallsRunInParallelUpToTheLimit(t *testing.T) {
	w := newWorld(t, script.Options{MaxParallelCalls: 3}, runtime.Options{})
	var now, most atomic.Int32
	full := make(chan struct{})
	w.fake.Handle("meet", func(ctx context.Context, _ json.RawMessage) (any, error) {
		defer now.Add(-1)
		if n := now.Add(1); n > 3 {
			return nil, fmt.Errorf("%d calls at once", n)
		} else if n == 3 && most.Swap(n) == 0 {
			close(full)
		}
		select {
		case <-full:
		case <-ctx.Done():
		}
		return 1, nil
	})
	w.gives(w.run("return (await Promise.all(Array.from({length: 40}, () => tools.meet()))).length"), "40")
}

func TestScriptsThatCallScriptsNeedNoSparePlace(t *testing.T) {
	w := newWorld(t, script.Options{MaxRunning: 1}, runtime.Options{})
	w.write("tree.js", tool("", `if (!args.depth) return 1;
		const [a, b] = await Promise.all([0, 1].map(() => tools.tree({depth: args.depth - 1}))); return a + b`))
	w.write("endless.js", tool("", "return tools.endless()"))
	w.watch(nil)
	w.gives(w.run("return tools.tree({depth: 3})"), "8")
	w.fails(w.call("endless", nil).Err(), arenaerr.Limit)
}

func TestWaitingScriptsHoldNobodyUp(t *testing.T) {
	w := newWorld(t, script.Options{MaxRunning: 1, MaxWaiting: 3}, runtime.Options{})
	arrived, release := make(chan struct{}, 3), make(chan struct{})
	w.fake.Handle("hold", func(ctx context.Context, _ json.RawMessage) (any, error) {
		arrived <- struct{}{}
		select {
		case <-release:
		case <-ctx.Done():
		}
		return 1, nil
	})
	var results []<-chan executor.ToolResult
	for range 3 {
		results = append(results, w.start("return tools.hold()"))
		receive(w, arrived)
	}
	w.gives(w.run("return 2"), "2")
	w.fails(w.run("return tools.echo()").Err(), arenaerr.Limit, "3 scripts are waiting")
	close(release)
	for _, result := range results {
		w.gives(receive(w, result), "1")
	}
}

func TestAFailedScriptCancelsItsCalls(t *testing.T) {
	w := plainWorld(t)
	w.fake.Hang("hang")
	w.fails(w.run("await Promise.all([tools.hang(), tools.absent()])").Err(), arenaerr.Execution, "absent failed")
	w.gives(w.run("return tools.echo({n: 1})"), `{"n":1}`)
}

func TestBadOptionsAreRefused(t *testing.T) {
	w := plainWorld(t)
	for _, options := range []script.Options{{Timeout: -1}, {MaxRunning: -1}, {MaxMessageBytes: 1 << 30}} {
		_, err := script.NewPool(options)
		w.fails(err, arenaerr.Configuration)
	}
	_, err := script.Watch(w.ctx, w.pool, script.FolderOptions{Dir: w.dir})
	w.fails(err, arenaerr.Configuration)
}
