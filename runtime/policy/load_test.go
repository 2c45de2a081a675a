package policy_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime/policy"
)

func TestTheDocumentedFile(t *testing.T) {
	doc, err := os.ReadFile("../../docs/policy.md")
	check(t, err)
	_, example, _ := strings.Cut(string(doc), "```yaml")
	example, _, _ = strings.Cut(example, "```")
	path := filepath.Join(t.TempDir(), "policy.yaml")
	if _, err := policy.Load(path); !errors.Is(err, arenaerr.NotFound) {
		t.Errorf("an absent file gave %v", err)
	}
	check(t, os.WriteFile(path, []byte(example), 0o600))
	rules, err := policy.Load(path)
	check(t, err)
	p := newPolicy(t, openWorkspace(t, t.TempDir()), "", rules...)
	wantCommands(t, p, deny, "no-push", "git -C app push origin", "rm -f -r x")
	wantCommands(t, p, allow, "everyday", "go test ./... > test.log")
	want(t, p, request("", "bash", args{"command": "go mod download", "network": true}), allow, "downloads")
	want(t, p, onFile("read_file", "payroll/may.csv"), deny, "payroll")
	want(t, p, request("", "deploy", args{"target": "staging-1", "force": false}), allow, "staging")
	edit := onFile("edit_file", "docs/a.md")
	want(t, p, edit, allow, "docs")
	edit.Origin.Kind = executor.FromWidget
	want(t, p, edit, ask, "widgets-ask")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "rules:\n  - name: café\n    effect: deny\n    origins: [model]\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	expected := []policy.Rule{{Name: "café", Effect: deny, Origins: []executor.OriginKind{executor.FromModel}}}
	for _, file := range []string{
		clean, wide, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", " # note\r\n"), "# note\n---\n" + clean + "...\n", "%YAML 1.2\n---\n" + clean,
		"// mine\n{\"rules\": [ /* one */\n{\"name\": \"café\", // why\n\"effect\": \"deny\", \"origins\": [\"model\",],},]} // end",
		"rules:\n- name: café\n  effect: DENY\n  origins: Model",
		"{\n\t\"rules\": [\n\t\t{\"name\":\"caf\\u00e9\",\"effect\":\"deny\",\"origins\":[\"model\"]}\n\t]\n}",
	} {
		rules, err := policy.Parse("p", []byte(file))
		if diff := cmp.Diff(expected, rules, cmpopts.IgnoreUnexported(policy.Rule{}), cmpopts.IgnoreFields(policy.Rule{}, "File", "Line")); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", file, err, diff)
		}
	}
	for _, file := range []string{"# none yet\n", "rules:\n", "rules: []"} {
		if rules, err := policy.Parse("p", []byte(file)); err != nil || len(rules) != 0 {
			t.Errorf("%q: got %v, %v", file, rules, err)
		}
	}
}

func TestMistakesAreRefusedWithLineAndCause(t *testing.T) {
	const start = "rules:\n  - name: a\n    effect: deny\n"
	for file, cause := range map[string]string{
		"\n":                                             "1: the file is empty",
		start + "    tools:\u00a0bash":                   "4: a no-break space",
		"rule: []":                                       `1: unknown key "rule"`,
		"- effect: deny":                                 `1: the file must start with "rules:"`,
		"rules:\n  effect: deny":                         "1: rules must be a list",
		"rules:\n  - deny":                               "2: a rule must have keys",
		"rules:\n  - name: a":                            `2: rule "a": effect: must be allow, ask or deny`,
		"rules:\n  - name: a\n    effect: block":         `3: rule "a": effect: must be allow, ask or deny, not "block"`,
		start + "    tool: bash":                         `4: unknown key "tool"`,
		start + "    effect: allow":                      `4: mapping key "effect" already defined`,
		start + "  - {name: a, effect: ask}":             `4: rule "a": name: an earlier rule has the same name`,
		start + "    origins:\n    - model\n    - robot": `6: rule "a": origins: "robot" is no origin`,
		start + "    profiles: tui":                      `4: "tui" is no profile`,
		start + "    tools: []":                          "4: tools: it is empty",
		start + "    tools:":                             "4: tools: it is empty",
		start + "    tools: ''":                          `4: rule "a": tools: an item is empty`,
		start + "    tools: {a: b}":                      "4: each of tools must be text",
		start + "    tools: bash, read_file":             `4: rule "a": tools: "bash, read_file" is not one name`,
		start + "    tools: '[a'":                        `4: rule "a": tools: "[a" is not a valid glob`,
		start + "    paths: '{a'":                        `4: rule "a": paths: "{a" is not a valid glob`,
		start + `    paths: secrets\*`:                   `4: rule "a": paths: "secrets\\*" has a backslash`,
		start + "    paths: *.pem":                       "4: anchors, aliases and tags are not supported",
		start + "    read_only: 'true'":                  "4: read_only must be true or false",
		start + "    args: {}":                           `4: rule "a": args: it is empty`,
		start + "    args:\n      a: 1\n      b: '['":    `6: rule "a": args: b: "[" is not a valid glob`,
		start + "    args: {a: {b: 1}}":                  "4: reach into the argument a",
		start + "    commands: rm 'x":                    `4: rule "a": commands: the pattern "rm 'x": it does not parse`,
		start + "    commands: curl | sh":                `4: rule "a": commands: the pattern "curl | sh": it must be one simple command`,
		start + "    commands: “rm”":                     `4: rule "a": commands: "\u201crm\u201d" has a curly quote`,
		start + "    commands: rm // never":              "4: a comment in YAML starts with #",
		"// mine\nrules: []":                             "1: a comment in YAML starts with #",
		"{ // mine\n\"rules\": [\n{} {}]}":               "3: with // or /* comments the file must be JSON",
		"{ /* a\nb */\n\"rule\": []}":                    `3: unknown key "rule"`,
		start + "    redirects: a":                       `4: rule "a": redirects: only a rule that allows`,
		start + "---\nrules: []":                         "5: a second document",
		start + "    reason: caf\xe9":                    "4: this is not UTF-8",
		start + "    tools: [a":                          "4: ",
		start + "    tools: " + strings.Repeat("[", 9e4): "4: this is nested deeper",
		strings.Repeat("- ", 5e4):                        "1: this is nested deeper",
		strings.Repeat("#", 2e5):                         "1: the file is larger than 128 KiB",
	} {
		rules, err := policy.Parse("p.yaml", []byte(file))
		if rules != nil || !errors.Is(err, arenaerr.Configuration) || !strings.HasPrefix(err.Error(), "p.yaml:"+cause) {
			t.Errorf("%.100q: got %v, want %s", file, err, cause)
		}
	}
}
