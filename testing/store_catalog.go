package arenatest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

func (s storeSuite) create() {
	a, b := s.open(), s.open()
	want := store.Session{
		ID: `'; DROP "x" % é`, User: "u", Title: "Straße 🙂", Hidden: true, Status: store.Idle,
		Created: storeTime(0), Updated: storeTime(2),
		Attributes: map[string]json.RawMessage{"chat": json.RawMessage(`{"n":12345678901234567890}`)},
	}
	records := storeRecords(1, store.Milestone, store.Audit, store.Fragment, store.Fragment)
	records[3].Data, records[3].Turn = nil, ""

	given, givenRecords := want, slices.Clone(records)
	given.Status, given.Updated = store.Running, storeTime(99)
	given.Created = given.Created.Add(300 * time.Microsecond)
	givenRecords[1].Time = givenRecords[1].Time.Add(300 * time.Microsecond)
	a.ok(a.Create(a.ctx, given, givenRecords))

	b.same("the session", b.session(want.ID), want)
	b.same("its records", b.read(want.ID, store.Span{}), records)
	b.same("the head", b.claim(want.ID).Head, int64(4))

	a.ok(a.Create(a.ctx, store.Session{ID: "empty", Created: storeTime(7)}, nil))
	b.same("Updated without records", b.session("empty").Updated, storeTime(7))
}

func (s storeSuite) createIsAllOrNothing() {
	p := s.open()
	p.ok(p.Create(p.ctx, store.Session{ID: "taken", Title: "first"}, nil))
	audit := storeRecords(1, store.Audit)
	p.fails("a taken id", p.Create(p.ctx, store.Session{ID: "taken", Title: "second"}, audit), arenaerr.Conflict)
	p.fails("no id", p.Create(p.ctx, store.Session{}, audit), arenaerr.Validation)
	p.fails("records from 2", p.Create(p.ctx, store.Session{ID: "new"}, storeRecords(2, store.Audit)), arenaerr.Conflict)
	p.fails("a hole", p.Create(p.ctx, store.Session{ID: "new"}, slices.Concat(audit, storeRecords(3, store.Audit))), arenaerr.Conflict)
	broken := store.Session{ID: "new", Attributes: map[string]json.RawMessage{"k": json.RawMessage("{")}}
	p.fails("an attribute that is no JSON", p.Create(p.ctx, broken, audit), arenaerr.Validation)

	p.same("the sessions", p.listed(store.Query{}), []string{"taken"})
	p.same("the title", p.session("taken").Title, "first")
	p.same("the audit trail", p.audited(store.AuditQuery{}), []store.AuditRecord{})
}

func (s storeSuite) update() {
	a, b := s.open(), s.open()
	lease := a.begin("s")
	a.commit(store.Batch{Lease: lease, Records: storeRecords(1, store.Milestone), Status: store.Running})
	b.ok(b.Update(b.ctx, "s", func(session *store.Session) error {
		session.User, session.Title, session.Hidden = "u", "named", true
		session.Attributes["k"] = json.RawMessage("1")
		session.ID, session.Status, session.Created, session.Updated = "other", store.Waiting, storeTime(8), storeTime(9)
		return nil
	}))
	want := store.Session{
		ID: "s", User: "u", Title: "named", Hidden: true, Status: store.Running, Created: storeTime(0), Updated: storeTime(1),
		Attributes: map[string]json.RawMessage{"k": json.RawMessage("1")},
	}
	a.same("the session", a.session("s"), want)

	refusal := errors.New("no")
	b.fails("an error from change", b.Update(b.ctx, "s", func(session *store.Session) error {
		session.Title, session.Attributes["k"][0] = "lost", '2'
		return refusal
	}), refusal)
	b.fails("an attribute that is no JSON", b.Update(b.ctx, "s", func(session *store.Session) error {
		session.Title, session.Attributes["k"] = "lost", json.RawMessage("{")
		return nil
	}), arenaerr.Validation)
	a.commit(store.Batch{Lease: lease, Title: "lost", Release: true})
	a.same("the session after failed updates and a release", a.session("s"), want)
}

func (s storeSuite) updatesDoNotInterleave() {
	const rounds = 20
	a, b := s.open(), s.open()
	a.begin("s")
	increment := func(old []byte) ([]byte, error) {
		n, _ := strconv.Atoi(string(old)) // none is zero
		return []byte(strconv.Itoa(n + 1)), nil
	}
	var group errgroup.Group
	for _, p := range []storeProcess{a, a, b, b} {
		group.Go(func() (err error) {
			for range rounds {
				err = errors.Join(err, p.UpdateSetting(p.ctx, "n", increment),
					p.Update(p.ctx, "s", func(session *store.Session) (err error) {
						session.Attributes["n"], err = increment(session.Attributes["n"])
						return err
					}))
			}
			return err
		})
	}
	a.ok(group.Wait())
	a.same("the attribute", string(a.session("s").Attributes["n"]), strconv.Itoa(4*rounds))
	a.same("the setting", string(a.setting("n")), strconv.Itoa(4*rounds))
}

func (p storeProcess) listed(query store.Query) (ids []string) {
	p.t.Helper()
	sessions, err := p.List(p.ctx, query)
	p.ok(err)
	for _, session := range sessions {
		p.same("a listed session", session, p.session(session.ID))
		ids = append(ids, session.ID)
	}
	return ids
}

func (s storeSuite) list() {
	a, b := s.open(), s.open()
	for _, row := range []struct {
		id, user       string
		updated        int64
		status         store.Status
		hidden, leased bool
	}{
		{"a", "u", 50, store.Running, false, true},
		{"b", "v", 30, store.Idle, false, false},
		{"c", "u", 30, store.Waiting, false, true},
		{"d", "u", 30, store.Waiting, false, false},
		{"e", "", 40, store.Idle, true, false},
		{"f", "u", 20, store.Waiting, true, true},
		{"g", "u", 10, store.Idle, false, false},
		{"h", "v", 60, store.Idle, false, true},
		{"i", "v", 5, store.Waiting, true, false},
	} {
		a.ok(a.Create(a.ctx, store.Session{ID: row.id, User: row.user, Hidden: row.hidden, Created: storeTime(0)}, nil))
		records := storeRecords(1, store.Milestone)
		records[0].Time = storeTime(row.updated)
		a.commit(store.Batch{Lease: a.claim(row.id), Records: records, Status: row.status, Release: !row.leased})
	}
	for query, want := range map[store.Query]string{
		{}:                                        "hadcbg",
		{WithHidden: true}:                        "haedcbfgi",
		{User: "u"}:                               "adcg",
		{User: "u", WithHidden: true}:             "adcfg",
		{User: "nobody"}:                          "",
		{Status: store.Idle}:                      "hbg",
		{Status: store.Running}:                   "a",
		{Status: store.Waiting}:                   "dc",
		{User: "v", Status: store.Idle}:           "hb",
		{UpdatedBefore: storeTime(30)}:            "g",
		{UpdatedBefore: storeTime(31), User: "v"}: "b",
		{Status: store.Waiting, WithHidden: true}: "dcfi",
		{Status: store.Waiting, WithHidden: true, User: "v"}: "i",
	} {
		b.same(fmt.Sprintf("List(%+v)", query), strings.Join(b.listed(query), ""), want)
		query.Limit = 2
		for page := range slices.Chunk(strings.Split(want, ""), query.Limit) {
			b.same(fmt.Sprintf("List(%+v)", query), b.listed(query), page)
			last := b.session(page[len(page)-1])
			query.UpdatedBefore, query.BeforeID = last.Updated, last.ID
		}
		b.same("the page after the last", b.listed(query), []string{})
	}
}

func (s storeSuite) delete() {
	a, b := s.open(), s.open()
	lease, kept := a.begin("s"), a.begin("kept")
	records := storeRecords(1, store.Milestone, store.Audit, store.Fragment)
	a.commit(store.Batch{Lease: lease, Records: records}, store.Batch{Lease: kept, Records: records})
	a.ok(a.Post(a.ctx, "s", []byte("letter")))
	own, shared := a.put("s", []byte("own")), a.put("s", []byte("shared"))
	a.put("kept", []byte("shared"))

	a.ok(a.Delete(a.ctx, lease))
	_, err := b.Session(b.ctx, "s")
	b.fails("a deleted session", err, arenaerr.NotFound)
	b.same("the sessions", b.listed(store.Query{}), []string{"kept"})
	b.same("the other session's records", b.read("kept", store.Span{}), records)
	b.same("the shared blob", string(b.blob("kept", shared)), "shared")
	b.same("the audit records left", len(b.audited(store.AuditQuery{Session: "s"})), 1)
	a.holdsNot("the lease of a deleted session", lease)

	again := a.begin("s")
	a.holdsNot("the lease of an earlier session with that id", lease)
	a.same("the head under a reused id", again.Head, int64(0))
	a.same("the records under a reused id", a.read("s", store.Span{}), []store.Record{})
	a.same("the letters under a reused id", a.take(again), []string{})
	_, err = a.Blob(a.ctx, "s", own)
	a.fails("a blob under a reused id", err, arenaerr.NotFound)
}
