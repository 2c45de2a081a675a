package promises_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/model"
	arenatest "github.com/arena/arena/testing"
)

const skillFile = "---\nname: %\ndescription: Says how to %.\n---\nDo it well.\n"

// homeFiles are those that a user writes.
var homeFiles = map[string]string{
	// Approvals wait, and tokens can be refreshed, for a century.
	".env": "ARENA_MODEL=openai/scripted\nARENA_APPROVAL_TTL=876000h\nARENA_TOKEN_REFRESH_DAYS=36500\n",
	"policy.yaml": `rules:
  - {name: guarded, effect: ask, tools: write_file, paths: guarded/}
  - {name: payroll, effect: deny, paths: payroll/}
`,
	"mcp.json":              `{"mcpServers": {"resting": {"command": "resting", "disabled": true}}}`,
	"lsp.json":              `{}`,
	"skills/greet/SKILL.md": strings.ReplaceAll(skillFile, "%", "greet"),
	"tools/counter.js": `export const descriptor = {
  description: "Shows a counter.",
  widgets: [{name: "counter", props: {type: "object"}, state: {type: "object"}, tools: ["counter"], view: "<p>"}],
};
export default async ({count = 0}) => arena.widget("clicks", "counter", {count});`,
	"tools/plenty.js": `export const descriptor = {description: "Returns much."}; export default () => "Much output, ".repeat(25000);`,
	"tools/impatient.js": `export const descriptor = {description: "Asks, and does not wait."};
export default async function () {
  arena.ask([{id: "now", question: "Now?", options: [{id: "yes", label: "Yes"}, {id: "no", label: "No"}]}]).catch(() => {});
  await new Promise(resolve => setTimeout(resolve, 1000));
  throw new Error("too slow");
}`,
}

var (
	call, say = arenatest.Call, arenatest.Say
	question  = call("ask_user", `{"questions":[{"id":"colour","question":"Which colour?","options":[{"id":"red","label":"Red"},{"id":"blue","label":"Blue"}]}]}`)
)

func guardedWrite(name string) object { return object{"path": "guarded/" + name, "content": name} }

// tell uses a new home until it holds some of all that Arena stores. The server is left running.
func (h *home) tell() {
	for name, content := range homeFiles {
		write(h.t, h.Home, name, content)
	}
	write(h.t, project, "AGENTS.md", "Be brief.\n")
	h.Operator = h.command("token", "rotate", "operator")
	h.command("token", "rotate", "gateway")
	h.inTheProject()
	h.server = h.Serve()
	h.inTheConsole()
	h.work()
	h.interject()
	h.throughOtherFaces()

	deleted := h.newChat("deleted")
	h.turn(deleted, "Read what you may not.", call("read_file", object{"path": "payroll/may.csv"}).Then(call("list_files", nil)), say("I may not."))
	h.request(deleted.Token, "DELETE", deleted.api(), nil)
	delete(h.Chats, "deleted")

	asked, approving := h.newChat("asked"), h.newChat("approving")
	h.model.Script(question, call("write_file", guardedWrite("later")))
	h.send(asked, "Ask me.")
	h.await(asked, "", "waiting-for-input")
	h.queue(asked, "turn", "The prompt that was queued.")
	h.send(approving, "Write later.")
	h.await(approving, "", "waiting-for-input")
}

func (h *home) newChat(name string) chat {
	created := h.request("", "POST", "/api/chat/trigger-session", object{"currentDate": "2030-01-01", "timezone": "Europe/Berlin"})
	h.Chats[name] = chat{created.Get("sessionId").Str, created.Get("publicAccessToken").Str}
	return h.Chats[name]
}

func (h *home) queue(c chat, purpose, text string) (id string) {
	return h.request(c.Token, "POST", c.api()+"/queue", object{"purpose": purpose, "text": text}).Get("messageId").Str
}

func (h *home) inTheProject() {
	h.model.Script(
		call("save_memory", object{"scope": "project", "title": "Tabs", "content": "Indent with tabs.", "tags": []string{"style"}}).
			Then(call("save_memory", object{"scope": "global", "content": "回答要简短。"})),
		say("I will remember."),
	)
	h.command("-p", "Remember this.", "--history-file", "history.json")
	must(h.t, os.Rename(filepath.Join(project, "history.json"), filepath.Join(h.Home, "history.json")))
	h.command("trust", "grant")
	write(h.t, project, ".arena/tools/local.js", `export const descriptor = {description: "Trusted."}; export default () => 1;`)
	h.command("trust", "--yes")
	write(h.t, project, ".arena/tools/local.js", `export const descriptor = {description: "Changed."}; export default () => 2;`)
}

func (h *home) inTheConsole() {
	h.operator("PUT", "/settings/ARENA_GATEWAY_PLAIN_NAMES", object{"value": "true"})
	write(h.t, project, "tidy/SKILL.md", strings.ReplaceAll(skillFile, "%", "tidy"))
	h.operator("POST", "/skills", object{"method": "copy", "location": project + "/tidy"})
	h.operator("PATCH", "/skills/tidy", object{"approve": h.operator("GET", "/skills/tidy", nil).Get("hash").Str})
	h.request(h.operator("GET", "/tokens/gateway", nil).Get("token").Str, "POST", "/mcp", object{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": "report_progress", "arguments": object{"message": "Half done."}},
	})
}

// work has the tools, widgets and blobs.
func (h *home) work() {
	c := h.newChat("worked")
	var picture bytes.Buffer
	must(h.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	upload := h.request(c.Token, "POST", c.api()+"/uploads", picture.Bytes()).Get("attachment.path").Str
	table := object{"columns": []object{{"key": "n"}}, "rows": []object{{"n": 1}}}
	h.model.Script(
		arenatest.Think("A plan ", "first.").Then(say("Looking <b>&</b> 👀"),
			call("todo", object{"action": "create", "items": []string{"Look", "Write"}}),
			call("write_file", object{"path": "notes.txt", "content": "one\r\ntwo\n"}),
			call("bash", object{"command": "printf 'n\\n7\\n' > data.csv; yes hello | head -n 20000"})),
		call("read_file", object{"path": upload}).Then(call("plenty", nil),
			call("show_widget", `{"widgetId":"file","widgetType":"table","props":{"source":{"path":"data.csv"}}}`)),
		call("show_widget", object{"widgetId": "sums", "widgetType": "table", "props": table}).Then(
			call("show_widget", object{"widgetId": "gone", "widgetType": "table", "props": table}), call("counter", nil)),
		call("patch_widget", `{"widgetId":"sums","patch":[{"op":"add","path":"/rows/-","value":{"n":2}}]}`).Then(
			call("unmount_widget", object{"widgetId": "gone"}), call("impatient", nil)),
		call("spawn_agents", `{"agents":[{"taskName":"scout","message":"Look around."}]}`).Then(call("wait_agents", nil)),
		say("The scout's report."),
		say("Cut off").Then(arenatest.Cut()),
		say("All done."),
	)
	h.send(c, "What is in this picture?", object{"type": "file", "path": upload})
	h.ends(c, "", "success")

	clicks := c.api() + "/widgets/clicks"
	h.request(c.Token, "PUT", clicks+"/state", object{"revision": 1, "state": object{"open": true}})
	h.request(c.Token, "PUT", clicks+"/context", object{"context": object{"selected": 7}})
	h.request(c.Token, "POST", clicks+"/calls", object{"name": "counter", "params": object{"count": 1}})

	// The script waits in the server, so another process must answer by letter.
	h.model.Script(call("run_script", object{"code": "return tools.write_file(" + encode(guardedWrite("nested")) + ")"}), call("write_file", guardedWrite("always")), say("Written."))
	h.send(c, "Write with care.")
	h.asGuest(func(host *agent.Host) {
		session, err := host.Open(h.ctx, c.ID)
		must(h.t, err)
		request := h.await(c, "guarded/nested", "data-user-input-request").Get("data.requestId").Str
		must(h.t, session.SetModel(h.ctx, "incomplete/"))
		must(h.t, session.Approve(h.ctx, request, true, "guest"))
		request = h.await(c, "guarded/always", "data-user-input-request").Get("data.requestId").Str
		h.request(c.Token, "POST", c.api()+"/approvals/"+request, object{"decision": "always"})
		h.ends(c, "Write with care.", "success")

		history := []model.Message{{Role: model.User, Content: "From elsewhere."}, {Role: model.Assistant, Content: "Welcome."}}
		_, err = host.Create(h.ctx, agent.SessionOptions{ID: "imported", User: "someone", History: history})
		must(h.t, err)
	})
	h.request(c.Token, "PATCH", c.api(), object{"title": "Größe & Zahl"})
}

// interject has the queue, turns that do not succeed, an entry that is a blob, and a compaction.
func (h *home) interject() {
	c := h.newChat("compacted")
	h.model.Script(say("Wait").Then(arenatest.Hang()), say("Steered."), arenatest.Status(400, "refused"))
	h.send(c, "Take your time.")
	h.await(c, "", "text-delta")
	h.request(c.Token, "DELETE", c.api()+"/queue/"+h.queue(c, "followUp", "Never mind."), nil)
	h.queue(c, "steer", "Turn left.")
	h.queue(c, "followUp", "And then fail.")
	h.request(c.Token, "POST", c.api()+"/cancel", nil)
	h.request(c.Token, "POST", c.api()+"/resume-queue", nil)
	h.ends(c, "Steered.", "error")
	h.turn(c, strings.Repeat("A long message, ", 17000)+"at its end.", say("That was long."))
	h.turn(c, "A short one.", say("That was short."))
	h.model.Script(say("The summary that was stored."))
	h.request(c.Token, "POST", c.api()+"/compact", object{})
	h.turn(c, "After the summary.", say("Still here."))
}

func (h *home) throughOtherFaces() {
	h.model.Script(arenatest.CallWithID("zone", "get_timezone", "{}"), say("It is late there."))
	run := object{
		"threadId": "thread", "runId": "1", "messages": []object{{"id": "1", "role": "user", "content": "What time is it?"}},
		"tools": []object{{"name": "get_timezone", "description": "The time zone.", "parameters": object{"type": "object"}}},
	}
	h.request("", "POST", "/api/ag-ui", run)
	run["runId"], run["messages"] = "2", []object{{"id": "2", "role": "tool", "toolCallId": "zone", "content": "Asia/Tokyo"}}
	h.request("", "POST", "/api/ag-ui", run)

	h.request("", "POST", "/standalone/sessions", object{"sessionId": daemonSession})
	h.request("", "DELETE", "/session/"+daemonSession, nil)
	h.promptTheDaemon("Hello, editor.")
}

func (h *home) promptTheDaemon(reply string) {
	h.model.Script(say(reply))
	h.request("", "POST", "/standalone/sessions/"+daemonSession+"/load", object{})
	id := h.request("", "POST", "/session/"+daemonSession+"/prompt", object{"prompt": []object{{"type": "text", "text": "Hello."}}}).Get("promptId").Str
	h.replay("", "/session/"+daemonSession+"/events", func(_, data string) bool {
		return strings.Contains(data, "turn_complete") && strings.Contains(data, id)
	})
}

// crash leaves the store as a killed server does, in the middle of a reply.
func (h *home) crash() {
	h.server.Stop(os.Interrupt) // which leaves SQLite's log empty, and so the fixture small
	h.server = h.Serve()
	c := h.newChat("crashed")
	h.model.Script(say("The last words").Then(arenatest.Hang()))
	h.send(c, "Speak.")
	h.await(c, "", "The last words")
	h.server.Stop(os.Kill)
}
