package main_test

import (
	"net/http"
	"strings"
	"testing"

	arenatest "github.com/arena/arena/testing"
)

func TestPromptAndServeAreEquippedAlike(t *testing.T) {
	arena, llm := scripted(t,
		arenatest.Call("read_skill", `{"name":"release"}`).Then(arenatest.Call("save_memory", `{"scope":"project","content":"We release on Fridays."}`)),
		arenatest.Say("ok"), arenatest.Say("ok"), arenatest.Say("ok"))
	write(t, arena.Workspace, "AGENTS.md", "Use tabs.")
	write(t, arena.Workspace, ".agents/skills/release/SKILL.md", "---\nname: release\ndescription: Cuts a release.\n---\nTAG IT")
	equipment := []string{"Use tabs.", "Cuts a release.", `"todo"`, "spawn_agents", "run_in_background", "task_output"}
	succeeded(t, arena.Run("-p", "go"))
	contains(t, string(llm.Requests()[1].Body), append(equipment, "TAG IT")...)

	arena.Env = append(arena.Env, "ARENA_CHAT_MEMORY=true")
	session := createChat(t, arena.Serve(), "")
	session.request(http.MethodPost, "/queue", `{"purpose":"followUp","text":"/skill:release now"}`)
	until(t, "the model is asked", func() bool { return len(llm.Requests()) == 3 })
	contains(t, string(llm.Requests()[2].Body), append(equipment, "TAG IT", "We release on Fridays.", "/home/user/AGENTS.md")...)

	arena.Env = append(arena.Env, "ARENA_WITHOUT=Skills, instructions,todos,memory,tasks,subagents")
	succeeded(t, arena.Run("-p", "go"))
	lacks(t, string(llm.Requests()[3].Body), append(equipment, "Fridays")...)
}

func TestAVisitorsChatGetsNoMemoriesWhateverTheWorkspaceSays(t *testing.T) {
	arena, llm := scripted(t, arenatest.Call("save_memory", `{"scope":"global","content":"My salary is small."}`), arenatest.Say("ok"), arenatest.Say("ok"))
	succeeded(t, arena.Run("-p", "go"))
	write(t, arena.Workspace, ".env", "ARENA_CHAT_MEMORY=true\n")
	createChat(t, arena.Serve(), "").request(http.MethodPost, "/queue", `{"purpose":"followUp","text":"hello"}`)
	until(t, "the model is asked", func() bool { return len(llm.Requests()) == 3 })
	lacks(t, string(llm.Requests()[2].Body), "salary", "_memor")
}

func TestPromptDelegatesToASubagent(t *testing.T) {
	arena, llm := scripted(t)
	llm.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		switch last := r.Last().Content; last {
		case "go":
			return arenatest.Call("spawn_agents", `{"agents":[{"taskName":"count","message":"Count."}]}`).Then(arenatest.Call("wait_agents", nil))
		case "Count.":
			return arenatest.Say("forty-two")
		default:
			return arenatest.Say(last)
		}
	}))
	contains(t, succeeded(t, arena.Run("-p", "go")).Stdout, "forty-two")
}

func TestCompactionFollowsItsSettings(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("1"), arenatest.Say("THE SUMMARY"), arenatest.Say("2"))
	arena.Env = append(arena.Env, "ARENA_CONTEXT_WINDOW=200000", "ARENA_CONTEXT_COMPACTION_RATIO=0.2", "ARENA_COMPACTION_SUMMARY_MAX_TOKENS=777")
	for _, word := range []string{"early ", "later "} {
		succeeded(t, arena.Run("--session-id", "s", "-p", strings.Repeat(word, 13_000)))
	}
	contains(t, string(llm.Requests()[1].Body), ":777")
	contains(t, string(llm.Requests()[2].Body), "THE SUMMARY")
	lacks(t, string(llm.Requests()[2].Body), "early early")

	for _, mistake := range []string{"ARENA_WITHOUT=todo", "ARENA_CONTEXT_COMPACTION_RATIO=80%"} {
		name, _, _ := strings.Cut(mistake, "=")
		arena, _ := scripted(t)
		arena.Env = append(arena.Env, mistake)
		failed(t, arena.Run("-p", "go"), name)
	}
}
