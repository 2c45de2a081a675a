package registry

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxDepth = 128
	// Validators expand numbers exactly, at a cost that grows with both of these.
	maxNumberLength = 512
	maxExponent     = 400
)

// CheckJSON reports whether value is one JSON document that all readers will
// read alike and at little cost. Malformed JSON or UTF-8, a number outside
// float64 and a key repeated in one object, however it is escaped, are
// Validation errors. Nesting beyond 128 levels is a Limit error.
//
// It takes linear time, and allocates only for keys with escapes, very long
// numbers and objects of more than 16 keys.
func CheckJSON(value []byte) error {
	s := scanner{data: value}
	if err := s.value(0); err != nil {
		return err
	}
	if s.skipSpace(); s.pos < len(value) {
		return s.unexpected()
	}
	return nil
}

type scanner struct {
	data []byte
	pos  int
}

func (s *scanner) value(depth int) error {
	s.skipSpace()
	switch c := s.peek(); c {
	case '{', '[':
		if depth == maxDepth {
			return arenaerr.Limit.Errorf("JSON is nested more than %d levels deep", maxDepth)
		}
		s.pos++
		if c == '{' {
			return s.members(depth + 1)
		}
		return s.items(depth + 1)
	case '"':
		return s.text()
	case 't':
		return s.word("true")
	case 'f':
		return s.word("false")
	case 'n':
		return s.word("null")
	default:
		return s.number()
	}
}

func (s *scanner) members(depth int) error {
	if s.takeToken('}') {
		return nil
	}
	var seen keySet
	for {
		key, err := s.key()
		if err != nil {
			return err
		}
		if !seen.add(key) {
			return arenaerr.Validation.Errorf("the key %q appears twice in one object; send it once", clip(string(key)))
		}
		if !s.takeToken(':') {
			return s.unexpected()
		}
		if err := s.value(depth); err != nil {
			return err
		}
		if s.takeToken('}') {
			return nil
		}
		if !s.take(',') {
			return s.unexpected()
		}
	}
}

func (s *scanner) items(depth int) error {
	if s.takeToken(']') {
		return nil
	}
	for {
		if err := s.value(depth); err != nil {
			return err
		}
		if s.takeToken(']') {
			return nil
		}
		if !s.take(',') {
			return s.unexpected()
		}
	}
}

// key reads a string and returns it as encoding/json would decode it.
func (s *scanner) key() ([]byte, error) {
	s.skipSpace()
	start := s.pos
	if err := s.text(); err != nil {
		return nil, err
	}
	quoted := s.data[start:s.pos]
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1], nil
	}
	var key string
	err := json.Unmarshal(quoted, &key)
	return []byte(key), err
}

func (s *scanner) text() error {
	if !s.take('"') {
		return s.unexpected()
	}
	for {
		switch c := s.peek(); {
		case c == '"':
			s.pos++
			return nil
		case c == '\\':
			if s.pos++; !s.escape() {
				return s.unexpected()
			}
		case c < ' ':
			return s.unexpected()
		case c < utf8.RuneSelf:
			s.pos++
		default:
			_, size := utf8.DecodeRune(s.data[s.pos:])
			if size == 1 {
				return arenaerr.Validation.Errorf("not valid JSON: byte %d is not UTF-8", s.pos+1)
			}
			s.pos += size
		}
	}
}

func (s *scanner) escape() bool {
	if !s.take('u') {
		return s.takeAny(`"\/bfnrt`)
	}
	for range 4 {
		if !s.takeAny("0123456789abcdefABCDEF") {
			return false
		}
	}
	return true
}

func (s *scanner) word(word string) error {
	for i := range len(word) {
		if !s.take(word[i]) {
			return s.unexpected()
		}
	}
	return nil
}

func (s *scanner) number() error {
	start := s.pos
	s.take('-')
	if !s.take('0') && !s.digits() || s.take('.') && !s.digits() {
		return s.unexpected()
	}
	mantissa := s.pos - start
	if s.take('e') || s.take('E') {
		if s.takeAny("+-"); !s.digits() {
			return s.unexpected()
		}
	}
	if number := s.data[start:s.pos]; !fitsFloat64(number, mantissa) {
		return arenaerr.Validation.Errorf("the number %s is too large, too small or too long for a 64-bit float", clip(string(number)))
	}
	return nil
}

// fitsFloat64 judges a well-formed number by its text and its mantissa's length.
func fitsFloat64(number []byte, mantissa int) bool {
	const surelyFits = 300 // digits
	if len(number) > maxNumberLength {
		return false
	}
	if mantissa < len(number) {
		exponent, err := strconv.Atoi(string(number[mantissa+1:]))
		if err != nil || exponent < -maxExponent || exponent > maxExponent {
			return false
		}
	} else if mantissa < surelyFits {
		return true
	}
	parsed, err := strconv.ParseFloat(string(number), 64)
	underflows := parsed == 0 && bytes.ContainsAny(number[:mantissa], "123456789")
	return err == nil && !underflows
}

func (s *scanner) digits() bool {
	start := s.pos
	for '0' <= s.peek() && s.peek() <= '9' {
		s.pos++
	}
	return s.pos > start
}

// peek returns the next byte, or at the end 0, which no JSON contains.
func (s *scanner) peek() byte {
	if s.pos < len(s.data) {
		return s.data[s.pos]
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) takeAny(set string) bool {
	return strings.IndexByte(set, s.peek()) >= 0 && s.take(s.peek())
}

func (s *scanner) takeToken(c byte) bool {
	s.skipSpace()
	return s.take(c)
}

func (s *scanner) skipSpace() {
	for c := s.peek(); c == ' ' || c == '\n' || c == '\r' || c == '\t'; c = s.peek() {
		s.pos++
	}
}

func (s *scanner) unexpected() error {
	switch r, size := utf8.DecodeRune(s.data[s.pos:]); {
	case size == 0:
		return arenaerr.Validation.Errorf("not valid JSON: it ends too early, after %d bytes", s.pos)
	case r == '\uFEFF':
		return arenaerr.Validation.Errorf("not valid JSON: remove the byte order mark at byte %d", s.pos+1)
	default:
		return arenaerr.Validation.Errorf("not valid JSON: unexpected %q at byte %d", r, s.pos+1)
	}
}

// keySet holds an object's first keys on the stack, and the rest in a map.
type keySet struct {
	first [16][]byte
	count int
	rest  map[string]struct{}
}

// add reports whether key is new.
func (k *keySet) add(key []byte) bool {
	for _, known := range k.first[:k.count] {
		if bytes.Equal(known, key) {
			return false
		}
	}
	if k.count < len(k.first) {
		k.first[k.count] = key
		k.count++
		return true
	}
	if k.rest == nil {
		k.rest = map[string]struct{}{}
	}
	before := len(k.rest)
	k.rest[string(key)] = struct{}{}
	return len(k.rest) > before
}
