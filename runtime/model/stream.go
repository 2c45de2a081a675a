package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	readSize    = 16 << 10
	firstBuffer = 4 << 10  // it grows for a longer line
	maxEvent    = 16 << 20 // one line, one event, or a whole reply in plain JSON
)

// decoder turns a wire's chunks, each valid JSON, into a reply.
type decoder interface {
	chunk(data string) error
	finish() (Reply, error)
}

// readReply reads a response's body, which holds server-sent events or one JSON
// document. The body itself tells which: servers get the content type wrong.
func readReply(body io.Reader, reply *assembler, chunks decoder) (Reply, error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(make([]byte, firstBuffer), maxEvent)
	lines.Split(new(lineSplitter).split)
	events := eventReader{reply: reply, chunks: chunks}
	for first := true; !events.done && !reply.closed && lines.Scan(); first = false {
		line := lines.Bytes()
		if first {
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		if err := events.line(line); err != nil {
			return Reply{}, err
		}
	}
	if err := events.end(lines.Err()); err != nil {
		return Reply{}, err
	}
	return chunks.finish()
}

// lineSplitter ends a line at LF, CRLF or CR, without waiting to see what follows a CR.
type lineSplitter struct {
	afterCR  bool
	searched int // so that a long line is not searched again after each read
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if s.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := max(start, s.searched)
	end := len(data)
	if i := bytes.IndexByte(data[from:], '\n'); i >= 0 {
		end = from + i
	}
	if i := bytes.IndexByte(data[from:end], '\r'); i >= 0 {
		end = from + i
	}
	switch {
	case end < len(data):
		*s = lineSplitter{afterCR: data[end] == '\r'}
		return end + 1, data[start:end], nil
	case atEOF && start < end:
		*s = lineSplitter{}
		return end, data[start:], nil
	}
	s.searched = end
	return 0, nil, nil
}

// eventReader turns lines into chunks for an assembler.
type eventReader struct {
	reply  *assembler
	chunks decoder
	name   string // of the current event
	data   []byte // its data lines so far
	stray  []byte // lines that are no field of an event
	done   bool
}

func (e *eventReader) line(line []byte) error {
	if len(line) == 0 {
		return e.endEvent()
	}
	field, value, _ := bytes.Cut(line, []byte{':'})
	switch string(field) {
	case "data":
		if taken, err := e.wholeData(bytes.TrimSpace(value)); taken {
			return err
		}
		e.data = append(append(e.data, value...), '\n')
	case "event":
		e.name = string(bytes.TrimSpace(value))
	case "error":
		return providerFailure(string(value))
	case "", "id", "retry":
	default:
		e.stray = append(append(e.stray, line...), '\n')
	}
	if len(e.data)+len(e.stray) > maxEvent {
		return eventTooLarge()
	}
	return nil
}

// wholeData takes a data line that is complete by itself. It needs no blank line
// after it, and some servers send none.
func (e *eventReader) wholeData(data []byte) (taken bool, err error) {
	if len(e.data) > 0 {
		return false, nil
	}
	if e.name == "error" && validJSON(string(data)) {
		return true, providerFailure(string(data))
	}
	if taken, err := e.reply.repeat(data); taken {
		return true, err
	}
	if text := string(data); text == "[DONE]" || validJSON(text) {
		return true, e.dispatch(text, true)
	}
	return false, nil
}

func (e *eventReader) endEvent() (err error) {
	if text := string(bytes.TrimSpace(e.data)); text != "" {
		err = e.dispatch(text, validJSON(text))
	}
	e.name, e.data = "", e.data[:0]
	return err
}

func (e *eventReader) dispatch(text string, valid bool) error {
	switch {
	case e.name == "error":
		return providerFailure(text)
	case text == "[DONE]":
		e.done = true
		return nil
	case e.name != "" && e.name != "message" && !strings.HasPrefix(text, "{"):
		return nil // other events, such as ping, hold what they like
	case !valid:
		return broken("the stream holds a chunk that is not JSON: %s", text)
	}
	return e.chunks.chunk(text)
}

// end decides whether a stream that stopped, with this error or none, is a whole reply.
func (e *eventReader) end(readErr error) error {
	if errors.Is(readErr, bufio.ErrTooLong) {
		return eventTooLarge()
	}
	if readErr == nil {
		if err := e.endEvent(); err != nil {
			return err
		}
	}
	// Stray lines are a reply in plain JSON, or an error written into the stream.
	stray := string(bytes.TrimSpace(e.stray))
	isJSON := validJSON(stray)
	if isJSON {
		if err := e.chunks.chunk(stray); err != nil {
			return err
		}
	}
	if e.reply.whole(e.done, isJSON) {
		return nil
	}
	if silent, ok := errors.AsType[*failure](readErr); ok {
		return silent
	}
	switch {
	case readErr != nil:
		return broken("the stream broke before the reply was complete: %v", readErr)
	case e.reply.started || (!isJSON && strings.HasPrefix(stray, "{")):
		return broken("the stream ended before the reply was complete")
	case stray == "":
		return broken("the response holds no reply")
	}
	return &failure{message: "the response is no chat completion, so check the base URL: " + stray}
}

func eventTooLarge() *failure {
	return tooLarge("the response holds a chunk of more than %d MiB", maxEvent>>20)
}

// validJSON gives long text to encoding/json, which limits nesting. gjson is
// several times faster but recurses without a limit.
func validJSON(text string) bool {
	if len(text) > 10_000 {
		return json.Valid([]byte(text))
	}
	return gjson.Valid(text)
}

func isJSONObject(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && validJSON(text)
}
