package mcp

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse reads a file as any of the common clients would have it.
func (o LoadOptions) parse(file string, data []byte) (config Config) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // bad bytes become U+FFFD
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if at := bytes.IndexAny(text, "\x00\uFFFD"); at >= 0 {
		return unusable(file, lineAt(at), "this is not UTF-8 text: save the file as UTF-8")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return config
	}
	// Comments become spaces, so offsets stay as they are. A last comment needs its newline.
	standard, err := hujson.Standardize(append(bytes.Clone(text), '\n'))
	if err != nil {
		line, cause := syntaxFault(err)
		return unusable(file, min(line, lineAt(len(text))), cause)
	}
	found := false
	for _, key := range []string{"mcpServers", "servers", "mcp.servers"} {
		list := gjson.GetBytes(standard, key)
		if found = found || list.Exists(); list.Type == gjson.Null {
			continue
		} else if !list.IsObject() {
			return unusable(file, lineAt(list.Index), strconv.Quote(key)+` must be an object: {"name": {"command": "…"}}`)
		}
		for name, value := range list.ForEach {
			if server, err := o.entry(file, name.Str, value); err != nil {
				config.Diagnostics = append(config.Diagnostics, Diagnostic{File: file, Line: lineAt(name.Index), Server: name.Str, Message: err.Error()})
			} else {
				config.Servers = append(config.Servers, server)
			}
		}
	}
	if !found && strings.Join(strings.Fields(string(standard)), "") != "{}" {
		return unusable(file, 1, `the file must be an object with the key "mcpServers" or "servers"`)
	}
	return config
}

// syntaxFault words hujson's error without the text at fault, which may be a secret.
func syntaxFault(err error) (line int, cause string) {
	parts := regexp.MustCompile(`(?s)line (\d+), column (\d+): (.*)`).FindStringSubmatch(err.Error())
	if parts == nil {
		return 1, "invalid JSON"
	}
	line, _ = strconv.Atoi(parts[1])
	if cause = parts[3]; strings.Contains(cause, "invalid literal") {
		cause = `text must be in straight double quotes, on one line, with each backslash written as \\`
	} else if strings.Contains(cause, "'`'") {
		cause = "remove the Markdown fence (```) around the JSON"
	}
	return line, "invalid JSON at column " + parts[2] + ": " + cause
}
