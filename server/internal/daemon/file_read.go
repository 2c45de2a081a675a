package daemon

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"unicode/utf8"
)

const (
	maxWindowBytes     = 256 << 10
	defaultWindowBytes = 64 << 10
	maxWindowLines     = 2000
	anchorBytes        = 4096 // before a cursor, by which a changed file is noticed
	byteOrderMark      = "\uFEFF"
)

func hashOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func lineEndingOf(data []byte) string {
	if i := bytes.IndexByte(data, '\n'); i > 0 && data[i-1] == '\r' {
		return "crlf"
	}
	return "lf"
}

func checkText(data []byte) error {
	if bytes.IndexByte(data, 0) >= 0 || !utf8.Valid(data) {
		return fileError(http.StatusUnprocessableEntity, "binary_file", "the file is not UTF-8 text: read it as bytes")
	}
	return nil
}

func tooLarge(limit int, remedy string) error {
	return fileError(http.StatusRequestEntityTooLarge, "file_too_large", fmt.Sprintf("the file exceeds %d bytes: %s", limit, remedy))
}

// open returns a regular file, and its size.
func (t target) open() (*os.File, int64, error) {
	info, err := t.Stat(t.literal())
	if err != nil {
		return nil, 0, err
	} else if !info.Mode().IsRegular() {
		return nil, 0, badParameter(t.path + " is not a regular file")
	}
	file, err := t.Open(t.literal())
	return file, info.Size(), err
}

func readAt(file io.ReaderAt, offset, most int64) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(file, offset, most))
}

func readBytes(r *http.Request, t target) (object, error) {
	offset, offsetOK := number(r, "offset", 0, 0, 1<<53)
	most, mostOK := number(r, "maxBytes", defaultWindowBytes, 1, maxWindowBytes)
	if !offsetOK || !mostOK {
		return nil, badParameter(fmt.Sprintf("offset is a whole number from 0, and maxBytes one from 1 to %d", maxWindowBytes))
	}
	file, size, err := t.open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := readAt(file, min(offset, size), most)
	whole := offset == 0 && int64(len(data)) == size
	reply := object{
		"kind": "file_bytes", "offset": offset, "sizeBytes": size, "returnedBytes": len(data),
		"truncated": int64(len(data)) < size, "contentBase64": base64.StdEncoding.EncodeToString(data),
	}
	if whole {
		reply["hash"] = hashOf(data)
	}
	return reply, err
}

// window is the part of a text that a request asks for.
type window struct {
	maxBytes, line, lines int64
	cursor                string
	asked                 bool
}

func windowOf(r *http.Request) (w window, err error) {
	var bytesOK, lineOK, linesOK bool
	query := r.URL.Query()
	w.maxBytes, bytesOK = number(r, "maxBytes", maxWindowBytes, 1, maxWindowBytes)
	w.line, lineOK = number(r, "line", 1, 1, math.MaxInt64)
	w.lines, linesOK = number(r, "limit", math.MaxInt64, 1, maxWindowLines)
	w.cursor, w.asked = query.Get("cursor"), query.Has("maxBytes") || query.Has("line") || query.Has("limit") || query.Has("cursor")
	if !bytesOK || !lineOK || !linesOK {
		return w, badParameter(fmt.Sprintf("maxBytes is from 1 to %d, line from 1, and limit from 1 to %d", maxWindowBytes, maxWindowLines))
	} else if query.Has("cursor") && (query.Has("line") || w.cursor == "") {
		return w, badParameter("give the nextCursor of the window before, or a line, and not both")
	}
	return w, nil
}

func readText(r *http.Request, t target) (object, error) {
	w, err := windowOf(r)
	if err != nil {
		return nil, err
	}
	opened, size, err := t.open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	head, err := readAt(opened, 0, maxWindowBytes+1)
	if err != nil {
		return nil, err
	}
	bom := bytes.HasPrefix(head, []byte(byteOrderMark))
	reply := object{"kind": "file", "encoding": "utf-8", "bom": bom, "lineEnding": lineEndingOf(head), "matchedIgnore": t.matchedIgnore(false), "originalLineCount": nil}
	file := textFile{ReaderAt: opened, size: size}
	if bom {
		file.first = int64(len(byteOrderMark))
	}
	if len(head) <= maxWindowBytes { // read once, so that the hash is of what is returned
		file.ReaderAt, file.size = bytes.NewReader(head), int64(len(head))
		reply["hash"], reply["originalLineCount"] = hashOf(head), bytes.Count(head, []byte("\n"))+1
		err = checkText(head)
	} else if !w.asked {
		err = tooLarge(maxWindowBytes, "read it in windows, with maxBytes, line or limit")
	}
	if err != nil {
		return nil, err
	}
	return reply, file.fill(reply, w)
}

// textFile is a text that starts after its byte order mark.
type textFile struct {
	io.ReaderAt
	first, size int64
}

func (f textFile) fill(reply object, w window) error {
	start, err := f.start(w)
	if err != nil {
		return err
	}
	data, err := readAt(f, start, min(w.maxBytes+utf8.UTFMax, f.size-start))
	if err != nil {
		return err
	}
	content, used := cut(data, w)
	if err := checkText(content); err != nil {
		return err
	}
	next := start + int64(used)
	reply["content"], reply["returnedBytes"], reply["sizeBytes"] = string(content), len(content), f.size
	reply["truncated"], reply["hasMore"], reply["nextCursor"] = start > f.first || next < f.size, next < f.size, nil
	if next < f.size {
		reply["nextCursor"], err = f.cursor(next, f.size)
	}
	return err
}

// cut returns a window's content, which splits no character, and how many bytes it
// uses up. Those include the newline that a window of lines leaves out.
func cut(data []byte, w window) (content []byte, used int) {
	end := min(len(data), int(w.maxBytes))
	for back := 1; back < utf8.UTFMax && end > 0 && end < len(data) && !utf8.RuneStart(data[end]); back++ {
		end--
	}
	if end == 0 { // or the cursor would never move
		_, end = utf8.DecodeRune(data)
	}
	count := int64(0)
	for line := range bytes.Lines(data[:end]) {
		used += len(line)
		if count++; count == w.lines && used < len(data) && data[used-1] == '\n' {
			return data[:used-1], used
		}
	}
	return data[:end], end
}

func (f textFile) start(w window) (offset int64, err error) {
	if w.cursor != "" {
		return f.resume(w.cursor)
	}
	offset = f.first
	lines := bufio.NewReader(io.NewSectionReader(f, offset, f.size-offset))
	for line := int64(1); line < w.line; {
		piece, err := lines.ReadSlice('\n')
		switch offset += int64(len(piece)); {
		case err == nil:
			line++
		case errors.Is(err, io.EOF):
			return offset, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return 0, err
		}
	}
	return offset, nil
}

// cursor names an offset in a file of some size, by what lies around it. So it
// holds while the file only grows.
func (f textFile) cursor(offset, size int64) (string, error) {
	from := max(offset-anchorBytes, 0)
	around, err := readAt(f, from, min(offset+anchorBytes, size)-from)
	sum := sha256.Sum256(around)
	return fmt.Sprintf("%d-%d-%x", offset, size, sum[:12]), err
}

func (f textFile) resume(cursor string) (offset int64, err error) {
	var size int64
	if _, err := fmt.Sscanf(cursor, "%d-%d-", &offset, &size); err != nil || offset < 0 || offset > size || size > 1<<53 {
		return 0, badParameter("cursor must be the nextCursor of the window before")
	}
	now, err := f.cursor(offset, size)
	if err == nil && (now != cursor || f.size < size) {
		err = fileError(http.StatusConflict, "hash_mismatch", "the file has changed since that window was read: start again")
	}
	return offset, err
}
