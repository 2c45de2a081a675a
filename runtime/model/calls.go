package model

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxCalls    = 128  // in one reply
	maxCallName = 1024 // bytes
	noIndex     = -1
)

// fragment is one entry of a chunk's tool_calls.
type fragment struct {
	index     int64
	id, name  string
	arguments gjson.Result // a string, or absent
	extra     string
}

func parseFragment(entry gjson.Result) fragment {
	f := fragment{index: noIndex}
	for key, value := range entry.ForEach {
		switch key.Str {
		case "index":
			if value.Type == gjson.Number {
				f.index = value.Int()
			}
		case "id":
			f.id = strings.ToValidUTF8(value.String(), "")
		case "extra_content":
			if value.Type != gjson.Null {
				f.extra = value.Raw
			}
		case "function":
			f.name, f.arguments = strings.ToValidUTF8(value.Get("name").Str, ""), value.Get("arguments")
			if f.arguments.Type == gjson.JSON { // sent as an object rather than as its text
				f.arguments = gjson.Parse(quote(f.arguments.Raw))
			}
		}
	}
	return f
}

// openCall is a call whose fragments are still arriving.
type openCall struct {
	number    int
	index     int64
	id, name  string // the name as the model knows it
	arguments text
	extra     json.RawMessage
}

// addFragment extends a call or opens one. In a whole message, each entry is a call.
func (a *assembler) addFragment(f fragment, whole bool) error {
	if f.id == "" && f.name == "" && f.arguments.Str == "" && f.extra == "" {
		return nil
	}
	call := a.callFor(f)
	if call == nil || whole || a.startsAnother(call, f) {
		if len(a.calls) == maxCalls {
			return tooLarge("the reply has more than %d tool calls", maxCalls)
		}
		call = &openCall{number: len(a.calls), index: f.index}
		a.calls = append(a.calls, call)
	}
	before := call.size()
	if call.id == "" {
		call.id = f.id
	}
	if call.name = a.joinName(call.name, f.name); len(call.name) > maxCallName {
		return tooLarge("the reply has a tool name of more than %d bytes", maxCallName)
	}
	if f.extra != "" {
		call.extra = json.RawMessage(f.extra)
	}
	piece := ""
	if f.arguments.Str != "" {
		piece = call.arguments.add(f.arguments)
	}
	if err := a.grow(call.size() - before); err != nil {
		return err
	}
	return a.emit(a.callDelta(call, piece))
}

func (c *openCall) size() int { return len(c.id) + len(c.name) + c.arguments.Len() + len(c.extra) }

func (a *assembler) callDelta(call *openCall, piece string) Delta {
	return Delta{Kind: CallDelta, Text: piece, Call: call.number, CallID: call.id, Name: a.tools.realName(call.name)}
}

// callFor returns the newest call that neither the fragment's index nor its id rules out.
func (a *assembler) callFor(f fragment) *openCall {
	var atIndex *openCall
	for _, call := range slices.Backward(a.calls) {
		if f.index != noIndex && call.index != noIndex && f.index != call.index {
			continue
		}
		if f.id == "" || f.id == call.id {
			return call
		}
		if atIndex == nil && f.index != noIndex {
			atIndex = call
		}
	}
	if atIndex == nil || isJSONObject(atIndex.arguments.String()) {
		return nil
	}
	// Some servers send the id late, and some make up a new one for each piece of the arguments.
	if atIndex.id == "" || (f.name == "" && f.arguments.Str != "") {
		return atIndex
	}
	return nil
}

// startsAnother tells a new call from a further fragment where index and id do not.
func (a *assembler) startsAnother(call *openCall, f fragment) bool {
	switch {
	case f.name == "" || call.name == "":
		return false
	case f.name == call.name:
		return strings.HasPrefix(strings.TrimSpace(f.arguments.Str), "{") && isJSONObject(call.arguments.String())
	case a.tools.hasPrefix(call.name + f.name):
		return false
	}
	return isJSONObject(call.arguments.String()) || (a.tools.has(call.name) && a.tools.has(f.name))
}

// joinName adds a piece to a name, unless the piece is the name over again.
func (a *assembler) joinName(name, piece string) string {
	if strings.HasPrefix(piece, name) && (name == "" || a.tools.has(piece) || !a.tools.hasPrefix(name+piece)) {
		return piece
	}
	return name + piece
}
