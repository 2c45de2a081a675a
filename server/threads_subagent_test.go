package server_test

import (
	"slices"
	"testing"

	"github.com/arena/arena/registry"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

// delegatingSite has a model whose sub-agent needs an approval. The message "spawn"
// starts it, "wait" waits for it, and "both" does both.
func delegatingSite(t *testing.T) *site {
	s := newSite(t, askBeforeWriting, func(s *site) { s.equipped = true })
	spawn := arenatest.Call("spawn_agents", `{"agents":[{"taskName":"scribe","message":"Write."}]}`)
	wait := arenatest.Say("Waiting.").Then(arenatest.CallWithID("join", "wait_agents", "{}"))
	s.script.Otherwise(arenatest.Respond(func(r arenatest.ModelRequest) arenatest.Reply {
		parent := slices.ContainsFunc(r.Tools, func(tool registry.Descriptor) bool { return tool.Name == "wait_agents" })
		switch last := r.Last(); {
		case last.Content == "Write.":
			return arenatest.Call("write_file", `{"path":"a","content":"b"}`)
		case !parent:
			return arenatest.Say(last.Content)
		case last.Role == model.Tool:
			return arenatest.Say("Done.")
		case last.Content == "Say spawn":
			return spawn
		case last.Content == "Say wait":
			return wait
		}
		return spawn.Then(wait)
	}))
	return s
}

func (s *site) awaitRequest(t *testing.T, session string) {
	for entries, err := range must(s.host.Open(t.Context(), session)).Follow(t.Context(), 0) {
		if slices.ContainsFunc(must(entries, err), func(e entry.Entry) bool { _, asks := e.Body.(entry.InputRequested); return asks }) {
			return
		}
	}
}

func TestASubagentsApprovalIsAnsweredOnTheThreadsStream(t *testing.T) {
	for name, last := range map[string]string{"asked during the wait": "both", "asked in an earlier turn": "wait"} {
		t.Run("AG-UI, "+name, func(t *testing.T) {
			s := delegatingSite(t)
			if last == "wait" {
				first := s.do("POST", aguiPath, aguiRun("spawn", "")).streamed(t).is(t, 200, "@reverse.0.outcome.type", "success")
				s.awaitRequest(t, first.get("0.metadata.arena.sessionId"))
			}
			const interrupt = "@reverse.0.outcome.interrupts.0."
			run := s.do("POST", aguiPath, aguiRun(last, "")).streamed(t).is(t, 200, interrupt+"metadata.toolName", "write_file")
			rest := s.do("POST", aguiPath, `{"threadId":"t","resume":[{"interruptId":"`+run.get(interrupt+"id")+`","status":"resolved","payload":{"approved":true}}]}`).
				streamed(t).is(t, 200, "1.toolCallId", "join", `#(type=="TEXT_MESSAGE_CONTENT")#.delta`, `["Done."]`, "@reverse.0.outcome.type", "success")
			rest.is(t, 200, "1.content.@fromstr.agents.0.result.@fromstr.status", "success")
		})
		t.Run("AI SDK, "+name, func(t *testing.T) {
			s := delegatingSite(t)
			if last == "wait" {
				s.awaitRequest(t, s.do("POST", aisdkPath, aisdkRun("spawn", "")).streamed(t).get("0.messageMetadata.sessionId"))
			}
			const request = `#(type=="tool-approval-request").`
			run := s.do("POST", aisdkPath, aisdkRun(last, "")).streamed(t).is(t, 200, request+"approvalDescriptor.toolName", "write_file")
			part := run.get(request + "toolCallId")
			s.do("POST", aisdkPath, `{"id":"t","message":{"id":"`+run.get("0.messageId")+`","role":"assistant","parts":[{"type":"dynamic-tool","toolCallId":"`+part+
				`","state":"approval-responded","approval":{"id":"`+run.get(request+"approvalId")+`","approved":true}}]}}`).streamed(t).
				is(t, 200, `#(type=="tool-output-available")#.toolCallId`, `["`+part+`","join"]`, `#(type=="text-delta")#.delta`, `["Done."]`,
					`#(toolCallId=="join").output.agents.0.result.@fromstr.status`, "success", "@reverse.0.finishReason", "stop")
		})
	}
}
