package policy_test

import (
	"strings"
	"testing"

	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/policy"
)

func patching(profile string, paths ...string) runtime.Request {
	var patch strings.Builder
	for _, path := range paths {
		patch.WriteString("--- a/" + path + "\n+++ b/" + path + "\n@@\n-a\n+b\n")
	}
	return request(profile, "apply_patch", args{"patch": patch.String()})
}

func renaming(from, to string) runtime.Request {
	return request(policy.Chat, "apply_patch", args{"patch": "--- a/" + from + "\n+++ b/" + to + "\n@@\n"})
}

func TestAPatchIsJudgedByEveryFileInIt(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	link(t, w, "notes", ".env")
	p := newPolicy(t, w, `rules:
  - {name: frozen, effect: deny, tools: [write_file], paths: vendor/}
  - {name: payroll, effect: deny, tools: [read_file], paths: payroll/}
  - {name: other-tool, effect: allow, tools: [edit_file]}
  - {name: docs, effect: allow, paths: docs/}`, policy.Defaults(sandboxed)...)
	want(t, p, patching(policy.Chat, "a", "b"), allow, "default:edits")
	want(t, p, patching(policy.Interactive, "docs/a", "docs/b"), allow, "docs")
	want(t, p, patching(policy.Interactive, "docs/a", "b"), ask, "default:confirm-edits")
	want(t, p, patching(policy.Chat, "a", "notes"), ask, "default:secrets")
	want(t, p, patching(policy.Chat, "a", ".git/hooks/pre-push"), ask, "default:configuration")
	want(t, p, patching(policy.Chat, "a", "vendor/a"), deny, "frozen")
	want(t, p, renaming(".env", "a"), ask, "default:secrets")
	want(t, p, renaming("a", "mcp.json"), ask, "default:configuration")
	want(t, p, renaming("payroll/may", "a"), deny, "payroll")
}

func TestPaidToolsAreJudgedByTheirFiles(t *testing.T) {
	p := newPolicy(t, openWorkspace(t, t.TempDir()), `rules:
  - {name: scans, effect: deny, tools: read_file, paths: scans/}
  - {name: frozen, effect: deny, tools: write_file, paths: vendor/}`, policy.Defaults(sandboxed)...)
	want(t, p, request(policy.Chat, "generate_image", args{"file_path": "a.png", "images": []string{"b.png", "scans/id.png"}}), deny, "scans")
	want(t, p, request(policy.Chat, "generate_speech", args{"file_path": "vendor/a.mp3"}), deny, "frozen")
	want(t, p, request(policy.Interactive, "web_search", nil), allow, "default:builtin-tools")
	for tool, arguments := range map[string]args{"image_search": nil, "generate_image": {"file_path": "a.png"}, "generate_speech": {"file_path": "a.mp3"}} {
		want(t, p, request(policy.Chat, tool, arguments), allow, "default:edits")
		want(t, p, request(policy.Interactive, tool, arguments), ask, "default:confirm-edits")
	}
}

func TestAFetchAsksAsTheNetworkDoes(t *testing.T) {
	p := newPolicy(t, nil, `rules: [{name: docs, effect: allow, tools: fetch_page, args: {url: "https://docs.example/*"}}]`, policy.Defaults(sandboxed)...)
	open := newPolicy(t, nil, "", policy.Defaults(policy.Environment{AllowNetwork: true})...)
	for _, profile := range []string{policy.Chat, policy.Headless, policy.Interactive, policy.Gateway} {
		want(t, p, request(profile, "fetch_page", args{"url": "https://docs.example/api"}), allow, "docs")
		for _, address := range []string{"https://a.example/", "https://docs.example.a.example/"} {
			r := request(profile, "fetch_page", args{"url": address})
			want(t, p, r, ask, "default:fetch")
			want(t, open, r, allow, "")
		}
	}
}

func TestADiffOfAFileIsAReadOfIt(t *testing.T) {
	p := newPolicy(t, openWorkspace(t, t.TempDir()), `rules: [{name: payroll, effect: deny, tools: read_file, paths: payroll/}]`, policy.Defaults(sandboxed)...)
	want(t, p, request(policy.Gateway, "git_diff", args{"paths": []string{"payroll/may"}}), deny, "payroll")
	want(t, p, request(policy.Gateway, "git_diff", args{"paths": []string{".env"}}), ask, "default:secrets")
}

func TestLibreOfficeAsksWithoutASandbox(t *testing.T) {
	w := openWorkspace(t, t.TempDir())
	bare := newPolicy(t, w, "", policy.Defaults(policy.Environment{})...)
	want(t, bare, onFile("read_file", "Sales.XLS"), ask, "default:unsandboxed-converter")
	want(t, bare, onFile("read_file", "sales.xlsx"), allow, "")
	want(t, newPolicy(t, w, "", policy.Defaults(sandboxed)...), onFile("read_file", "sales.xls"), allow, "")
}
