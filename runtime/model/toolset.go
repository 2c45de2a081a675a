package model

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/arena/arena/registry"
)

const (
	maxToolName    = 64
	cachedToolsets = 64
)

// toolset is a list of tools as a provider sees it. It never changes.
type toolset struct {
	encoded []byte            // the request's tools array
	wire    map[string]string // real name → the model's name
	real    map[string]string // and back
}

func newToolset(tools []registry.Descriptor, w wire, forClaude bool) *toolset {
	s := &toolset{encoded: []byte{'['}, wire: map[string]string{}, real: map[string]string{}}
	for _, tool := range tools { // a name that fits keeps itself, whatever else is on offer
		if portableName(tool.Name) == tool.Name {
			s.real[tool.Name] = tool.Name
		}
	}
	for _, tool := range tools {
		if _, repeated := s.wire[tool.Name]; repeated {
			continue
		}
		name := portableName(tool.Name)
		for name != tool.Name && s.has(name) {
			name = portableName(name + ".")
		}
		s.wire[tool.Name], s.real[name] = name, tool.Name
		s.encoded = w.encodeTool(s.encoded, name, tool.Description, cleanSchema(tool.Parameters, forClaude))
	}
	s.encoded = append(s.encoded, ']')
	return s
}

// portableName returns a name that every provider takes. One that has to change
// ends in a hash of the original, which keeps it apart from its neighbours and
// the same from one process to the next.
func portableName(name string) string {
	plain := strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if plain != "" && plain[0] <= '9' { // Gemini wants a letter or an underscore first
		plain = "_" + plain
	}
	if plain == name && name != "" && len(name) <= maxToolName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", sum[:4])
	return plain[:min(len(plain), maxToolName-len(suffix))] + suffix
}

// wireName also serves for calls in history whose tool is no longer on offer.
func (s *toolset) wireName(name string) string {
	if wire, ok := s.wire[name]; ok {
		return wire
	}
	return portableName(name)
}

func (s *toolset) realName(wire string) string { return cmp.Or(s.real[wire], wire) }

func (s *toolset) has(wire string) bool {
	_, ok := s.real[wire]
	return ok
}

func (s *toolset) hasPrefix(prefix string) bool {
	for wire := range s.real {
		if strings.HasPrefix(wire, prefix) {
			return true
		}
	}
	return false
}

// toolsetCache finds a toolset by its content, since callers rebuild their lists.
type toolsetCache struct {
	wire      wire
	forClaude bool
	seed      maphash.Seed
	recent    *lru.Cache[uint64, *toolset]
}

func newToolsetCache(w wire, f family) *toolsetCache {
	recent, _ := lru.New[uint64, *toolset](cachedToolsets) // fails only for a size below 1
	return &toolsetCache{wire: w, forClaude: w.route() == messagesRoute || f.has(claude), seed: maphash.MakeSeed(), recent: recent}
}

func (c *toolsetCache) get(tools []registry.Descriptor) *toolset {
	var key uint64
	for _, tool := range tools {
		key = maphash.Comparable(c.seed, [...]uint64{
			key, maphash.String(c.seed, tool.Name), maphash.String(c.seed, tool.Description), maphash.Bytes(c.seed, tool.Parameters),
		})
	}
	set, ok := c.recent.Get(key)
	if !ok {
		set = newToolset(tools, c.wire, c.forClaude)
		c.recent.Add(key, set)
	}
	return set
}
