package maintain_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/maintain"
	"github.com/arena/arena/runtime/store/postgres"
	"github.com/arena/arena/runtime/store/sqlite"
	"github.com/arena/arena/testing/pgtest"
)

const odd = "odd\x00\xff"

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func closing(t *testing.T, s store.Store) store.Store {
	t.Cleanup(func() { ok(s.Close()) })
	return s
}

// extend adds a few records of each class, and keeps the lease.
func extend(t *testing.T, s store.Store, id string) store.Lease {
	batch := store.Batch{Lease: must(s.Claim(t.Context(), id)), Status: store.Running}
	for i, class := range []store.Class{store.Milestone, store.Audit, store.Fragment, store.Fragment} {
		seq := batch.Lease.Head + int64(i) + 1
		batch.Records = append(batch.Records, store.Record{Seq: seq, Time: time.UnixMilli(seq), Class: class, Kind: odd, Data: bytes.Repeat([]byte{0}, i)})
	}
	ok(errors.Join(must(s.Commit(t.Context(), []store.Batch{batch}))...))
	return batch.Lease
}

func create(t *testing.T, s store.Store, id string) {
	ok(s.Create(t.Context(), store.Session{ID: id, Title: odd, Hidden: id == odd, Attributes: map[string]json.RawMessage{"k": []byte("1")}}, nil))
}

// contents is all that the contract shows of a store.
func contents(t *testing.T, s store.Store, hashes []string) (all []any) {
	ctx := t.Context()
	for _, session := range must(s.List(ctx, store.Query{WithHidden: true})) {
		all = append(all, session, must(s.Read(ctx, session.ID, store.Span{})))
	}
	for _, hash := range hashes {
		all = append(all, must(s.Blob(ctx, odd, hash)))
	}
	return append(all, must(s.Audit(ctx, store.AuditQuery{})), must(s.Setting(ctx, odd)) != nil)
}

func TestEverythingSurvivesARoundTrip(t *testing.T) {
	ctx, dir, url := t.Context(), t.TempDir(), pgtest.Start(t).NewDatabase(t)
	original := closing(t, must(sqlite.Open(ctx, filepath.Join(dir, "original"), sqlite.Options{})))
	for _, id := range []string{odd, "reused", "deleted"} {
		create(t, original, id)
		extend(t, original, id)
	}
	ok(original.Delete(ctx, extend(t, original, "reused")))
	create(t, original, "reused")
	must(original.Commit(ctx, []store.Batch{{Lease: extend(t, original, "reused"), Release: true}}))
	create(t, original, "newest")
	ok(original.Delete(ctx, extend(t, original, "newest")))
	ok(original.Delete(ctx, extend(t, original, "deleted")))
	extend(t, original, odd)
	hashes := []string{must(original.PutBlob(ctx, odd, nil)), must(original.PutBlob(ctx, odd, []byte(odd)))}
	ok(original.Post(ctx, odd, []byte(odd)))
	ok(original.UpdateSetting(ctx, odd, func([]byte) ([]byte, error) { return []byte{}, nil }))
	want := contents(t, original, hashes)

	copied := closing(t, must(postgres.Open(ctx, url, postgres.Options{})))
	pgtest.Exec(t, url, `CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.time := 0; RETURN NEW; END';
		CREATE TRIGGER spoil BEFORE INSERT ON arena.records FOR EACH ROW EXECUTE FUNCTION spoil()`)
	if _, err := maintain.Copy(ctx, original, copied); !errors.Is(err, arenaerr.Corrupt) {
		t.Fatalf("a copy that was spoiled on its way gave %v", err)
	}
	pgtest.Exec(t, url, "DROP TRIGGER spoil ON arena.records")
	must(maintain.Copy(ctx, original, copied))
	must(maintain.Backup(ctx, copied, filepath.Join(dir, "backup")))
	restored := closing(t, must(sqlite.Open(ctx, filepath.Join(dir, "backup"), sqlite.Options{})))

	for name, s := range map[string]store.Store{"copy": copied, "backup": restored} {
		same := func(what string, got, want any) {
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s of the %s (-want +got):\n%s", what, name, diff)
			}
		}
		same("the contents", contents(t, s, hashes), want)
		same("the orphans", must(s.Orphans(ctx)), []string{odd})
		before := must(s.Audit(ctx, store.AuditQuery{}))
		ok(s.Post(ctx, odd, []byte("later")))
		same("the letters", must(s.Take(ctx, extend(t, s, odd))), [][]byte{[]byte(odd), []byte("later")})
		create(t, s, "new")
		extend(t, s, "new")
		after := must(s.Audit(ctx, store.AuditQuery{}))
		same("the audit trail, once it has grown", after[:len(after)-2], before)
	}
}

func TestCheckFindsTheMissingImageOfEveryMessage(t *testing.T) {
	s := closing(t, must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "store"), sqlite.Options{})))
	message := model.Message{Role: model.User, Parts: []model.Part{{Image: "arena-blob:lost"}}}
	input := entry.Input{Message: message}
	var records []store.Record
	var want, got []string
	for i, body := range []entry.Body{
		entry.MessageAdded{Message: message}, entry.TurnStarted{Message: message}, entry.Queued{Input: input}, entry.Delivered{Input: input},
	} {
		records = append(records, must(entry.Encode(entry.Entry{Seq: int64(i + 1), Body: body})))
		want = append(want, fmt.Sprintf(`session "a": entry %d needs blob lost, which is missing`, i+1))
	}
	ok(s.Create(t.Context(), store.Session{ID: "a"}, records))
	must(maintain.Check(t.Context(), s, func(problem string) { got = append(got, problem) }))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the problems (-want +got):\n%s", diff)
	}
}
