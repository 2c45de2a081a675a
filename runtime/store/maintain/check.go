package maintain

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/internal/sessionlog"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/internal/dump"
	"github.com/arena/arena/widget"
)

// Check reads a whole store and calls found with each problem, in words: a fault
// of the database, a hole in a log, an entry that does not decode, a blob that is
// missing or altered. An error means that it could not look. It keeps a few
// words in memory for each session and blob.
func Check(ctx context.Context, s store.Store, found func(problem string)) (Totals, error) {
	source, err := whole(s)
	if err != nil {
		return Totals{}, err
	}
	c := checker{ctx: ctx, store: s, found: found, logs: map[int64]*checkedLog{}, blobs: map[string]bool{}}
	read := ledger{}
	err = source.Dump(ctx, func(snapshot dump.Snapshot) error {
		for _, step := range []struct {
			table dump.Table
			check func(row []any) error
		}{
			{dump.Faults, c.fault}, {dump.Sessions, c.session}, {dump.Deletions, c.deletion}, {dump.Blobs, c.blob},
			{dump.SessionBlobs, c.link}, {dump.Records, c.record}, {dump.Settings, func([]any) error { return nil }},
		} {
			for row, err := range read.tally(snapshot)(step.table) {
				if err == nil {
					err = step.check(row)
				}
				if errors.Is(err, arenaerr.Corrupt) {
					found(err.Error())
				} else if err != nil {
					return err
				}
			}
		}
		return nil
	})
	return read.totals(), err
}

// checker's methods each take a row, and return its problem with the code Corrupt.
type checker struct {
	ctx   context.Context
	store store.Store
	found func(string)
	logs  map[int64]*checkedLog // by the session's key
	blobs map[string]bool       // the hashes that are stored
}

type checkedLog struct {
	id      string
	deleted bool
	last    int64
	blobs   map[string]bool // the hashes that the session may read
}

func text(value any) string { return string(value.([]byte)) }

func (c *checker) fault(row []any) error { return arenaerr.Corrupt.Errorf("%s", text(row[0])) }

func (c *checker) session(row []any) error {
	c.logs[row[0].(int64)] = &checkedLog{id: text(row[1]), blobs: map[string]bool{}}
	if err := json.Unmarshal(row[8].([]byte), new(map[string]json.RawMessage)); err != nil {
		return arenaerr.Corrupt.Errorf("session %q: its attributes are damaged: %w", text(row[1]), err)
	}
	return nil
}

func (c *checker) deletion(row []any) error {
	c.logs[row[0].(int64)] = &checkedLog{id: text(row[1]), deleted: true}
	return nil
}

func (c *checker) blob(row []any) error {
	hash := text(row[0])
	c.blobs[hash] = true
	if fmt.Sprintf("%x", sha256.Sum256(row[1].([]byte))) != hash {
		return arenaerr.Corrupt.Errorf("blob %s is altered", hash)
	}
	return nil
}

func (c *checker) link(row []any) error {
	log, hash := c.logs[row[0].(int64)], text(row[1])
	if log == nil || log.deleted {
		return arenaerr.Corrupt.Errorf("blob %s belongs to a session that is missing", hash)
	}
	log.blobs[hash] = true
	if !c.blobs[hash] {
		return arenaerr.Corrupt.Errorf("session %q: blob %s is missing", log.id, hash)
	}
	return nil
}

func (c *checker) record(row []any) error {
	key, record := row[1].(int64), store.Record{Seq: row[2].(int64), Kind: text(row[5]), Data: row[7].([]byte)}
	log := c.logs[key]
	if log == nil {
		c.logs[key] = &checkedLog{id: fmt.Sprint("#", key), deleted: true} // so that it is said once
		return arenaerr.Corrupt.Errorf("session #%d has records, but is missing from the catalog", key)
	}
	if !log.deleted && record.Seq != log.last+1 {
		c.found(fmt.Sprintf("session %q: its log has a hole: record %d follows %d", log.id, record.Seq, log.last))
	}
	log.last = record.Seq
	err := c.entry(log, record)
	if errors.Is(err, arenaerr.Corrupt) {
		return arenaerr.Corrupt.Errorf("session %q: %w", log.id, err)
	}
	return err
}

func (c *checker) entry(log *checkedLog, record store.Record) (err error) {
	if kind, large := strings.CutPrefix(record.Kind, sessionlog.BlobKind); large {
		hash := string(record.Data)
		if err := log.has(record.Seq, hash); err != nil {
			return err
		}
		record.Kind = kind
		if record.Data, err = c.store.Blob(c.ctx, log.id, hash); errors.Is(err, arenaerr.NotFound) {
			return nil // reported already, or its session has just been deleted
		} else if err != nil {
			return err
		}
	}
	decoded, err := entry.Decode(record)
	if err != nil {
		return err
	}
	return log.has(record.Seq, references(decoded.Body)...)
}

func (l *checkedLog) has(seq int64, hashes ...string) error {
	for _, hash := range hashes {
		if !l.blobs[hash] {
			return arenaerr.Corrupt.Errorf("entry %d needs blob %s, which is missing", seq, hash)
		}
	}
	return nil
}

// references returns the hashes of the blobs that an entry names.
func references(body entry.Body) (hashes []string) {
	var images []string
	var message model.Message
	var view *widget.View
	switch body := body.(type) {
	case entry.MessageAdded:
		message = body.Message
	case entry.TurnStarted:
		message = body.Message
	case entry.Queued:
		message = body.Message
	case entry.Delivered:
		message = body.Message
	case entry.StepEnded:
		message = body.Message
	case entry.CallEnded:
		images = body.Images
	case entry.WidgetMounted:
		view = body.Config.View
	case entry.WidgetUpdated:
		view = body.Config.View
	}
	for _, part := range message.Parts {
		images = append(images, part.Image)
	}
	for _, image := range images {
		if hash, stored := strings.CutPrefix(image, sessionlog.ImageReference); stored {
			hashes = append(hashes, hash)
		}
	}
	if view != nil && view.Hash != "" {
		hashes = append(hashes, view.Hash)
	}
	return hashes
}
