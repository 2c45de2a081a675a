package sessionlog

import (
	"context"
	"iter"
	"strings"

	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
)

const (
	// LargeBytes is the size from which an entry is kept as a blob, by hash.
	LargeBytes = 256 << 10
	// BlobKind starts the kind of a record whose data is the hash of its data.
	BlobKind = "blob/"
	// ImageReference starts what stands in the log for an image's data URI. The URI's hash follows.
	ImageReference = "arena-blob:"

	pageRecords = 512
	pageBytes   = 256 << 10
)

func (l *Log) encode(ctx context.Context, id string, e entry.Entry) (record store.Record, size int, err error) {
	record, err = entry.Encode(e)
	if size = len(record.Data); err != nil || size < LargeBytes {
		return record, size, err
	}
	hash, err := l.store.PutBlob(ctx, id, record.Data)
	record.Kind, record.Data = BlobKind+record.Kind, []byte(hash)
	return record, size, err
}

// page returns the next entries of a span, at least one unless the log ends, and
// whether it may go on. The span must have a Limit.
func (l *Log) page(ctx context.Context, id string, span store.Span) (entries []entry.Entry, more bool, err error) {
	span.MaxBytes = pageBytes
	records, err := l.store.Read(ctx, id, span)
	if err != nil {
		return nil, false, err
	}
	entries, size := make([]entry.Entry, 0, len(records)), 0
	for _, record := range records {
		size += len(record.Data)
		kind, large := strings.CutPrefix(record.Kind, BlobKind)
		if large {
			record.Kind = kind
			if record.Data, err = l.store.Blob(ctx, id, string(record.Data)); err != nil {
				return nil, false, err
			}
		}
		e, err := entry.Decode(record)
		if err != nil {
			return nil, false, err
		}
		if entries = append(entries, e); large {
			return entries, true, nil // a page holds one large entry at most
		}
	}
	return entries, len(records) == span.Limit || size >= pageBytes, nil
}

// Read yields the committed entries of a span, whose Limit counts them all. It
// holds one page in memory at a time.
func (l *Log) Read(ctx context.Context, id string, span store.Span) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		for next, read := span, 0; span.Limit == 0 || read < span.Limit; {
			if next.Limit = pageRecords; span.Limit > 0 {
				next.Limit = min(pageRecords, span.Limit-read)
			}
			entries, more, err := l.page(ctx, id, next)
			if err != nil {
				yield(entry.Entry{}, err)
			}
			for _, e := range entries {
				if !yield(e, nil) {
					return
				}
			}
			if !more {
				return
			}
			next.After, read = entries[len(entries)-1].Seq, read+len(entries)
		}
	}
}
