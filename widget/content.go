package widget

import (
	"encoding/json"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// Block is one piece of [Content]: a [Text] or a [Config].
type Block interface {
	// Value returns the Text or Config itself, also of a pointer to one or of a
	// struct that embeds one.
	Value() Block
	kind() Kind
}

// Kind says what a block, or a whole Content, holds.
type Kind string

// The kinds of content. A single block is never mixed.
const (
	KindText   Kind = "text"
	KindWidget Kind = "widget"
	KindMixed  Kind = "mixed"
)

// Format says how text is to be read. The zero value is plain text.
type Format string

// The formats of text. HTML is untrusted: sanitise or sandbox it.
const (
	Plain    Format = "plain"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Text is a block of text.
type Text struct {
	Text   string `json:"text"`
	Format Format `json:"format,omitempty"`
}

// Value returns t.
func (t Text) Value() Block { return t }

func (Text) kind() Kind { return KindText }

// Config is a block that asks for a widget: a new id mounts one, and a known id
// updates it.
type Config struct {
	ID    string          `json:"widgetId"`
	Type  string          `json:"widgetType"`
	Props json.RawMessage `json:"props"`           // an object; nil is {}
	State json.RawMessage `json:"state,omitempty"` // an object; nil keeps the state there is
	// Automatic marks, at its mount, a widget that a tool shows unasked, such as a
	// diff. Those do not count against the budget: the newest 100 stay.
	Automatic bool `json:"automatic,omitempty"`
}

// Value returns c.
func (c Config) Value() Block { return c }

func (Config) kind() Kind { return KindWidget }

// NewConfig returns a Config whose props are the JSON form of a Go value. A
// tool can return its two results as they are.
func NewConfig(id, widgetType string, props any) (Config, error) {
	encoded, err := json.Marshal(props)
	if err != nil {
		return Config{}, arenaerr.Validation.Errorf("props of widget %q: %w", id, err)
	}
	return Config{ID: id, Type: widgetType, Props: encoded}, nil
}

// Content is text and widgets in reading order. Its JSON form is
// {type, content: [{type, data}]}.
//
//	widget.Content{widget.Text{Text: "Sales by region:"}, table}
type Content []Block

// Kind says whether c holds text, widgets or both. Empty content is text.
func (c Content) Kind() Kind {
	if len(c) == 0 {
		return KindText
	}
	for _, block := range c[1:] {
		if block.kind() != c[0].kind() {
			return KindMixed
		}
	}
	return c[0].kind()
}

// Text returns the text blocks, one after another on lines of their own.
func (c Content) Text() string {
	var texts []string
	for _, block := range c {
		if text, ok := block.Value().(Text); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Widgets returns the widget blocks.
func (c Content) Widgets() []Config {
	var configs []Config
	for _, block := range c {
		if block.kind() == KindWidget {
			configs = append(configs, block.Value().(Config))
		}
	}
	return configs
}

type wireContent[Data any] struct {
	Type    Kind              `json:"type"`
	Content []wireBlock[Data] `json:"content"`
}

type wireBlock[Data any] struct {
	Type Kind `json:"type"`
	Data Data `json:"data"`
}

// MarshalJSON encodes c with the type of each block and of the whole.
func (c Content) MarshalJSON() ([]byte, error) {
	wire := wireContent[Block]{Type: c.Kind(), Content: make([]wireBlock[Block], len(c))}
	for i, block := range c {
		wire.Content[i] = wireBlock[Block]{Type: block.kind(), Data: block.Value()}
	}
	return json.Marshal(wire)
}

// UnmarshalJSON decodes what MarshalJSON wrote.
func (c *Content) UnmarshalJSON(data []byte) error {
	var wire wireContent[json.RawMessage]
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	var content Content
	for i, encoded := range wire.Content {
		var block Block
		var err error
		switch encoded.Type {
		case KindText:
			block, err = decodeBlock[Text](encoded.Data)
		case KindWidget:
			block, err = decodeBlock[Config](encoded.Data)
		default:
			return arenaerr.Validation.Errorf("content[%d]: type must be text or widget, not %q", i, encoded.Type)
		}
		if err != nil {
			return arenaerr.Validation.Errorf("content[%d]: %w", i, err)
		}
		content = append(content, block)
	}
	*c = content
	return nil
}

func decodeBlock[B Block](data json.RawMessage) (block B, err error) {
	err = json.Unmarshal(data, &block)
	return block, err
}
