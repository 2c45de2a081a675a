package daemon

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

const maxWriteBytes = 5 << 20

// change is the body of a write or an edit.
type change struct {
	Path string `json:"path"`
	Hash string `json:"expectedHash"`

	Mode       string  `json:"mode"`
	Content    *string `json:"content"`
	BOM        *bool   `json:"bom"`
	Encoding   string  `json:"encoding"`
	LineEnding string  `json:"lineEnding"`

	OldText string  `json:"oldText"`
	NewText *string `json:"newText"`
}

func (f *Face) writing(apply func(target, change) (reply object, written []byte, err error)) route.Handler {
	return func(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
		place, err := f.named(r)
		if err == nil {
			err = checkTrust(place)
		}
		if err != nil {
			return err
		}
		var c change
		if err := httpjson.ReadUpTo(r, maxBodyBytes, &c); errors.Is(err, arenaerr.Limit) {
			return fileError(http.StatusRequestEntityTooLarge, "file_too_large", err.Error())
		} else if err != nil {
			return badParameter(err.Error())
		}
		t, err := f.locate(place, c.Path)
		if err != nil {
			return asFileError(err)
		}
		reply, written, err := apply(t, c)
		if err != nil {
			return asFileError(err)
		}
		reply["path"], reply["sizeBytes"], reply["hash"], reply["matchedIgnore"] = t.path, len(written), hashOf(written), t.matchedIgnore(false)
		reply["encoding"], reply["bom"], reply["lineEnding"] = "utf-8", bytes.HasPrefix(written, []byte(byteOrderMark)), lineEndingOf(written)
		if reply["created"] == true {
			return httpjson.Reply(w, http.StatusCreated, reply)
		}
		return httpjson.Reply(w, http.StatusOK, reply)
	}
}

func writeFile(t target, c change) (reply object, written []byte, err error) {
	switch encoding := strings.ToLower(c.Encoding); {
	case c.Content == nil || c.Mode != "create" && c.Mode != "replace":
		err = badParameter("a write needs content, and the mode create or replace")
	case encoding != "" && encoding != "utf-8" && encoding != "utf8", c.LineEnding != "" && c.LineEnding != "lf" && c.LineEnding != "crlf":
		err = badParameter("encoding is utf-8, and lineEnding is lf or crlf")
	case c.Mode == "replace":
		written, err = t.swap(c.Hash, maxWriteBytes, c.encode)
	default:
		if written, err = c.encode(nil); err == nil {
			err = t.Create(t.literal(), written)
		}
	}
	return object{"kind": "file_write", "mode": c.Mode, "created": c.Mode == "create"}, written, err
}

// encode returns the content with the mark and the line ending that were asked for,
// or else with those of the old file.
func (c change) encode(old []byte) ([]byte, error) {
	content, marked := strings.CutPrefix(*c.Content, byteOrderMark)
	marked = marked || bytes.HasPrefix(old, []byte(byteOrderMark))
	if c.BOM != nil {
		marked = *c.BOM
	}
	ending := c.LineEnding
	if ending == "" && bytes.IndexByte(old, '\n') >= 0 {
		ending = lineEndingOf(old)
	}
	if ending != "" {
		content = strings.ReplaceAll(content, "\r\n", "\n")
	}
	if ending == "crlf" {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if marked {
		content = byteOrderMark + content
	}
	if len(content) > maxWriteBytes {
		return nil, tooLarge(maxWriteBytes, "it is not written")
	}
	return []byte(content), nil
}

func editFile(t target, c change) (reply object, written []byte, err error) {
	if c.OldText == "" || c.NewText == nil {
		return nil, nil, badParameter("an edit needs an oldText that is not empty, and a newText")
	}
	written, err = t.swap(c.Hash, maxWindowBytes, func(old []byte) ([]byte, error) {
		at := bytes.Index(old, []byte(c.OldText))
		switch {
		case at < 0:
			return nil, fileError(http.StatusUnprocessableEntity, "text_not_found", "oldText is not in the file; line endings must match too")
		case at != bytes.LastIndex(old, []byte(c.OldText)):
			return nil, fileError(http.StatusUnprocessableEntity, "ambiguous_text_match", "oldText occurs more than once: include more of what surrounds it")
		case len(old)-len(c.OldText)+len(*c.NewText) > maxWriteBytes:
			return nil, tooLarge(maxWriteBytes, "it is not written")
		}
		return bytes.Replace(old, []byte(c.OldText), []byte(*c.NewText), 1), nil
	})
	return object{"kind": "file_edit", "replacements": 1}, written, err
}

// swap replaces a text of at most limit bytes, if it still has a hash.
func (t target) swap(hash string, limit int, rewrite func(old []byte) ([]byte, error)) (written []byte, err error) {
	if !regexp.MustCompile(`^sha256:[0-9a-f]{64}$`).MatchString(hash) {
		return nil, badParameter("expectedHash must be the hash that reading the file gave: sha256: and 64 lower-case hex digits")
	}
	if info, err := t.Stat(t.literal()); err == nil && !info.Mode().IsRegular() {
		return nil, badParameter(t.path + " is not a regular file")
	}
	_, err = t.Update(t.literal(), func(current io.Reader) ([]byte, error) {
		old, err := io.ReadAll(io.LimitReader(current, int64(limit)+1))
		switch {
		case err != nil:
			return nil, err
		case len(old) > limit:
			return nil, tooLarge(limit, "it cannot be changed this way")
		case hashOf(old) != hash:
			return nil, fileError(http.StatusConflict, "hash_mismatch", "the file has changed since it was read: read it again")
		}
		if err = checkText(old); err == nil {
			written, err = rewrite(old)
		}
		return written, err
	})
	return written, err
}
