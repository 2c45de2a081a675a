package tunnel

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	maxLogLines  = 500
	maxLineRunes = 2000
	// maxRawLine holds a whole token after the longest line that is kept, so no cut leaves part of one.
	maxRawLine = 4*maxLineRunes + maxTokenBytes
)

type logPatterns struct{ entry, quickHost, connection, up, down *regexp.Regexp }

var patterns = sync.OnceValue(func() logPatterns {
	return logPatterns{
		entry:      regexp.MustCompile(`^\d{4}-\S+ ([A-Z]{3}) (.*)`),
		quickHost:  regexp.MustCompile(`^\|\s+https://([a-z0-9-]+\.trycloudflare\.com)\s+\|`),
		connection: regexp.MustCompile(`\bconnIndex=(\d{1,2})\b`),
		up:         regexp.MustCompile(`^(Registered tunnel connection|Connection \S+ registered)`),
		down:       regexp.MustCompile(`^(Unregistered tunnel connection|Connection terminated|Retrying connection|Lost connection)`),
	}
})

// output turns what one cloudflared writes into its manager's log and status. One
// goroutine at a time uses it.
type output struct {
	manager     *Manager
	config      Config
	line        []byte
	connections map[string]bool
	problem     string // the last since it was connected
}

func (o *output) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		o.line = append(o.line, piece[:min(len(piece), maxRawLine-len(o.line))]...)
		if piece[len(piece)-1] == '\n' {
			o.endLine()
		}
	}
	return len(p), nil
}

func (o *output) endLine() {
	line := string(o.line)
	if o.line = o.line[:0]; o.config.Token != "" {
		line = strings.ReplaceAll(line, o.config.Token, strings.Repeat("\x00", len(o.config.Token)))
	}
	// The mask keeps the token's length until the cut, which thus never moves towards a partial one.
	line = strings.TrimSpace(fmt.Sprintf("%.*s", maxLineRunes, line))
	if line == "" {
		return
	}
	if strings.Contains(line, "\x00") {
		line = regexp.MustCompile("\x00+").ReplaceAllString(line, "[redacted]")
	}
	host := o.read(line)

	m := o.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	m.log = append(m.log[max(0, len(m.log)-maxLogLines+1):], line)
	m.status.State, m.status.Cause, m.status.Host = Starting, o.problem, cmp.Or(m.status.Host, host)
	if len(o.connections) > 0 {
		m.status.State, m.status.Cause = Connected, ""
	}
	m.announceLocked()
}

// read notes what a line says of the connections, and returns the public host if it gives one.
func (o *output) read(line string) (host string) {
	p := patterns()
	entry := p.entry.FindStringSubmatch(line)
	if entry == nil { // a fatal error is printed bare, with at most advice after it
		if !strings.HasPrefix(line, "See '") {
			o.problem = line
		}
		return ""
	}
	level, message := entry[1], entry[2]
	switch index := p.connection.FindString(message); {
	case p.up.MatchString(message):
		o.connections[index], o.problem = true, ""
	case p.down.MatchString(message):
		delete(o.connections, index)
	}
	if level == "ERR" || level == "FTL" || level == "WRN" && strings.Contains(message, "connIndex=") {
		o.problem = message
	}
	if match := p.quickHost.FindStringSubmatch(message); match != nil && o.config.Mode == Quick {
		return match[1]
	}
	return ""
}

func (o *output) causeOf(exit error) string {
	return strings.TrimSuffix(fmt.Sprintf("cloudflared ended (%v): %s", exit, o.problem), ": ")
}
