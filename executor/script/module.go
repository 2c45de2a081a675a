package script

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed" // for the view's helper
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/script/internal/wire"
	"github.com/arena/arena/registry"
	"github.com/arena/arena/widget"
)

// viewHelper goes before a script's view. It opens the document, so the view's own
// doctype, html and head tags may be there or not.
//
//go:embed assets/view.html
var viewHelper string

// module is one version of a tool's file.
type module struct {
	key        string // a hash of its name and sources
	program    *wire.Program
	descriptor registry.Descriptor
	types      []widget.Type
}

// declaration is a file's exported descriptor. It has only what a script may claim.
type declaration struct {
	Name, Description   string
	Parameters, Returns json.RawMessage
	Hints               struct {
		ReadOnly, Destructive, WidgetOnly bool
		WritesFile                        string
	}
	Widgets []struct {
		Name, Description string
		Props, State      json.RawMessage
		Tools             []string
		View              string
		ViewOptions       widget.View
	}
}

// load returns the present version of a file, which is known if nothing changed.
func (f *Folder) load(ctx context.Context, file string, known *module) (*module, *arenaerr.Error) {
	bundled := f.pool.do(ctx, &job{file: file, order: wire.Message{Op: wire.Bundle, Name: file, Text: f.options.Dir}})
	if bundled.Error != nil {
		return nil, bundled.Error
	}
	sources := bundled.Program.Sources
	bundled.Program.Sources = ""
	if trusted := f.options.Trusted; trusted != nil && !trusted(file, []byte(sources)) {
		return nil, wire.ErrorAt(arenaerr.Denied, file, 0, "not loaded, since it is not trusted as it is now: review it and trust it")
	}
	sum := sha256.Sum256([]byte(file + "\x00" + sources))
	m := &module{key: hex.EncodeToString(sum[:]), program: bundled.Program}
	if known != nil && known.key == m.key {
		return known, nil
	}
	described := f.pool.do(ctx, m.job(wire.Describe, nil))
	if described.Error != nil {
		return nil, described.Error
	}
	if err := m.declare(described.Data); err != nil {
		return nil, wire.ErrorAt(arenaerr.Configuration, file, 0, "its descriptor is wrong: "+err.Error())
	}
	return m, nil
}

func (m *module) job(op wire.Op, arguments json.RawMessage) *job {
	return &job{file: m.program.File, program: m.program, order: wire.Message{Op: op, Text: m.key, Data: arguments}}
}

func (m *module) declare(exported json.RawMessage) error {
	if !bytes.HasPrefix(exported, []byte("{")) {
		return errors.New("it must be an object")
	}
	var d declaration
	decoder := json.NewDecoder(bytes.NewReader(exported))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("%s cannot be a JSON %s", strings.ToLower(mismatch.Field), mismatch.Value)
		}
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	name := cmp.Or(d.Name, strings.TrimSuffix(m.program.File, path.Ext(m.program.File)))
	m.descriptor = registry.Descriptor{
		Name: name, Description: d.Description, Parameters: d.Parameters, Returns: d.Returns, Source: "script:" + name,
		Hints: registry.Hints{
			ReadOnly: d.Hints.ReadOnly, Destructive: d.Hints.Destructive, WidgetOnly: d.Hints.WidgetOnly,
			WritesFile: d.Hints.WritesFile, Timeout: noDeadline,
		},
	}
	for _, w := range d.Widgets {
		t := widget.Type{Name: w.Name, Description: w.Description, Props: w.Props, State: w.State, Tools: w.Tools, Source: m.descriptor.Source}
		if w.View != "" {
			t.View = &w.ViewOptions
			t.View.HTML = viewHelper + w.View
		}
		m.types = append(m.types, t)
	}
	return nil
}
