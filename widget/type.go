package widget

import (
	"encoding/json"
	"fmt"
	"strings"
)

// maxTextBytes bounds a widget's text form, which is stored with every change.
const maxTextBytes = 8 << 10

// Type declares a kind of widget. Its functions get only props that passed its
// schema, and are called for each change of them.
type Type struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Props       json.RawMessage `json:"props,omitempty"` // JSON Schema; nil accepts any object
	State       json.RawMessage `json:"state,omitempty"` // JSON Schema; nil accepts any object
	// Source, if set, is the only source of tools that may show this type.
	Source string `json:"source,omitempty"`
	// Tools are what an instance may call, with any arguments, until its unmount.
	Tools []string `json:"tools,omitempty"`
	// Grant takes the place of Tools, to fit a grant to one instance.
	Grant func(Config) Grant `json:"-"`
	// Text is how an instance reads, in Markdown, where it cannot be drawn. Nil
	// gives the type's name and the id.
	Text func(props json.RawMessage) string `json:"-"`
	// View draws the type in a sandboxed frame. Nil leaves that to the frontend.
	View *View `json:"view,omitempty"`
}

// View is a page of HTML that speaks the MCP Apps protocol, and what it may load.
// An instance keeps the view that it was last shown with.
type View struct {
	HTML string `json:"-"`
	Hash string `json:"hash"` // of HTML, in hex SHA-256; the catalog sets it

	ConnectDomains  []string `json:"connectDomains,omitempty"`
	ResourceDomains []string `json:"resourceDomains,omitempty"`
	FrameDomains    []string `json:"frameDomains,omitempty"`
	BaseURIDomains  []string `json:"baseUriDomains,omitempty"`
	Permissions     []string `json:"permissions,omitempty"` // camera, microphone, geolocation, clipboardWrite
	DisplayModes    []string `json:"displayModes,omitempty"`
	PrefersBorder   *bool    `json:"prefersBorder,omitempty"`
}

// text returns the text form of a widget that has been checked.
func (t Type) text(config Config) (text string) {
	text = fmt.Sprintf("[%s widget %s]", config.Type, config.ID)
	if t.Text == nil {
		return text
	}
	defer func() { _ = recover() }() // a faulty text form leaves the plain one
	if text = t.Text(orEmpty(config.Props)); len(text) > maxTextBytes {
		text = strings.ToValidUTF8(text[:maxTextBytes], "") + "…"
	}
	return text
}

// grant returns the grant of a widget that has been checked.
func (t Type) grant(config Config) (grant Grant) {
	if t.Grant != nil {
		defer func() { _ = recover() }() // a faulty function grants nothing
		return t.Grant(config).clone()
	}
	for _, name := range t.Tools {
		grant.Tools = append(grant.Tools, Permit{Name: name})
	}
	return grant
}
