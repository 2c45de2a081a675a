package promises_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/arena/arena/testing/pgtest"
)

func unpack(t *testing.T, fixture, database string) *home {
	archive, err := zip.OpenReader(fixture)
	must(t, err)
	defer archive.Close()
	h := newHome(t, database)
	must(t, os.CopyFS(h.Home, archive))
	must(t, json.Unmarshal([]byte(read(t, h.Home, "credentials.json")), &h.credentials))
	return h
}

func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	for _, dir := range glob(t, fixtures+"/*") {
		for name, restore := range map[string]func(*testing.T) *home{
			"sqlite": func(t *testing.T) *home { return unpack(t, dir+"/sqlite.zip", "") },
			"backup": func(t *testing.T) *home {
				h := unpack(t, dir+"/sqlite.zip", "")
				for _, path := range glob(t, h.storePath()+"*") {
					must(t, os.RemoveAll(path))
				}
				must(t, os.Rename(filepath.Join(h.Home, "backup.db"), h.storePath()))
				return h
			},
			"postgres": func(t *testing.T) *home {
				h := unpack(t, dir+"/postgres.zip", pgtest.Start(t).NewDatabase(t))
				pgtest.Exec(t, h.database, read(t, h.Home, "postgres.sql"))
				return h
			},
		} {
			t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) {
				t.Parallel()
				h := restore(t)
				h.server = h.Serve()
				differences := lost("", gjson.Parse(read(t, h.Home, "expected.json")).Value(), gjson.ParseBytes(h.observe()).Value())
				if slices.Sort(differences); len(differences) > 0 {
					t.Fatalf("%d differences, among them:\n%s", len(differences), strings.Join(differences[:min(10, len(differences))], "\n"))
				}
				h.carryOn()
				h.command("store", "check")
			})
		}
	}
}

// carryOn takes up each session with the token that its client has kept.
func (h *home) carryOn() {
	resume := func(name string) chat {
		c := h.Chats[name]
		c.Token = h.request(c.Token, "POST", "/api/chat/trigger-token", object{"sessionId": c.ID}).Get("token").Str
		return c
	}
	pending := func(c chat) string {
		return h.request(c.Token, "GET", c.api()+"/requests", nil).Get("requests.0.requestId").Str
	}

	c := resume("asked")
	h.model.Script(say("Blue it is."), say("The queue is done."))
	h.request(c.Token, "POST", c.api()+"/input-response", object{"requestId": pending(c), "answers": []object{{"questionId": "colour", "optionId": "blue"}}})
	h.ends(c, "The queue is done.", "success")
	h.modelGot("Blue it is.", "The prompt that was queued.")

	c = resume("approving")
	h.model.Script(say("It is written."))
	h.request(c.Token, "POST", c.api()+"/approvals/"+pending(c), object{"decision": "allow"})
	h.ends(c, "It is written.", "success")
	h.download(c.Token, "GET", c.api()+"/workspace/guarded/later", nil)

	c = resume("crashed")
	h.ends(c, "The last words", "interrupted")
	h.turn(c, "Speak again.", say("Again."))
	h.modelGot("The last words")

	// The rule that was remembered spares the approval, and the policy file still denies.
	c = resume("worked")
	h.turn(c, "Once more.", call("write_file", guardedWrite("always")).Then(call("read_file", object{"path": "payroll/june.csv"}), call("wait_agents", nil)), say("Done."))
	h.modelGot("data:image/png;base64,", "denied", "Says how to greet.", "Says how to tidy.")
	if clicked := h.request(c.Token, "POST", c.api()+"/widgets/clicks/calls", object{"name": "counter", "params": object{"count": 2}}); !clicked.Get("success").Bool() {
		h.t.Errorf("the widget's grant does not hold: %s", clicked.Raw)
	}

	h.turn(resume("compacted"), "And now?", say("Now this."))
	if sent := h.modelGot("The summary that was stored.", "Still here."); strings.Contains(sent, "Take your time.") {
		h.t.Error("the model got what had been compacted")
	}

	h.promptTheDaemon("Hello again.")
	h.modelGot("Hello, editor.")

	write(h.t, h.Workspace, "history.json", read(h.t, h.Home, "history.json"))
	h.model.Script(say("Tabs."))
	h.command("-p", "What did you save?", "--history-file", "history.json")
	h.modelGot("Remember this.", "Indent with tabs.", "I will remember.")
}

// modelGot checks the latest request, and returns it.
func (h *home) modelGot(texts ...string) string {
	h.t.Helper()
	requests := h.model.Requests()
	sent := string(requests[len(requests)-1].Body)
	has(h.t, sent, texts...)
	return sent
}

func TestEveryKindOfEntryAndFormatIsInAFixture(t *testing.T) {
	const advice = "is in no fixture: see docs/storage.md"
	var expected, source string
	var sqliteFormat, postgresFormat int
	for _, dir := range glob(t, fixtures+"/*") {
		expected += packed(t, dir+"/sqlite.zip", "expected.json")
		// SQLite's header has user_version in its bytes 60 to 63.
		sqliteFormat = max(sqliteFormat, int(packed(t, dir+"/sqlite.zip", "backup.db")[63]))
		version := regexp.MustCompile(`INSERT INTO arena.format VALUES\s+\((\d+)\)`).FindStringSubmatch(packed(t, dir+"/postgres.zip", "postgres.sql"))
		postgresFormat = max(postgresFormat, int(gjson.Parse(version[1]).Int()))
	}
	for name, format := range map[string]int{"sqlite": sqliteFormat, "postgres": postgresFormat} {
		if newest := len(glob(t, checkout+"/runtime/store/"+name+"/migrations/*.sql")); newest != format {
			t.Errorf("format %d of %s %s", newest, name, advice)
		}
	}
	for _, path := range glob(t, checkout+"/runtime/entry/*.go") {
		source += read(t, path)
	}
	kinds := regexp.MustCompile(`kind\(\) string\s*\{\s*return ("[^"]+")`).FindAllStringSubmatch(source, -1)
	if registered := strings.Count(source, "\tregister["); len(kinds) != registered || registered == 0 {
		t.Fatalf("found %d kinds, of %d that are registered", len(kinds), registered)
	}
	for _, kind := range kinds {
		if !strings.Contains(expected, `"kind": `+kind[1]) {
			t.Errorf("the kind %s %s", kind[1], advice)
		}
	}
}

func packed(t *testing.T, fixture, name string) string {
	t.Helper()
	archive, err := zip.OpenReader(fixture)
	must(t, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, name)
	must(t, err)
	return string(content)
}
