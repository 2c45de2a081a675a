package store

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/arena/arena/runtime/store/internal/fault"
)

// Create implements [Catalog].
func (m *Memory) Create(ctx context.Context, session Session, records []Record) error {
	return m.locked(ctx, func() error {
		if session.ID == "" {
			return fault.NoID()
		}
		if _, taken := m.data.sessions[session.ID]; taken {
			return fault.Exists(session.ID)
		}
		created := &memorySession{blobs: map[string]struct{}{}}
		created.ID, created.Status = session.ID, Idle
		created.Created = toMillisecond(session.Created)
		created.Updated = created.Created
		if err := created.describe(session); err != nil {
			return err
		}
		if err := created.continuedBy(records); err != nil {
			return err
		}
		m.data.sessions[session.ID] = created
		m.appendLocked(created, records)
		return nil
	})
}

// Session implements [Catalog].
func (m *Memory) Session(ctx context.Context, id string) (found Session, err error) {
	err = m.withSession(ctx, id, func(session *memorySession) error {
		found = session.Session
		return nil
	})
	return found, err
}

// Update implements [Catalog].
func (m *Memory) Update(ctx context.Context, id string, change func(*Session) error) error {
	return m.withSession(ctx, id, func(session *memorySession) error {
		draft := session.Session
		draft.Attributes = map[string]json.RawMessage{}
		for key, value := range session.Attributes {
			draft.Attributes[key] = slices.Clone(value)
		}
		if err := change(&draft); err != nil {
			return err
		}
		return session.describe(draft)
	})
}

// describe takes over the fields that a caller may set.
func (s *memorySession) describe(from Session) error {
	if _, err := json.Marshal(from.Attributes); err != nil {
		return fault.Attributes(s.ID, err)
	}
	s.User, s.Title, s.Hidden, s.Attributes = from.User, from.Title, from.Hidden, maps.Clone(from.Attributes)
	return nil
}

// List implements [Catalog].
func (m *Memory) List(ctx context.Context, query Query) (sessions []Session, err error) {
	err = m.locked(ctx, func() error {
		for _, session := range m.data.sessions {
			if query.selects(session.Session) {
				sessions = append(sessions, session.Session)
			}
		}
		return nil
	})
	slices.SortFunc(sessions, listOrder)
	if query.Limit > 0 && len(sessions) > query.Limit {
		sessions = sessions[:query.Limit]
	}
	return sessions, err
}

func (q Query) selects(session Session) bool {
	place := Session{ID: q.BeforeID, Updated: toMillisecond(q.UpdatedBefore)}
	return (q.User == "" || q.User == session.User) &&
		(q.Status == "" || q.Status == session.Status) &&
		(q.WithHidden || !session.Hidden) &&
		(q.UpdatedBefore.IsZero() || listOrder(place, session) < 0)
}

func listOrder(a, b Session) int {
	return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.ID, a.ID))
}

// Delete implements [Catalog].
func (m *Memory) Delete(ctx context.Context, lease Lease) error {
	return m.locked(ctx, func() error {
		session, err := m.leasedLocked(lease)
		if err != nil {
			return err
		}
		for hash := range session.blobs {
			blob := m.data.blobs[hash]
			if blob.sessions--; blob.sessions == 0 {
				delete(m.data.blobs, hash)
			}
		}
		delete(m.data.sessions, session.ID)
		m.announceLocked(session.ID)
		return nil
	})
}
