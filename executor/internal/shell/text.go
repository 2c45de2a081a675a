package shell

import (
	"io"

	"github.com/arena/arena/executor/workspace"
)

// Text passes on a program's output as valid UTF-8 in whole characters, with the
// workspace under the name that the model knows.
type Text struct {
	home mapping
	to   io.StringWriter
	held []byte // the end, where what follows decides how it reads
}

// NewText returns a writer for one stream of a program in w.
func NewText(w *workspace.Workspace, to io.StringWriter) *Text {
	return &Text{home: mappingOf(w), to: to}
}

func (t *Text) Write(p []byte) (int, error) {
	t.held = append(t.held, p...)
	t.pass(t.home.settled(t.held))
	return len(p), nil
}

// Flush passes on what was held back, once the stream has ended.
func (t *Text) Flush() { t.pass(len(t.held)) }

func (t *Text) pass(n int) {
	_, _ = t.to.WriteString(t.home.readable(string(t.held[:n])))
	t.held = append(t.held[:0], t.held[n:]...)
}

// Readable returns a program's whole output as [Text] would pass it on.
func Readable(w *workspace.Workspace, output string) string { return mappingOf(w).readable(output) }
