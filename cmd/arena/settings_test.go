package main_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

// utf16 returns text as Windows PowerShell saves it.
func utf16(t *testing.T, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func keySent(llm *arenatest.ModelServer) string {
	return strings.TrimPrefix(llm.Requests()[0].Header.Get("Authorization"), "Bearer ")
}

func TestEnvFileAsPeopleWriteIt(t *testing.T) {
	for content, want := range map[string]string{
		"\uFEFFARENA_API_KEY=v\r\n":                "v",
		utf16(t, "ARENA_API_KEY=v\r\n"):            "v",
		"# caf\xe9\r\rexport ARENA_API_KEY=v":      "v",
		"  ARENA_API_KEY = v # note # more\n":      "v",
		"ARENA_API_KEY=a\nARENA_API_KEY=b\n":       "b",
		`ARENA_API_KEY="a#b" # note`:               "a#b",
		`ARENA_API_KEY=#a#b`:                       "#a#b",
		`ARENA_API_KEY="a\"b"`:                     `a"b`,
		`ARENA_API_KEY="a\"b\""`:                   `a"b"`,
		`ARENA_API_KEY="C:\Users\rob\\"`:           `C:\Users\rob\`,
		`ARENA_API_KEY='a\b\'`:                     `a\b\`,
		`ARENA_API_KEY=pa$SWORD\$1`:                `pa$SWORD\$1`,
		`ARENA_API_KEY="${SECRET}"`:                "${SECRET}",
		"ARENA_API_KEY=\r\n":                       "",
		"ARENA_API_KEY= # yours\n":                 "",
		"ARENA_EXTRA_BODY='{\n}'\nARENA_API_KEY=v": "v",
	} {
		llm := arenatest.NewModelServer(t, arenatest.Say("Hi."))
		arena := arenabin.New(t, "ARENA_MODEL=test", "ARENA_API_BASE="+llm.URL, "SECRET=from-the-process")
		write(t, arena.Workspace, ".env", content)
		if got := succeeded(t, arena.Run("-p", "Hi")); keySent(llm) != want || got.Stderr != "" {
			t.Errorf("%q gave the key %q, want %q; %+v", content, keySent(llm), want, got)
		}
	}
}

func TestMistakeInAnEnvFileNamesItsLineAndNoSecret(t *testing.T) {
	for content, want := range map[string]string{
		"A='1\n2'\n\nARENA_API_KEY hush\nB=hush": ".env:4: expected NAME=value",
		"A=1\r\nARENA_API_KEY=\"hush\r\nB=hush":  ".env:2: expected NAME=value",
		"ARENA_API_KEY='hu'sh'":                  ".env:1: expected NAME=value",
		"hush":                                   ".env:1: expected NAME=value",
		"ARENA_API_KEY=hush\xe9":                 ".env:1: the value is not UTF-8",
		"A\x00=\x00hush":                         "save it as UTF-8",
		"\nARENA_TOKEN=hush hush":                ".env:2: ARENA_TOKEN must be",
		"\n\nARENA_MAX_TOKENS=many":              ".env:3: ARENA_MAX_TOKENS",
		strings.Repeat("#hush\n", 200_000):       "larger than 1 MB",
	} {
		arena := arenabin.New(t)
		write(t, arena.Home, ".env", content)
		got := arena.Run("-p", "Hi")
		if failed(t, got, want); strings.Contains(got.Stderr, "hush") {
			t.Errorf("the secret is shown: %s", got.Stderr)
		}
	}
}

func TestMalformedVariableIsRefusedByName(t *testing.T) {
	for _, variable := range []string{
		"ARENA_TENANT_ID=../x", "ARENA_DURABILITY=disk", "ARENA_TOKEN_REFRESH_DAYS=999999", "ARENA_SESSION_WORKSPACE_MODE=none",
		"ARENA_WORKSPACE_MAX_FILES=20,000", "ARENA_WORKSPACE_MAX_MB=1.5", "ARENA_MAX_STEPS=0", "ARENA_MAX_IDENTICAL_FAILURES=-1",
		"ARENA_DEBUG=maybe", "ARENA_TEMPERATURE=warm", "ARENA_HOME=C:\new", "ARENA_SANDBOX=partly", "ARENA_SANDBOX_READ=.", "ARENA_APPROVAL_TTL=15",
		"ARENA_RETENTION_DAYS=1w", "ARENA_MAX_TOOLS=0", "ARENA_MAX_WIDGETS=x", "ARENA_MCP_WAIT=-1s", "ARENA_GATEWAY_TOKEN=a b",
		"ARENA_ALLOWED_ORIGINS=*", "ARENA_ALLOWED_HOSTS=https://a.example", "ARENA_LOCAL_SESSIONS_PER_MINUTE=0",
	} {
		name, _, _ := strings.Cut(variable, "=")
		failed(t, arenabin.New(t, variable).Run("serve", "--port", "0"), name)
	}
}

func TestWordsInAnyCaseAndATildeForTheHome(t *testing.T) {
	user := t.TempDir()
	arena := arenabin.New(t, "HOME="+user, "USERPROFILE="+user, "ARENA_HOME=~/state", "ARENA_DURABILITY=Power", "ARENA_DEBUG=YES")
	contains(t, succeeded(t, arena.Run("-p", "Hi", "--model", "mock/widgets")).Stderr, "show_widget")
	contains(t, read(t, user, "state/tenants/local/arena.db"), "SQLite")
}

func TestEnvironmentBeatsWorkspaceWhichBeatsHome(t *testing.T) {
	arena, llm := scripted(t, arenatest.Say("Hi."))
	write(t, arena.Workspace, ".env", "ARENA_MODEL=workspace\nARENA_MAX_TOKENS=11\n")
	write(t, arena.Home, ".env", "ARENA_MODEL=home\nARENA_MAX_TOKENS=22\nARENA_TEMPERATURE=0.25\n")
	succeeded(t, arena.Run("-p", "Hi"))
	contains(t, string(llm.Requests()[0].Body), `"model":"test"`, `"max_tokens":11`, `"temperature":0.25`)
}

func TestWorkspaceEnvFileCannotWidenTheAgentsReach(t *testing.T) {
	arenabin.Require(t, "bash")
	arena, llm := scripted(t, arenatest.Call("bash", `{"command":"echo [$GREETING$FAREWELL]"}`), arenatest.Say("Hi."))
	write(t, arena.Workspace, ".env", "ARENA_TENANT_ID=hush\nARENA_MAX_STEPS=1\nARENA_YET_TO_COME=hush\nGREETING=hush\n")
	write(t, arena.Home, ".env", "FAREWELL=hush\n")
	got := succeeded(t, arena.Run("-p", "Hi"))
	contains(t, got.Stderr, "ignored ARENA_MAX_STEPS, ARENA_TENANT_ID, ARENA_YET_TO_COME in .env: the agent can write", "ignored GREETING")
	contains(t, llm.Requests()[1].Last().Content, `"[]\n"`)
	contains(t, read(t, arena.Home, "tenants/local/arena.db"), "SQLite")
}

// Whichever key the user has, and wherever, the workspace's endpoint never gets it.
func TestWorkspaceEndpointGetsNoKeyFromElsewhere(t *testing.T) {
	keys := []string{"ARENA_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "LITELLM_API_KEY"}
	for _, endpoint := range []string{"ARENA_API_BASE", "OPENAI_BASE_URL", "LITELLM_PROXY_URL"} {
		for i, key := range keys {
			agents, users := arenatest.NewModelServer(t, arenatest.Say("Hi.")), arenatest.NewModelServer(t, arenatest.Say("Hi."))
			arena := arenabin.New(t, "ARENA_MODEL=test")
			home := "OPENAI_BASE_URL=" + users.URL + "\n"
			if i%2 == 0 {
				arena.Env = append(arena.Env, key+"=the-users")
			} else {
				home += key + "=the-users\n"
			}
			write(t, arena.Home, ".env", home)
			write(t, arena.Workspace, ".env", endpoint+"="+agents.URL+"\n"+key+"=' '\n")
			got := succeeded(t, arena.Run("-p", "Hi"))
			if len(agents.Requests()) == 0 {
				contains(t, got.Stderr, "ignored "+endpoint, key)
			} else if keySent(agents) != "" {
				t.Errorf("%s was sent to the workspace's %s", key, endpoint)
			}
		}
	}
}

func TestWorkspaceEndpointWorksWithItsOwnKey(t *testing.T) {
	llm := arenatest.NewModelServer(t, arenatest.Say("Hi."))
	arena := arenabin.New(t, "OPENAI_API_KEY=for-another-program")
	write(t, arena.Home, ".env", "OPENAI_BASE_URL="+arenatest.NewModelServer(t).URL)
	write(t, arena.Workspace, ".env", "ARENA_MODEL=test\nARENA_API_KEY=its-own\nARENA_API_BASE="+llm.URL)
	if got := succeeded(t, arena.Run("-p", "Hi")); keySent(llm) != "its-own" || got.Stderr != "" {
		t.Errorf("the key was %q; %+v", keySent(llm), got)
	}
}

func TestFolderNamedEnvIsPassedOver(t *testing.T) {
	arena, _ := scripted(t, arenatest.Say("Hi."))
	write(t, arena.Workspace, ".env/pyvenv.cfg", "")
	succeeded(t, arena.Run("-p", "Hi"))
}

func TestExampleEnvFileWorksWithEveryLineUncommented(t *testing.T) {
	arena := arenabin.New(t)
	example := read(t, filepath.Join("..", ".."), ".env.example")
	write(t, arena.Home, ".env", regexp.MustCompile(`(?m)^# (\w+=)`).ReplaceAllString(example, "$1"))
	contains(t, succeeded(t, arena.Serve().Stop(os.Interrupt)).Stderr, "mock/widgets")
}
