package main_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	arenatest "github.com/arena/arena/testing"
	"github.com/arena/arena/testing/arenabin"
)

func TestPaidToolsComeWithTheirKey(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"output": {"search_info": {"search_results": [{"url": "https://pears.example", "title": "All on pears"}]}}}`)
	}))
	defer service.Close()
	arena, _ := scripted(t, arenatest.Call("web_search", `{"query": "pears", "depth": "1"}`), arenatest.Say("Done."), arenatest.Say("Hello."))
	listed := arena.Run("tools", "list").Stdout
	contains(t, listed, "fetch_page", "search_files", "apply_patch")
	lacks(t, listed, "image_search", "generate_speech")

	write(t, arena.Workspace, ".env", "DASHSCOPE_API_KEY=own-key\nDASHSCOPE_API_BASE="+service.URL+"\nARENA_SOFFICE_PATH=./run\n")
	result := arena.Run("-p", "Search", "--output", "json")
	contains(t, result.Stdout, "All on pears")
	contains(t, result.Stderr, "ignored ARENA_SOFFICE_PATH")

	arena.Env = append(arena.Env, "DASHSCOPE_API_KEY=users-key")
	contains(t, arena.Run("-p", "Hello").Stderr, "ignored DASHSCOPE_API_BASE")
}

func TestAMalformedToolSettingIsNamed(t *testing.T) {
	arena := arenabin.New(t, "DASHSCOPE_API_KEY=unused")
	write(t, arena.Home, ".env", "\nDASHSCOPE_TASK_TIMEOUT_MS=5m\n")
	contains(t, arena.Run("tools", "list").Stderr, ".env:2", "DASHSCOPE_TASK_TIMEOUT_MS")
}

func TestTheCommandReadsPDFsInAProcessOfItsOwn(t *testing.T) {
	arena := arenabin.New(t)
	write(t, arena.Workspace, "torn.pdf", "%PDF-1.7\n1 0 obj")
	result := callTool(arena, "read_file", args{"path": "torn.pdf"})
	contains(t, result.Stderr, "torn.pdf cannot be read", "not a PDF")
}
