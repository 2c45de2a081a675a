// Package jsonout writes JSON piece by piece, so that a history of any length
// passes through a buffer of one size.
package jsonout

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/history"
	"github.com/arena/arena/runtime/model"
)

const bufferBytes = 32 << 10

// Writer is a borrowed buffer. It keeps its first failure for [Write] to return,
// and writes nothing after it.
type Writer struct {
	buffer  *bufio.Writer
	encoder *json.Encoder
	err     error
}

var writers = sync.Pool{New: func() any {
	w := &Writer{buffer: bufio.NewWriterSize(nil, bufferBytes)}
	w.encoder = json.NewEncoder(oneLine{w})
	w.encoder.SetEscapeHTML(false)
	return w
}}

// Write lends fill a Writer on out. If fill fails, what is still buffered is dropped.
func Write(out io.Writer, fill func(*Writer) error) error {
	w := writers.Get().(*Writer)
	defer func() {
		w.buffer.Reset(nil)
		w.err = nil
		writers.Put(w)
	}()
	w.buffer.Reset(out)
	if err := fill(w); err != nil {
		return err
	}
	if w.err != nil {
		return w.err
	}
	return w.buffer.Flush()
}

// Raw writes text as it is.
func (w *Writer) Raw(text string) {
	if w.err == nil {
		_, w.err = w.buffer.WriteString(text)
	}
}

// Value writes one JSON value, on one line.
func (w *Writer) Value(value any) {
	if w.err != nil {
		return
	}
	if err := w.encoder.Encode(value); err != nil {
		w.err = arenaerr.Internal.Errorf("encoding a reply: %w", err)
	}
}

// Messages writes a history as an array. If it cannot be read to its end, the
// array is closed after the last good message, and the error is returned.
func (w *Writer) Messages(messages iter.Seq2[model.Message, error]) error {
	w.Raw("[")
	defer w.Raw("]")
	separator := ""
	for message, err := range messages {
		if err != nil || w.err != nil {
			return err
		}
		w.Raw(separator)
		w.Value(history.From(message))
		separator = ","
	}
	return nil
}

// oneLine drops the encoder's closing newline. It hides failures from the
// encoder, which would remember them for the Writer's next borrower.
type oneLine struct{ w *Writer }

func (o oneLine) Write(p []byte) (int, error) {
	_, o.w.err = o.w.buffer.Write(bytes.TrimSuffix(p, []byte("\n")))
	return len(p), nil
}
