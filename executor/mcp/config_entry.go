package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// entry reads the fields of one server, and keeps the first mistake. Its messages
// name fields and variables, never values.
type entry struct {
	LoadOptions
	fields   gjson.Result
	expanded map[string]string
	err      error
}

func (o LoadOptions) entry(file, name string, fields gjson.Result) (Server, error) {
	if !fields.IsObject() {
		return Server{}, errors.New(`its entry must be an object with a "command" or a "url"`)
	}
	e := &entry{LoadOptions: o, fields: fields, expanded: map[string]string{}}
	server := Server{Name: name, File: file, expanded: e.expanded}
	if server.Disabled = e.flag("disabled", false) || !e.flag("enabled", true); server.Disabled {
		return server, e.err // its variables need not be set
	}
	kind := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(e.text("type transport.type transport transportType")))
	if _, command := e.first("command"); kind == "" && !command.Exists() {
		kind = "http"
	}
	switch kind {
	case "", "stdio", "local":
		server.Command, server.Args, server.Env = e.home(strings.TrimSpace(e.text("command"))), e.list("args"), e.table("env")
		if server.Dir = e.home(e.text("cwd")); server.Dir != "" && !filepath.IsAbs(server.Dir) {
			server.Dir = absolute(o.Workspace, server.Dir)
		}
		if _, envFile := e.first("envFile"); envFile.Exists() {
			e.refuse(`"envFile" is not read: put its variables under "env", as ${NAME} if they are secret`)
		}
	case "http", "streamablehttp", "streamable", "remote", "sse":
		server.URL, server.Headers, server.SSE = strings.TrimSpace(e.text("url serverUrl httpUrl")), e.headers(), kind == "sse"
	default:
		e.refuse(`its "type" must be "stdio", "http" or "sse"`)
	}
	return server, cmp.Or(e.err, server.check())
}

func (s Server) check() error {
	switch address, err := url.Parse(s.URL); {
	case strings.TrimSpace(s.Name) == "":
		return errors.New("a server needs a name")
	case s.Disabled:
	case (s.Command == "") == (s.URL == ""):
		return errors.New(`it needs either a "command" (type "stdio") or a "url" (type "http")`)
	case s.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New(`its "url" must be an address that starts with http:// or https://`)
	}
	return nil
}

func (e *entry) refuse(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

// first returns the first that is set of a field's spellings.
func (e *entry) first(spellings string) (string, gjson.Result) {
	for key := range strings.FieldsSeq(spellings) {
		if value := e.fields.Get(key); value.Type != gjson.Null {
			return key, value
		}
	}
	return "", gjson.Result{}
}

func (e *entry) flag(key string, unset bool) bool {
	_, value := e.first(key)
	if !value.Exists() {
		return unset
	}
	word := strings.ToLower(value.String())
	if word != "true" && word != "false" {
		e.refuse("%q must be true or false", key)
	}
	return word == "true"
}

func (e *entry) text(spellings string) string { return e.scalar(e.first(spellings)) }

// scalar takes a number or a boolean as it is written.
func (e *entry) scalar(field string, value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return e.expand(field, value.Str)
	case gjson.JSON:
		e.refuse("%q must be text, not a list or an object", field)
	}
	return value.Raw
}

func (e *entry) list(key string) (items []string) {
	_, value := e.first(key)
	if value.Exists() && !value.IsArray() {
		e.refuse(`%q must be a list: ["first", "second"]`, key)
	}
	for i, item := range value.Array() {
		field := fmt.Sprintf("%s[%d]", key, i)
		if item.Type == gjson.Null {
			e.refuse("%q must be text, not null", field)
		}
		items = append(items, e.home(e.scalar(field, item)))
	}
	return items
}

func (e *entry) table(key string) map[string]string {
	_, value := e.first(key)
	if !value.IsObject() {
		if value.Exists() {
			e.refuse(`%q must be an object: {"NAME": "value"}`, key)
		}
		return nil
	}
	table := map[string]string{}
	for name, item := range value.ForEach {
		if item.Type != gjson.Null {
			table[name.Str] = e.scalar(key+"."+name.Str, item)
		}
	}
	return table
}

// headers refuses what pasting leaves in a token unseen, and a server would answer with 401.
func (e *entry) headers() map[string]string {
	headers := e.table("headers")
	for name, value := range headers {
		headers[name] = strings.TrimSpace(value)
		for _, r := range name + headers[name] {
			if !unicode.IsPrint(r) {
				e.refuse("%q has the invisible character %U: type it again", "headers."+name, r)
			}
		}
	}
	return headers
}

// home expands a leading ~/, as the shell that the line was copied from would.
func (e *entry) home(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// expand replaces the placeholders in text. A value is not expanded in turn.
func (e *entry) expand(field, text string) string {
	before, rest, found := strings.Cut(text, "${")
	if !found {
		return text
	}
	end, depth := 0, 1
	for ; end < len(rest) && depth > 0; end++ {
		switch rest[end] {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	if depth > 0 {
		e.refuse("%q has a ${ without its }", field)
		return ""
	}
	return before + e.variable(field, rest[:end-1]) + e.expand(field, rest[end:])
}

func (e *entry) variable(field, placeholder string) string {
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(placeholder, "env:"), ":-")
	switch {
	case name == "workspaceFolder" && e.Workspace != "":
		return absolute(e.Workspace, "")
	case name == "userHome":
		return e.home("~")
	case strings.HasPrefix(name, "input:"):
		e.refuse("%q has ${%.100s}, which only an editor can prompt for: use an environment variable, as ${NAME}", field, name)
	}
	value := e.Getenv(name)
	switch {
	case value != "":
		e.expanded["${"+name+"}"] = value
	case hasFallback:
		return e.expand(field, fallback)
	default:
		e.refuse("%q needs the environment variable %.100s, which is unset or empty: set it, or write ${%.100[2]s:-default}", field, name)
	}
	return value
}
