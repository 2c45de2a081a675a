package promises_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/executor/memory"
	"github.com/arena/arena/executor/todo"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
)

const (
	// A store names folders, so fixtures are recorded in one that says nothing of the
	// machine. They are read elsewhere, and it need not exist then.
	stage   = "/tmp/arena-fixture"
	project = stage + "/project"

	daemonSession = "d0000000-0000-4000-8000-000000000001"
)

// observe returns, as JSON, all that the routes and the library say of what is stored.
// It leaves out what a release may change: its tools, its defaults and its estimates.
func (h *home) observe() []byte {
	seen := object{}
	h.observeRoutes(seen)
	h.asGuest(func(host *agent.Host) { h.observeLibrary(host, seen) })
	text, err := json.MarshalIndent(seen, "", " ")
	must(h.t, err)
	return text
}

func (h *home) observeRoutes(seen object) {
	for path, part := range map[string]string{
		"/requests": "requests", "/audit?limit=500": "entries", "/rules": "rules", "/tokens/gateway": "@this",
		"/settings": `settings.#(source=="console")#`, "/skills/tidy": "{status,hash,files}",
	} {
		seen[path] = json.RawMessage(h.operator("GET", path, nil).Get(part).Raw)
	}
	rows := object{}
	for _, row := range h.operator("GET", "/sessions", nil).Get("sessions").Array() {
		rows[row.Get("sessionId").Str] = row.Value()
	}
	seen["/sessions"] = rows
	for name, c := range h.Chats {
		if name == "crashed" { // opening it ends its turn
			continue
		}
		c.Token = h.request(h.Operator, "POST", c.api()+"/open", nil).Get("publicAccessToken").Str
		for path, part := range map[string]string{"/messages": "@this", "/widgets": "widgets", "/requests": "requests", "/status": "{running,queue,usage}"} {
			seen[name+path] = h.request(c.Token, "GET", c.api()+path, nil).Get(part).Value()
		}
		if last := gjson.Get(encode(seen[name+"/messages"]), "lastEventId").Int(); last > 0 {
			seen[name+"/out"] = h.replay(c.Token, c.realtime()+"/out?messages=false", func(id, _ string) bool { return gjson.Parse(id).Int() >= last })
		}
		if name == "worked" {
			seen[name+"/trail"] = h.request(c.Token, "GET", c.api()+"/widgets/clicks", nil).Value()
			seen[name+"/file"] = h.download(c.Token, "GET", c.api()+"/workspace/notes.txt", nil)
			seen[name+"/upload"] = h.download(c.Token, "GET", c.api()+"/workspace/uploads/dot.png", nil)
		}
	}
	seen["thread"] = h.request("", "GET", "/api/ai-sdk/thread/messages", nil).Value()
	seen["daemon"] = h.replay("", "/session/"+daemonSession+"/events", func(_, data string) bool { return strings.Contains(data, "Hello, editor.") })
}

func (h *home) observeLibrary(host *agent.Host, seen object) {
	ctx, db := h.ctx, host.Store()
	kept := func(value any, err error) any {
		h.t.Helper()
		must(h.t, err)
		return value
	}
	sessions, err := host.List(ctx, store.Query{WithHidden: true})
	must(h.t, err)
	for _, info := range sessions {
		session, err := host.Open(ctx, info.ID)
		must(h.t, err)
		snapshot, err := session.Snapshot(ctx)
		must(h.t, err)
		var entries []object
		for _, e := range collect(h, session.Entries(ctx, 0, 0)) {
			record, err := entry.Encode(e)
			must(h.t, err)
			entries = append(entries, object{"seq": e.Seq, "time": e.Time.UTC(), "turn": e.Turn, "kind": record.Kind, "body": e.Body})
		}
		seen["session "+info.ID] = object{
			"user": info.User, "setup": session.Setup(), "preferences": snapshot.Preferences, "entries": entries,
			"messages": collect(h, snapshot.Messages(ctx)), "todos": kept(todo.New(db).Items(ctx, info.ID)),
		}
	}
	seen["global memories"] = kept(memory.New(db).List(ctx, memory.Everywhere))
	seen["project memories"] = kept(memory.New(db).List(ctx, project))
	seen["project notes"] = kept(todo.New(db).Notes(ctx, project))
	seen["trusted folders"] = kept(trust.New(db).Folders(ctx))
	seen["changes to trusted files"] = kept(trust.New(db).Pending(ctx))
}

func collect[T any](h *home, items iter.Seq2[T, error]) (all []T) {
	h.t.Helper()
	for item, err := range items {
		must(h.t, err)
		all = append(all, item)
	}
	return all
}

func encode(value any) string {
	text, _ := json.Marshal(value) // it was JSON
	return string(text)
}

// lost lists where got differs from want. An object may have gained fields.
func lost(path string, want, got any) (differences []string) {
	switch want := want.(type) {
	case object:
		if got, ok := got.(object); ok {
			for key, value := range want {
				differences = append(differences, lost(path+"."+key, value, got[key])...)
			}
			return differences
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				differences = append(differences, lost(fmt.Sprint(path, ".", i), want[i], got[i])...)
			}
			return differences
		}
	}
	if reflect.DeepEqual(want, got) {
		return nil
	}
	return []string{fmt.Sprintf("%s was %.300s, and is %.300s", path, encode(want), encode(got))}
}
