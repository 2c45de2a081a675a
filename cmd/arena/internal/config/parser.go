package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	arenaerr "github.com/arena/arena/errors"
)

const maxCount = 1_000_000_000

// parser turns variables into values, and remembers the first mistake.
type parser struct {
	getenv func(string) string
	err    error
}

// reject does not quote the value, which may be a secret on the wrong line.
func (p *parser) reject(name, expected string) {
	if p.err == nil {
		p.err = arenaerr.Configuration.Errorf("%s must be %s", name, expected).With("variable", name)
	}
}

// count returns a number from 1 to most, or 0 if the variable is unset.
func (p *parser) count(name string, most int) int {
	text := p.getenv(name)
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1 || n > most) {
		p.reject(name, fmt.Sprintf("a whole number from 1 to %d, in digits only", most))
	}
	return n
}

// word returns one of choices, or the first if the variable is unset.
func (p *parser) word(name string, choices ...string) string {
	word := cmp.Or(strings.ToLower(p.getenv(name)), choices[0])
	if !slices.Contains(choices, word) {
		p.reject(name, "one of "+strings.Join(choices, ", "))
	}
	return word
}

func (p *parser) days(name string) time.Duration {
	return time.Duration(p.count(name, 36_500)) * 24 * time.Hour
}

// duration returns 0 if the variable is unset.
func (p *parser) duration(name string) time.Duration {
	text := p.getenv(name)
	d, err := time.ParseDuration(strings.ToLower(text))
	if text != "" && (err != nil || d < time.Second) {
		p.reject(name, "a second or more, with its unit, as in 90s, 15m or 72h")
	}
	return d
}

func (p *parser) boolean(name string, unset bool) bool {
	if p.getenv(name) == "" {
		return unset
	}
	off, on := []string{"false", "no", "off", "0"}, []string{"true", "yes", "on", "1"}
	return slices.Contains(on, p.word(name, slices.Concat(off, on)...))
}

// token returns a secret that fits in an Authorization header.
func (p *parser) token(name string) string {
	token := p.getenv(name)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		p.reject(name, "printable ASCII without spaces")
	}
	return token
}

// list returns the items between commas or white space.
func (p *parser) list(name string) []string {
	return strings.FieldsFunc(p.getenv(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func (p *parser) tenant() string {
	tenant := cmp.Or(p.getenv("ARENA_TENANT_ID"), "local")
	if !regexp.MustCompile(`^[\w-]+$`).MatchString(tenant) || len(tenant) > 64 {
		p.reject("ARENA_TENANT_ID", "1 to 64 letters, digits, hyphens and underscores")
	}
	return tenant
}

func (p *parser) home() string {
	return p.path("ARENA_HOME", cmp.Or(p.getenv("ARENA_HOME"), "~/.arena"))
}

// folders returns a list like PATH. A relative entry would mean another folder
// wherever the command is started.
func (p *parser) folders(name string) (dirs []string) {
	for _, dir := range filepath.SplitList(p.getenv(name)) {
		if dir = strings.TrimSpace(dir); dir == "" {
			continue
		}
		full := p.path(name, dir)
		if info, err := os.Stat(full); err != nil || !info.IsDir() || !filepath.IsAbs(dir) && dir[0] != '~' {
			p.reject(name, fmt.Sprintf("full paths of folders that exist, with %c between them; entry %d is not", filepath.ListSeparator, len(dirs)+1))
		}
		dirs = append(dirs, full)
	}
	return dirs
}

// path returns a variable's value as a full path, or "" for none.
func (p *parser) path(name, dir string) string {
	if dir == "" {
		return ""
	}
	if strings.ContainsFunc(dir, unicode.IsControl) {
		p.reject(name, `a path without control characters (inside double quotes, \n is a line break)`)
	}
	if dir == "~" || strings.HasPrefix(filepath.ToSlash(dir), "~/") {
		user, err := os.UserHomeDir()
		if err != nil {
			p.reject(name, "set to a full path, since "+err.Error())
		}
		dir = filepath.Join(user, dir[1:])
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		p.reject(name, "a full path: "+err.Error())
	}
	return dir
}
