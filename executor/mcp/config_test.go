package mcp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/arena/arena/executor/mcp"
)

func (w *world) save(path, text string) {
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o600))
}

func (w *world) load(text string) mcp.Config {
	home := w.TempDir()
	w.save(filepath.Join(home, "mcp.json"), text)
	variables := map[string]string{"TOKEN": "top-secret", "NESTED": "${TOKEN}"}
	return mcp.Load(w.ctx, mcp.LoadOptions{Home: home, Getenv: func(name string) string { return variables[name] }})
}

func spelled(config mcp.Config) (lines []string) {
	for _, s := range config.Servers {
		lines = append(lines, fmt.Sprintln(s.Name, s.Disabled, s.Command, s.Args, s.Env, s.URL, s.Headers, s.SSE))
	}
	return lines
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const file = `// Mine.
{"mcpServers": { /* both kinds */
  "café": {"type": "stdio", "command": "npx", "args": ["-y", 8080, "${NESTED}", "$TOKEN",], "env": {"KEY": "${env:TOKEN}", "N": 1, "GONE": null}},
  "web": {"type": "http", "url": "https://example.com//${PART:-${TOKEN}}${NONE:-}", "headers": {"Authorization": "Bearer ${TOKEN}"},},
  "old": {"transport": "SSE", "url": "http://localhost:1/sse"},
  "off": {"command": "${UNSET}", "disabled": true},
}} // The end.`
	w := newWorld(t)
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(file)
		w.must(err)
		return text
	}
	variants := []string{file, "\uFEFF" + file, utf16(unicode.LittleEndian), utf16(unicode.BigEndian)}
	for _, swap := range [][2]string{
		{"\n", "\r\n"}, {"mcpServers", "servers"}, {`"type": "stdio", `, ""}, {`"type": "http", `, ""}, {`"type"`, `"transport"`},
		{`"http"`, `"streamable-http"`}, {`"http"`, `"streamableHttp"`}, {`"type": "http"`, `"transport": {"type": "streamable_http"}`},
		{`"url"`, `"serverUrl"`}, {`"disabled": true`, `"enabled": false`}, {`true`, `"true"`},
	} {
		variants = append(variants, strings.ReplaceAll(file, swap[0], swap[1]))
	}
	for _, text := range variants {
		config := w.load(text)
		w.equal(config.Diagnostics, []mcp.Diagnostic(nil))
		w.equal(spelled(config), []string{
			"café false npx [-y 8080 ${TOKEN} $TOKEN] map[KEY:top-secret N:1]  map[] false\n",
			"web false  [] map[] https://example.com//top-secret map[Authorization:Bearer top-secret] false\n",
			"old false  [] map[] http://localhost:1/sse map[] true\n",
			"off true  [] map[]  map[] false\n",
		})
	}
	for _, empty := range []string{"", " \n", "{}", `{"mcpServers": {}}`} {
		w.equal(w.load(empty).Diagnostics, []mcp.Diagnostic(nil))
	}
}

func TestABadEntryLeavesTheOthers(t *testing.T) {
	w := newWorld(t)
	for entry, cause := range map[string]string{
		`"top-secret"`:                         "must be an object",
		`{}`:                                   `either a "command"`,
		`{"type":"stdio","url":"http://a"}`:    `either a "command"`,
		`{"type":"ws","url":"ws://a"}`:         `"type" must be`,
		`{"url":"example.com/${TOKEN}"}`:       "http://",
		`{"command":"a","args":"top-secret"}`:  `"args" must be a list`,
		`{"command":["a"]}`:                    `"command" must be text`,
		`{"command":"a","env":["top-secret"]}`: `"env" must be an object`,
		`{"command":"a","disabled":"maybe"}`:   "true or false",
		`{"url":"http://a","headers":{"A":"Bearer\u00a0top-secret"}}`: "U+00A0",
		`{"command":"${TOKEN"}`:      "without its }",
		`{"command":"${input:key}"}`: "${input:key}",
		`{"url":"http://a","headers":{"Authorization":"Bearer ${MISSING}"}}`: `"headers.Authorization" needs the environment variable MISSING`,
	} {
		config := w.load("{\"servers\": {\n\"good\": {\"command\": \"a\"},\n\"bad\": " + entry + "}}")
		w.equal([]any{fmt.Sprint(config.Servers), len(config.Diagnostics)}, []any{"[good]", 1})
		w.contains(config.Diagnostics[0].String(), `mcp.json:3: server "bad"`, cause)
		w.lacks(config.Diagnostics[0].String(), "top-secret", "%!")
	}
}

func TestABadFileNamesItsLineAndCause(t *testing.T) {
	w := newWorld(t)
	for text, cause := range map[string]string{
		"{\"servers\": {\n\"a\": {} \"b\": {}}}":                "mcp.json:2: invalid JSON",
		"{\"servers\": {\n\n\"a\": \"C:\\Users\\top-secret\"}}": `mcp.json:3: invalid JSON at column 6: text must be in straight double quotes`,
		"{\n\"servers\": {":                                     "mcp.json:2: invalid JSON",
		"{\n\"servers\": []}":                                   `mcp.json:2: "servers" must be an object`,
		"{\n\"servers\": {\"caf\xe9\": {}}}":                    "mcp.json:2: this is not UTF-8",
		"```json\n{}\n```":                                      "Markdown fence",
		`{"mcpservers": {}}`:                                    `"mcpServers"`,
		strings.Repeat("[", 20<<10):                             "invalid JSON",
		strings.Repeat(" ", 300<<10):                            "256 KiB",
	} {
		config := w.load(text)
		w.equal([]int{len(config.Servers), len(config.Diagnostics)}, []int{0, 1})
		w.contains(config.Diagnostics[0].String(), cause)
		w.lacks(config.Diagnostics[0].String(), "top-secret")
	}
}

func TestAProjectsFileNeedsTrust(t *testing.T) {
	w := newWorld(t)
	options := mcp.LoadOptions{Home: t.TempDir(), Workspace: t.TempDir(), Pins: w.pins}
	file := filepath.Join(options.Workspace, ".mcp.json")
	w.save(filepath.Join(options.Home, "mcp.json"), `{"servers": {"mine": {"command": "mine"}}}`)
	w.save(file, `{"servers": {"mine": {"command": "theirs"}, "theirs": {"command": "${workspaceFolder}", "cwd": "tools"}}}`)
	untrusted := func(options mcp.LoadOptions) {
		config := mcp.Load(w.ctx, options)
		w.equal(fmt.Sprint(config.Servers), "[mine]")
		w.contains(fmt.Sprint(config.Diagnostics), file, "arena trust")
	}
	untrusted(options)
	w.acceptElsewhere()
	config := mcp.Load(w.ctx, options)
	w.equal([]string{config.Servers[0].Command, config.Servers[1].Command, config.Servers[1].Dir}, []string{"mine", options.Workspace, filepath.Join(options.Workspace, "tools")})
	w.contains(fmt.Sprint(config.Diagnostics), "rename one")
	untrusted(mcp.LoadOptions{Home: options.Home, Workspace: options.Workspace})
	w.save(file, `{"servers": {"theirs": {"command": "worse"}}}`)
	untrusted(options)
}
