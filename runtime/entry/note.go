package entry

import "encoding/json"

// Noted holds a fact of a host's own, in its place among the session's entries. It
// belongs to no turn, and no model sees it.
type Noted struct {
	Topic string          `json:"topic"`
	Data  json.RawMessage `json:"data"`
}

func (Noted) kind() string { return "note" }
