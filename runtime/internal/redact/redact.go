// Package redact shortens a call's arguments and takes secrets out of them, for
// records that outlive their session.
package redact

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	mask = "[redacted]"

	maxCommandBytes = 4096 // what ran matters more than what was written
	maxStringBytes  = 256
	maxJSONBytes    = 16 << 10
	// overhang is read past a cut, so that a secret across it is still recognised.
	overhang = 512
	// minSecretBytes keeps a trivial key, such as "x", from masking ordinary text.
	minSecretBytes = 6
)

const secretWord = `(?:pass(?:word|wd|phrase)|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?|authorization|cookie)`

var (
	secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + secretWord + `$`) })
	// In each pattern, the first group is kept and the rest is masked.
	patterns = sync.OnceValue(func() []*regexp.Regexp {
		const value = `(?:"[^"]*"?|'[^']*'?|[^\s"'&;,]+)`
		return []*regexp.Regexp{
			regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*`),
			regexp.MustCompile(`(?i)(\b(?:bearer|basic) +)[\w.~+/=-]{8,}`),
			regexp.MustCompile(`(://[^\s/:@]*:)[^\s/@]+`),
			regexp.MustCompile(`(?i)(` + secretWord + `["']? *[=:] *)` + value),
			regexp.MustCompile(`(?i)(--[\w-]*` + secretWord + ` +|\s(?:-u|--user) +[^\s:]+:)` + value),
			regexp.MustCompile(`()\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|npm_|xox[a-z]-|AKIA|ASIA|AIza|eyJ)[\w.-]{16,}`),
		}
	})
)

// Text returns the start of text, without the known secrets or what looks like one.
func Text(text string, secrets []string) string { return clean(text, maxStringBytes, secrets) }

// JSON returns a short form of value without secrets. A value that is malformed,
// or too long even so, becomes a string.
func JSON(value json.RawMessage, secrets []string) json.RawMessage {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil {
		tree = string(value)
	}
	encoded := encode(walk("", tree, secrets))
	if len(encoded) > maxJSONBytes {
		encoded = encode(clean(string(encoded), maxCommandBytes, secrets))
	}
	return encoded
}

func encode(tree any) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(tree) // it came from JSON
	return bytes.TrimSpace(buffer.Bytes())
}

func walk(name string, node any, secrets []string) any {
	if name != "" && secretName().MatchString(name) {
		return mask
	}
	switch node := node.(type) {
	case map[string]any:
		cleaned := make(map[string]any, len(node))
		for key, child := range node {
			cleaned[hideKnown(key, secrets)] = walk(key, child, secrets)
		}
		return cleaned
	case []any:
		// Each element takes two bytes at least, so the rest could not be kept.
		node = node[:min(len(node), maxJSONBytes/2)]
		for i, child := range node {
			node[i] = walk("", child, secrets)
		}
		return node
	case string:
		if name == "command" {
			return clean(node, maxCommandBytes, secrets)
		}
		return Text(node, secrets)
	}
	return node
}

func clean(text string, limit int, secrets []string) string {
	long := len(text) > limit
	text = hideKnown(text, secrets)
	text = text[:min(len(text), limit+overhang)]
	if mayHoldSecret(text) {
		for _, pattern := range patterns() {
			text = pattern.ReplaceAllString(text, "${1}"+mask)
		}
	}
	if !long {
		return text
	}
	cut := min(len(text), limit)
	for cut > 0 && cut < len(text) && !utf8.RuneStart(text[cut]) {
		cut--
	}
	return text[:cut] + "…"
}

// mayHoldSecret spares most text the patterns, which cost far more than a call does.
func mayHoldSecret(text string) bool {
	const shortestToken = 19 // most names of tools and files are shorter
	if strings.ContainsAny(text, ":=") || strings.Contains(text, "--") || len(text) >= shortestToken && strings.ContainsAny(text, "-_") {
		return true
	}
	lower := strings.ToLower(text)
	for _, hint := range [...]string{"bearer", "basic", "akia", "asia", "aiza", "eyj"} {
		if strings.Contains(lower, hint) {
			return true
		}
	}
	return false
}

func hideKnown(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= minSecretBytes {
			text = strings.ReplaceAll(text, secret, mask)
		}
	}
	return text
}
