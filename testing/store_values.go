package arenatest

import (
	"bytes"
	"encoding/json"
	"errors"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

func (p storeProcess) take(lease store.Lease) (texts []string) {
	p.t.Helper()
	letters, err := p.Take(p.ctx, lease)
	p.ok(err)
	for _, letter := range letters {
		texts = append(texts, string(letter))
	}
	return texts
}

func (s storeSuite) inbox() {
	a, b := s.open(), s.open()
	lease, other := a.begin("s"), a.begin("other")
	letters := []string{"z", "", "\x00\xff", "a", "a"}
	for _, letter := range letters {
		b.ok(b.Post(b.ctx, "s", []byte(letter)))
	}
	b.holdsNot("another process's lease", lease)
	a.same("another session's letters", a.take(other), []string{})
	a.same("the letters", a.take(lease), letters)
	a.same("the letters, taken again", a.take(lease), []string{})

	a.ok(a.Post(a.ctx, "s", []byte("before the release")))
	a.commit(store.Batch{Lease: lease, Release: true})
	a.ok(a.Post(a.ctx, "s", []byte("after it")))
	b.same("the next owner's letters", b.take(b.claim("s")), []string{"before the release", "after it"})
}

func (p storeProcess) put(id string, data []byte) string {
	p.t.Helper()
	hash, err := p.PutBlob(p.ctx, id, data)
	p.ok(err)
	return hash
}

func (p storeProcess) blob(id, hash string) []byte {
	p.t.Helper()
	data, err := p.Blob(p.ctx, id, hash)
	p.ok(err)
	return data
}

func (s storeSuite) blobs() {
	a, b := s.open(), s.open()
	a.begin("s")
	a.begin("other")
	const hash = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	a.same("the hash", a.put("s", []byte("abc")), hash)
	b.same("the hash, put again", b.put("s", []byte("abc")), hash)
	_, err := a.Blob(a.ctx, "other", hash)
	a.fails("another session's blob", err, arenaerr.NotFound)
	_, err = a.Blob(a.ctx, "s", "no hash")
	a.fails("an unknown hash", err, arenaerr.NotFound)

	for _, data := range [][]byte{nil, []byte("abc"), bytes.Repeat([]byte{0, 0xff, 7}, 1<<18)} {
		if got := b.blob("s", a.put("s", data)); !bytes.Equal(got, data) {
			s.Errorf("a blob of %d bytes came back changed, with %d", len(data), len(got))
		}
	}
}

func (p storeProcess) setting(key string) []byte {
	p.t.Helper()
	value, err := p.Setting(p.ctx, key)
	p.ok(err)
	return value
}

func (s storeSuite) settings() {
	a, b := s.open(), s.open()
	identical := func(x, y []byte) bool { return bytes.Equal(x, y) && (x == nil) == (y == nil) }
	var want []byte
	for _, next := range [][]byte{[]byte("one"), {}, nil, nil, []byte("\x00two")} {
		a.ok(a.UpdateSetting(a.ctx, "key", func(old []byte) ([]byte, error) {
			if !identical(old, want) {
				s.Errorf("change was given %#v, want %#v", old, want)
			}
			return next, nil
		}))
		want = next
		if got := b.setting("key"); !identical(got, want) {
			s.Errorf("the setting is %#v, want %#v", got, want)
		}
	}
	refusal := errors.New("no")
	err := a.UpdateSetting(a.ctx, "key", func([]byte) ([]byte, error) { return []byte("lost"), refusal })
	a.fails("an error from change", err, refusal)
	b.same("the setting after a failed update", b.setting("key"), want)
	b.same("another key is unset", b.setting("KEY") == nil, true)
}

func (s storeSuite) stringsAreBytes() {
	const odd = "a\x00\xff\\x41"
	p := s.open()
	p.begin("a")
	attributes := map[string]json.RawMessage{"k\x00": json.RawMessage("\"\\u0000\xff\"")}
	p.ok(p.Create(p.ctx, store.Session{ID: odd, User: odd, Created: storeTime(0), Attributes: attributes}, nil))
	records := storeRecords(1, store.Audit)
	records[0].Kind, records[0].Turn = odd, odd
	p.commit(store.Batch{Lease: p.claim(odd), Records: records, Title: odd})
	p.same("the session", p.session(odd), store.Session{
		ID: odd, User: odd, Title: odd, Status: store.Idle, Created: storeTime(0), Updated: storeTime(1), Attributes: attributes,
	})
	p.same("its records", p.read(odd, store.Span{}), records)
	p.same("its user's sessions", p.listed(store.Query{User: odd}), []string{odd})
	p.same("its audit record", p.audited(store.AuditQuery{Session: odd})[0].Session, odd)
	_, err := p.Blob(p.ctx, odd, odd)
	p.fails("such a hash", err, arenaerr.NotFound)
	p.ok(p.UpdateSetting(p.ctx, odd, func([]byte) ([]byte, error) { return []byte(odd), nil }))
	p.same("the settings", []string{string(p.setting(odd)), string(p.setting("a"))}, []string{odd, ""})
}
