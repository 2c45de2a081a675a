package mcp

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// shortestSecret keeps values such as "true" and "8080" readable.
const shortestSecret = 8

// scrubber hides a server's configured values in errors and in its stderr.
func (s Server) scrubber() *strings.Replacer {
	hidden := map[string]string{}
	hide := func(value, instead string) {
		if len(value) >= shortestSecret {
			hidden[value] = instead
		}
	}
	for _, value := range s.Env {
		hide(value, "[hidden]")
	}
	for _, value := range s.Headers {
		hide(value, "[hidden]")
		hide(value[strings.LastIndexByte(value, ' ')+1:], "[hidden]")
	}
	for placeholder, value := range s.expanded {
		hide(value, placeholder)
	}
	if address, err := url.Parse(s.URL); err == nil && address.Host != "" {
		origin := address.Scheme + "://" + address.Host
		for _, spelling := range []string{s.URL, address.String(), strings.Replace(address.Redacted(), ":xxxxx@", ":***@", 1)} {
			hide(spelling, origin)
		}
		hide(address.RawQuery, "[hidden]")
	}
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(hidden), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, value, hidden[value])
	}
	return strings.NewReplacer(pairs...)
}

// note bounds a server's text, and takes out what could drive a terminal.
func note(text string) string {
	if len(text) > maxNoteBytes {
		text = strings.ToValidUTF8(text[:maxNoteBytes], "") + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-maxStderrBytes):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.data), "")
}
