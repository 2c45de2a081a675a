package model

import (
	"strings"

	"github.com/tidwall/gjson"
)

// template is a decoded chunk with a hole where its one piece of text was. Most
// chunks differ from the one before in that string alone, and comparing the rest
// is many times cheaper than validating and decoding it again.
type template struct {
	before, after string // before is empty when there is no template
	pieces        int    // how many the chunk held
	piece         gjson.Result

	// The piece belongs to this text or, if that is nil, to this fragment.
	kind     DeltaKind
	text     *text
	fragment fragment
}

// cut makes the hole, once the chunk in data has been decoded.
func (t *template) cut(data string) {
	at, raw := t.piece.Index, t.piece.Raw
	if t.pieces == 1 && t.piece.Str != "" && at <= len(data) && strings.HasPrefix(data[at:], raw) {
		t.before, t.after = data[:at], data[at+len(raw):]
	}
}

// fill returns the string that makes the template into data, if there is one.
func (t *template) fill(data []byte) (piece gjson.Result, ok bool) {
	start, end := len(t.before), len(data)-len(t.after)
	if start == 0 || start >= end || data[start] != '"' || string(data[:start]) != t.before || string(data[end:]) != t.after {
		return piece, false
	}
	raw := string(data[start:end])
	if !gjson.Valid(raw) {
		return piece, false
	}
	piece = gjson.Parse(raw)
	return piece, piece.Str != ""
}

// repeat takes a chunk if it fits the template of the one before.
func (a *assembler) repeat(data []byte) (taken bool, err error) {
	piece, ok := a.last.fill(data)
	if !ok {
		return false, nil
	}
	if a.last.text != nil {
		return true, a.addString(a.last.kind, a.last.text, piece)
	}
	a.last.fragment.arguments = piece
	return true, a.addFragment(a.last.fragment, false)
}
