package coding_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/agent/coding"
	"github.com/arena/arena/runtime/model"
)

func TestSkillsAndInstructionsReachTheModel(t *testing.T) {
	w := newWorld(t, use("read_skill", object{"name": "release"}))
	w.model.Otherwise(say("ok"))
	w.write(w.home, ".arena/AGENTS.md", "Be brief.")
	w.write(w.dir, "AGENTS.md", "Use tabs.")
	w.write(w.dir, ".agents/skills/release/SKILL.md", "\ufeff---\r\nname: release\r\ndescription: Use when: tagging\r\n---\r\nTAG IT")
	w.write(w.home, ".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Ships.\ndisable-model-invocation: true\n---\nSHIP IT")
	w.write(w.dir, ".agents/skills/broken/SKILL.md", "No front matter.")
	s := w.create(coding.Options{Instructions: "You review code."})
	w.equal([]int{len(s.Skills()), len(s.Diagnostics())}, []int{2, 1})
	w.contains(s.Diagnostics()[0].Source, "broken")
	s.prompt("go")
	w.contains(w.system(), "Be brief.", "Use tabs.", "Use when: tagging", "You review code.")
	w.lacks(w.system(), "TAG IT", "deploy")
	w.contains(s.results()[0], "TAG IT")

	w.write(w.dir, "AGENTS.md", "Use spaces.")
	s.prompt("/skill:deploy to staging")
	w.contains(w.last().Last().Content, "SHIP IT", "to staging")
	w.contains(w.system(), "Use spaces.")
	_, err := s.Prompt(w.ctx, "/skill:absent")
	w.fails(err, arenaerr.NotFound)
}

func TestAnExtensionAddsAllItHasOrNothing(t *testing.T) {
	type sum struct{ A, B int }
	w := newWorld(t, use("add", sum{1, 2}).Then(use("add", `{"A":"x"}`), use("write_file", object{"path": "a", "content": ""})), say("ok"), say("ok"))
	s := w.create(coding.Options{Extensions: []coding.Extension{{
		Tools:  tools(executor.Func("add", "Adds.", func(_ context.Context, in sum) (int, error) { return in.A + in.B, nil })),
		Models: []model.Model{w.model.Anthropic()},
		Hooks: agent.Hooks{ToolCall: func(_ context.Context, r runtime.Request) error {
			if r.Tool.Name == "write_file" {
				return errors.New("read-only today")
			}
			return nil
		}},
		Commands: []coding.Command{{Name: "review", Run: func(_ context.Context, _ *coding.Session, file string) (coding.CommandResult, error) {
			if file == "" {
				return coding.CommandResult{Reply: "Which file?"}, nil
			}
			return coding.CommandResult{Prompt: "Review " + file}, nil
		}}},
	}, {Name: "clash", Instructions: "NEVER", Tools: tools(constant("fine", ""), constant("add", ""))}, {Name: "empty", Models: []model.Model{nil}}}})
	w.equal(s.Diagnostics()[1].Source, "empty")
	w.equal([]string{s.Diagnostics()[0].Code, s.Diagnostics()[0].Source}, []string{"extension_load_failed", "clash"})
	w.equal(s.prompt("/Review"), "Which file?")
	w.must(s.SetModel(w.ctx, "anthropic/scripted"))
	s.prompt("/review  a.go")
	w.equal([]any{textOf(w.last().Messages[1]), s.results()[0], w.last().Anthropic}, []any{"Review a.go", "3", true})
	w.contains(s.results()[2], "read-only today")
	w.lacks(string(w.last().Body), "NEVER", `"fine"`)
	s.prompt("/usr/bin is a folder")
	w.equal(textOf(w.last().Last()), "/usr/bin is a folder")
}

func TestASourcesChangeLandsBetweenTurns(t *testing.T) {
	w := newWorld(t, use("change", nil))
	w.model.Otherwise(say("ok"))
	var changed func()
	var failure error
	revision, reads, ended := 1, 0, ""
	var s session
	s = w.create(coding.Options{
		Tools: tools(executor.Func("change", "", func(ctx context.Context, _ struct{}) (string, error) {
			revision++
			changed()
			return "", s.Reload(ctx)
		})),
		Sources: []coding.Source{{
			ID: "remote",
			Read: func(context.Context) (string, []coding.Extension, error) {
				reads++
				name := fmt.Sprint("v", revision)
				return name, []coding.Extension{{Tools: tools(constant(name, "")), Skills: []skill.Skill{{Name: name, Description: "Skill " + name, Body: "b"}}}}, failure
			},
			Subscribe: func(notify func()) func() { changed = notify; return func() { ended += "unsubscribed " } },
			Close:     func() error { ended += "closed"; return nil },
		}},
	})
	s.prompt("go")
	w.contains(s.results()[0], "a turn is running")
	w.equal([]any{offers(w.last(), "v1"), offers(w.last(), "v2"), reads}, []any{true, false, 1})
	s.prompt("go")
	w.equal([]any{offers(w.last(), "v1"), offers(w.last(), "v2"), reads}, []any{false, true, 2})
	w.contains(w.system(), "Skill v2")

	revision, failure = 3, errors.New("unreachable")
	w.must(s.Reload(w.ctx))
	w.equal([]string{s.Skills()[0].Name, s.Diagnostics()[0].Source}, []string{"v2", "remote"})
	w.must(s.Close(w.ctx))
	w.equal(ended, "unsubscribed closed")
}

func TestScriptsAreToolsHooksAndCommands(t *testing.T) {
	w := newWorld(t, use("greet", object{"name": "Ada"}).Then(use("read_file", object{"path": "x"})), say("ok"), say("ok"))
	dir := filepath.Join(w.home, "extensions")
	save := func(name, function string) {
		w.write(dir, name, `export const descriptor = {description: "d"}; export default `+function)
	}
	save("greet.ts", `({name}: {name: string}) => "Hello, " + name`)
	save("command_hi.js", `(e) => ({prompt: "greet " + e.arguments})`)
	save("on_input.js", `({text}) => text == "secret" ? {block: true, reason: "private"} : {text: text.toUpperCase()}`)
	save("on_before_turn.js", `({instructions}) => ({instructions: instructions + "SCRIPTED"})`)
	save("on_context.js", `({messages}) => ({messages: [...messages, {role: "user", content: "passing"}]})`)
	save("on_tool_call.js", `({name}) => { if (name == "read_file") return {block: true, reason: "no reading"} }`)
	save("on_tool_result.js", `({name, data}) => name == "greet" ? {data: data + "!"} : {}`)
	save("on_before_compaction.js", `({messages}) => ({summary: "began with " + messages[0].content})`)
	save("broken.js", `(`)
	s := w.create(coding.Options{Scripts: []string{dir}})
	w.equal(len(s.Diagnostics()), 1)
	w.contains(s.Diagnostics()[0].Source, "broken.js")
	_, err := s.Prompt(w.ctx, "secret")
	w.fails(err, arenaerr.Denied)
	s.prompt("/hi Ada")
	w.equal([]string{w.last().Messages[1].Content, s.results()[0], w.last().Last().Content}, []string{"GREET ADA", `"Hello, Ada!"`, "passing"})
	w.contains(s.results()[1]+w.system(), "no reading", "SCRIPTED")
	w.lacks(string(w.last().Body), "on_input", "command_hi")
	compacted, err := s.Compact(w.ctx, "")
	w.must(err)
	w.equal(compacted.Summary, "began with GREET ADA")

	save("broken.js", `() => 1`)
	s.prompt("again")
	w.equal([]any{offers(w.last(), "broken"), len(s.Diagnostics())}, []any{true, 0})
}
