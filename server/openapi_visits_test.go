package server_test

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/arena/arena/runtime"
	"github.com/arena/arena/server"
	arenatest "github.com/arena/arena/testing"
)

// Together these visits use each operation of the OpenAPI document. Each builds on those before it.

const (
	aSession   = " /api/chat/sessions/{session}"
	aRealtime  = " /ai-proxy/realtime/v1/sessions/{session}"
	aWorkspace = " /api/operator/workspaces/{workspace}"
	aQuestion  = `{"questions":[{"id":"q","question":"Which?","options":[{"id":"y","label":"Y"},{"id":"n","label":"N"}]}]}`
)

var askAboutRisks = runtime.PolicyFunc(func(_ context.Context, request runtime.Request) runtime.Decision {
	if request.Tool.Name == "write_file" || request.Tool.Name == "risky" {
		return runtime.Decision{Effect: runtime.Ask, Rule: "risks", Reason: "It is risky."}
	}
	return runtime.Decision{Effect: runtime.Allow}
})

// scriptABusyTurn has the model think, speak, show and patch a widget, and ask to write a file.
func (a *api) scriptABusyTurn() {
	a.script.Script(
		arenatest.RawDelta(`{"reasoning_content":"Hm."}`, `{"content":"Look."}`).Then(arenatest.Call("show", `{"id":"g","props":{"title":"A"}}`)),
		arenatest.Call("patch", `{"id":"g","patch":[{"op":"replace","path":"/title","value":"B"}]}`),
		arenatest.Call("write_file", `{"path":"index.html","content":"<p>Hi"}`),
		arenatest.Say("Done."),
	)
}

func visitChat(a *api) {
	for _, path := range []string{"/health", "/readyz", "/api/config"} {
		a.call(200, "GET "+path, "")
	}
	a.call(400, "POST "+createPath, `{}`)
	a.values["session"] = a.call(200, "POST "+createPath, locale).get("sessionId")
	a.call(401, "GET"+aSession+"/status", "")
	a.tokens["session"] = a.call(200, "POST"+aSession+"/open", "").get("publicAccessToken")
	a.tokens["session"] = a.call(200, "POST "+refreshPath, `{"sessionId":`+quote(a.values["session"])+`}`).get("token")
	a.call(201, "POST"+aSession+"/uploads", "a,b", "X-File-Name", "a.csv")

	a.script.Script(arenatest.Call("ask_user", aQuestion))
	a.scriptABusyTurn()
	a.call(202, "POST"+aRealtime+"/in/append", message("m", `{"type":"text","text":"Go"},{"type":"file","path":"uploads/a.csv"}`), "X-Part-Id", "p")
	question := a.follow("data-user-input-request", 200, "GET"+aRealtime+"/out", "").get("@reverse.0.data.requestId")
	for _, id := range []string{"one", "two"} {
		a.values["message"] = id
		a.call(202, "POST"+aSession+"/queue", `{"purpose":"followUp","text":"More","messageId":"`+id+`"}`)
	}
	a.call(200, "GET"+aSession+"/status", "")
	a.call(200, "DELETE"+aSession+"/queue/{message}", "")
	a.call(200, "DELETE"+aSession+"/queue", "")
	a.call(204, "POST"+aSession+"/resume-queue", "")
	a.call(202, "POST"+aSession+"/input-response", `{"requestId":`+quote(question)+`,"answers":[{"questionId":"q","optionId":"y"}]}`)
	a.follow(`"approval":`, 200, "GET"+aRealtime+"/out", "")
	a.values["request"] = a.call(200, "GET"+aSession+"/requests", "").get("requests.0.requestId")
	a.call(202, "POST"+aSession+"/approvals/{request}", `{"decision":"always"}`)
	a.follow(complete, 200, "GET"+aRealtime+"/out", "").is(a.t, 200, "@reverse.0.status", "success")

	a.script.Script(arenatest.Call("risky", `{}`), arenatest.Say("On."), arenatest.Say("A summary."))
	followFromNow := func(target, body, passage string) {
		after := a.call(200, "GET"+aSession+"/messages", "").get("lastEventId")
		a.call(202, target, body)
		a.follow(passage, 200, "GET"+aRealtime+"/out?messages=false", "", "Last-Event-ID", after)
	}
	followFromNow("POST"+aRealtime+"/in/append", message("n", `{"type":"text","text":"Again"}`), `"approval":`)
	a.call(202, "POST"+aSession+"/cancel", "")
	followFromNow("POST"+aSession+"/continue", `{"messageId":"onward"}`, complete)
	a.call(200, "POST"+aSession+"/compact", `{"instructions":"Be brief."}`)
	a.follow("data-compaction-end", 200, "GET"+aRealtime+"/out", "")
	a.call(200, "PATCH"+aSession, `{"title":"Plans"}`)
	a.call(200, "POST /api/playground", "")
	a.call(200, "GET /api/chat/sessions?limit=1", "")

	a.script.Script(arenatest.Call("list_files", `{}`), arenatest.Say("One."), arenatest.Say("Two."))
	a.call(200, "GET /query?q=List", "")
	a.call(200, "POST /query", `{"prompt":"Hello"}`)
}

func visitWidgets(a *api) {
	const aWidget = aSession + "/widgets/{widget}"
	a.values["widget"] = "g"
	seen := a.call(200, "GET"+aSession+"/widgets", "").get("widgets.0.revision")
	a.call(422, "PUT"+aWidget+"/state", `{"revision":`+seen+`,"state":{"zoom":"far"}}`)
	a.call(200, "PUT"+aWidget+"/state", `{"revision":`+seen+`,"state":{"zoom":2}}`)
	a.call(409, "PUT"+aWidget+"/state", `{"revision":`+seen+`,"state":{"zoom":3}}`)
	a.call(200, "PUT"+aWidget+"/context", `{"context":{"picked":1}}`)
	a.call(200, "POST"+aWidget+"/calls", callBody("tick", `{}`, "1"))
	a.call(200, "POST"+aWidget+"/calls", callBody("broken", `{}`, "2"))
	a.call(202, "POST"+aWidget+"/calls", callBody("risky", `{}`, "3"))
	a.call(200, "POST"+aWidget+"/view", "")
	a.call(204, "POST"+aWidget+"/resume", "")
	a.call(204, "DELETE"+aWidget+"/grant", "")
	a.call(200, "GET"+aWidget, "")
	a.call(204, "DELETE"+aWidget, "")
	a.follow("data-widget-unmount", 200, "GET"+aRealtime+"/out", "")
	a.call(200, "GET"+aSession+"/tools", "")
	a.call(200, "POST"+aSession+"/calls", callBody("show", `{"id":"h","props":{}}`, "4"))
	a.call(202, "POST"+aSession+"/calls", callBody("risky", `{}`, "5"))
}

func visitFiles(a *api) {
	a.values["path"] = "index.html"
	a.call(200, "GET"+aSession+"/files?path=uploads", "")
	a.call(200, "GET"+aSession+"/workspace/{path}", "")
	a.values["ticket"] = strings.Split(a.call(200, "POST"+aSession+"/previews", `{"path":"index.html"}`).get("url"), "/")[4]
	a.call(200, "GET /api/previews/{session}/{ticket}/", "")
	a.call(200, "GET /api/previews/{session}/{ticket}/{path}", "")
}

func visitThreads(a *api) {
	a.values["thread"] = "t"
	a.scriptABusyTurn()
	asked := a.call(200, "POST "+aguiPath+"?hangup=continue", aguiRun("1", "")).get("@reverse.0.outcome.interrupts.0.id")
	a.call(200, "POST "+aguiPath, `{"threadId":"t","resume":[{"interruptId":`+quote(asked)+`,"status":"resolved","payload":{"approved":true}}]}`)
	a.call(200, "POST "+aguiPath, `{"threadId":"t"}`)
	a.call(400, "POST "+aguiPath, `{}`)
	a.call(200, "POST "+aguiPath+"/{thread}/cancel", "")

	a.call(204, "GET "+aisdkPath+"/{thread}/stream", "")
	a.scriptABusyTurn()
	run := a.call(200, "POST "+aisdkPath+"?version=7", aisdkRun("2", `,"tools":{"own":{"inputSchema":{"type":"object"}}}`))
	a.call(200, "GET "+aisdkPath+"/{thread}/stream", "")
	approval := `{"id":` + quote(run.get(`#(type=="tool-approval-request").approvalId`)) + `,"approved":false}`
	a.call(200, "POST "+aisdkPath, `{"id":"t","messages":[{"id":`+quote(run.get("0.messageId"))+
		`,"role":"assistant","parts":[{"type":"dynamic-tool","state":"approval-responded","approval":`+approval+`}]}]}`)
	a.call(200, "GET "+aisdkPath+"/{thread}/messages", "")
	a.call(400, "POST "+aisdkPath, `{}`)
	a.call(200, "POST "+aisdkPath+"/{thread}/cancel", "")
}

func visitDaemon(a *api) {
	const one, allow = " /session/{id}", `{"outcome":{"outcome":"selected","optionId":"proceed_once"}}`
	a.values["workspace"] = a.call(200, "GET /capabilities", "").get("workspaces.0.id")
	a.call(400, "POST /session", `{"cwd":`+quote(a.home)+`}`)
	created := a.call(200, "POST /session", `{"startupConfig":{"modelServiceId":"scripted","reasoningEffort":"none"}}`)
	a.values["id"] = created.get("sessionId")
	since := func(cursor, kind string) reply {
		return a.follow(`"type":"`+kind+`"`, 200, "GET"+one+"/events?maxQueued=16", "", "Last-Event-ID", cursor)
	}
	for _, vote := range []string{"POST" + one + "/permission/{request}", "POST /permission/{request}"} {
		a.scriptABusyTurn()
		cursor := a.call(202, "POST"+one+"/prompt", daemonPrompt("Go"), "X-Qwen-Client-Id", created.get("clientId")).get("lastEventId")
		a.values["request"] = since(cursor, "permission_request").get("@reverse.0.data.requestId")
		a.script.Script(arenatest.Say("Next."))
		a.call(202, "POST"+one+"/prompt", daemonPrompt("Later"))
		a.call(200, "GET"+one+"/status", "")
		a.call(200, "POST"+one+"/load", "")
		a.call(200, vote, allow)
		since(cursor, "pending_prompt_completed")
		a.call(404, vote, allow)
	}
	a.call(200, "POST"+one+"/model", `{"modelId":"scripted"}`)
	a.call(500, "POST"+one+"/model", `{"modelId":"absent"}`)
	a.call(204, "POST"+one+"/cancel", "")
	a.call(200, "POST"+one+"/continue", "")
	a.call(204, "DELETE"+one, "")
	a.call(404, "GET"+one+"/status", "")
	a.call(200, "POST"+one+"/resume", `{"approvalMode":"plan"}`)
	since("999999", "replay_complete")
	a.call(200, "GET"+one+"/transcript?limit=5", "")
	a.call(200, "GET /workspaces/{workspace}/session/{id}/transcript?direction=backward", "")
	a.call(200, "GET /workspaces/{workspace}/sessions?size=1", "")
	a.call(200, "GET /workspace/{workspace}/sessions", "")

	a.values["id"] = uuid.NewString()
	a.call(200, "POST /standalone/sessions", `{"sessionId":"`+a.values["id"]+`"}`)
	a.call(409, "POST /standalone/sessions", `{"sessionId":"`+a.values["id"]+`"}`)
	a.call(200, "GET /standalone/sessions/{id}", "")
	a.call(200, "POST /standalone/sessions/{id}/load", "")
	a.call(200, "POST /standalone/sessions/{id}/resume", "")
	a.call(201, "POST /workspaces", `{"cwd":`+quote(a.t.TempDir())+`,"displayName":"Other"}`)
}

func visitDaemonFiles(a *api) {
	for name, in := range map[string]string{"a.txt": " ", "b.txt": " /workspaces/{workspace}"} {
		path := `{"path":"` + name + `",`
		hash := a.call(201, "POST"+in+"/file/write", path+`"mode":"create","content":"a\nb\n"}`).get("hash")
		hash = a.call(200, "POST"+in+"/file/edit", path+`"oldText":"a","newText":"c","expectedHash":"`+hash+`"}`).get("hash")
		a.call(200, "POST"+in+"/file/write", path+`"mode":"replace","content":"d\ne\n","expectedHash":"`+hash+`"}`)
		a.call(200, "GET"+in+"/file?limit=1&path="+name, "")
		a.call(200, "GET"+in+"/file/bytes?path="+name, "")
		a.call(200, "GET"+in+"/stat?path="+name, "")
		a.call(200, "GET"+in+"/list?path=.", "")
		a.call(404, "GET"+in+"/file?path=absent", "")
	}
}

func visitGateway(a *api) {
	a.call(200, "GET /healthz", "")
	hello := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	connection := []string{"Mcp-Session-Id", a.call(200, "POST /mcp", hello).header.Get("Mcp-Session-Id")}
	a.call(202, "POST /mcp", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, connection...)
	a.call(204, "DELETE /mcp", "", connection...)
	a.call(404, "GET /mcp", "", connection...)
	a.call(200, "POST /mcp?workspace="+a.values["workspace"], `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_command","arguments":{"command":"echo hello"}}}`)
}

func visitConsole(a *api) {
	const root = " /api/operator"
	a.values["command"] = a.call(200, "GET"+root+"/commands", "").get("commands.0.command_id")
	a.call(200, "GET"+root+"/commands/{command}/output?offset=0", "")
	a.call(200, "GET"+root+"/commands/{command}/download", "")
	a.call(204, "POST"+root+"/commands/{command}/stop", "")
	a.call(200, "POST"+aWorkspace+"/calls", callBody("read_file", `{"path":"a.txt"}`, ""))

	a.values["todo"] = a.call(200, "POST"+aWorkspace+"/todos", `{"text":"Write"}`).get("todos.0.id")
	a.call(200, "PATCH"+aWorkspace+"/todos/{todo}", `{"status":"done"}`)
	a.call(200, "GET"+aWorkspace+"/todos", "")
	a.call(200, "DELETE"+aWorkspace+"/todos/{todo}", "")
	a.call(204, "DELETE"+aWorkspace+"/notes", "")

	a.values["scope"] = "project"
	a.values["memory"] = a.call(200, "POST"+aWorkspace+"/memories/{scope}", `{"content":"Use tabs."}`).get("id")
	a.call(200, "PATCH"+aWorkspace+"/memories/{scope}/{memory}", `{"title":"Style","tags":["go"]}`)
	a.call(200, "GET"+aWorkspace+"/memories?query=tabs", "")
	a.call(200, "DELETE"+aWorkspace+"/memories/{scope}/{memory}", "")

	folder := a.t.TempDir()
	writeFile(filepath.Join(folder, "greet", "SKILL.md"), "---\nname: greet\ndescription: Says hello.\n---\nSay hello.")
	a.values["skill"] = a.call(200, "POST"+root+"/skills", `{"method":"copy","location":`+quote(folder)+`}`).get("imported.0.name")
	a.call(204, "PATCH"+root+"/skills/{skill}", `{"approve":`+quote(a.call(200, "GET"+root+"/skills/{skill}", "").get("hash"))+`}`)
	a.call(200, "GET"+aWorkspace+"/skills", "")
	a.call(204, "DELETE"+root+"/skills/{skill}", "")

	a.call(404, "POST"+root+"/tools/trust", `{"key":"absent","hash":"0"}`)
	a.call(200, "POST"+aWorkspace+"/policy/check", `{"name":"run_command","params":{"command":"ls"}}`)
	a.values["setting"] = "ARENA_REQUIRE_APPROVAL"
	a.call(204, "PUT"+root+"/settings/{setting}", `{"value":"false"}`)
	a.call(204, "DELETE"+root+"/settings/{setting}", "")
	a.call(400, "POST"+root+"/tunnel/start", `{"mode":"named"}`)
	a.call(204, "POST"+root+"/tunnel/stop", "")
	a.call(204, "DELETE"+root+"/tunnel/token", "")
	for _, page := range []string{"/tools", "/policy", "/settings", "/connection?address=local", "/tunnel"} {
		a.call(200, "GET"+root+page, "")
	}
}

func visitOperator(a *api) {
	const root = " /api/operator"
	a.values["request"] = a.call(200, "GET"+root+"/requests", "").get(`requests.#(sessionId=="` + a.values["session"] + `").requestId`)
	a.call(202, "POST"+root+"/sessions/{session}/requests/{request}", `{"decision":"deny"}`)
	a.values["name"] = a.call(200, "GET"+root+"/rules", "").get("rules.0.name")
	a.call(204, "DELETE"+root+"/rules/{name}", "")
	a.call(200, "GET"+root+"/audit?order=newest&limit=20", "")
	a.call(200, "GET"+root+"/sessions", "")
	a.call(204, "DELETE"+aSession, "")

	a.call(200, "PUT"+aWorkspace+"/primary", "")
	a.values["workspace"] = a.call(201, "POST"+root+"/workspaces", `{"cwd":`+quote(a.t.TempDir())+`}`).get("id")
	a.call(200, "PUT"+aWorkspace+"/trust", "")
	a.call(200, "DELETE"+aWorkspace+"/trust", "")
	a.call(200, "GET"+root+"/workspaces", "")
	a.call(204, "DELETE"+aWorkspace, "")

	link := must(server.ConsoleLink(a.t.Context(), a.host.Store(), strings.TrimPrefix(a.url, "http://")))
	a.call(200, "GET /api/proof?challenge=1", "")
	a.call(303, "GET "+strings.TrimPrefix(link, a.url), "")
	a.call(200, "GET"+root+"/tokens/gateway", "")
	a.call(200, "POST"+root+"/tokens/gateway/rotate", `{"immediately":true}`)
	a.call(204, "POST"+root+"/sign-out", "")
	a.call(200, "POST"+root+"/tokens/operator/rotate", "")
}
