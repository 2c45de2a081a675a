package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/arena/arena/runtime/store/internal/fault"
)

// Claim implements [Log].
func (m *Memory) Claim(ctx context.Context, id string) (lease Lease, err error) {
	err = m.withSession(ctx, id, func(session *memorySession) error {
		if owner := session.owner; owner != nil && owner != m && !owner.closed {
			return fault.Owned(id)
		}
		m.data.epoch++
		session.owner, session.epoch = m, m.data.epoch
		lease = Lease{Session: id, Epoch: session.epoch, Head: int64(len(session.records))}
		return nil
	})
	return lease, err
}

// Commit implements [Log].
func (m *Memory) Commit(ctx context.Context, batches []Batch) (refused []error, err error) {
	err = m.locked(ctx, func() error {
		written := make(map[string]bool, len(batches))
		for i, batch := range batches {
			if err := m.writeLocked(batch, written); err != nil {
				if refused == nil {
					refused = make([]error, len(batches))
				}
				refused[i] = err
			}
		}
		return nil
	})
	return refused, err
}

func (m *Memory) writeLocked(batch Batch, written map[string]bool) error {
	if written[batch.Lease.Session] {
		return fault.Repeated(batch.Lease.Session)
	}
	session, err := m.leasedLocked(batch.Lease)
	if err != nil {
		return err
	}
	if err := session.continuedBy(batch.Records); err != nil {
		return err
	}
	written[session.ID] = true
	m.appendLocked(session, batch.Records)
	session.Status = cmp.Or(batch.Status, session.Status)
	session.Title = cmp.Or(session.Title, batch.Title)
	if batch.Release {
		session.owner = nil
	}
	return nil
}

func (s *memorySession) continuedBy(records []Record) error {
	for i, record := range records {
		if want := int64(len(s.records) + i + 1); record.Seq != want {
			return fault.Hole(s.ID, record.Seq, want)
		}
	}
	return nil
}

func (m *Memory) appendLocked(session *memorySession, records []Record) {
	for _, record := range records {
		record.Time = toMillisecond(record.Time)
		session.records = append(session.records, record)
		if record.Class != Fragment {
			session.Updated = record.Time
		}
		if record.Class == Audit {
			position := int64(len(m.data.audit) + 1)
			m.data.audit = append(m.data.audit, AuditRecord{Record: record, Session: session.ID, Position: position})
		}
	}
	if len(records) > 0 {
		m.announceLocked(session.ID)
	}
}

// Read implements [Log].
func (m *Memory) Read(ctx context.Context, id string, span Span) (records []Record, err error) {
	err = m.withSession(ctx, id, func(session *memorySession) error {
		size := 0
		for _, record := range after(session.records, span.After) {
			if span.SkipFragments && record.Class == Fragment {
				continue
			}
			records = append(records, record)
			size += len(record.Data)
			if len(records) == span.Limit || span.MaxBytes > 0 && size >= span.MaxBytes {
				break
			}
		}
		return nil
	})
	return records, err
}

// Audit implements [Log].
func (m *Memory) Audit(ctx context.Context, query AuditQuery) (records []AuditRecord, err error) {
	err = m.locked(ctx, func() error {
		inOrder := slices.All(after(m.data.audit, query.After))
		if query.Before > 0 {
			inOrder = slices.Backward(m.data.audit[:min(query.Before-1, int64(len(m.data.audit)))])
		}
		for _, record := range inOrder {
			if query.Session != "" && query.Session != record.Session {
				continue
			}
			if records = append(records, record); len(records) == query.Limit {
				break
			}
		}
		return nil
	})
	return records, err
}

// after returns what follows the first n items, for any n.
func after[T any](items []T, n int64) []T {
	return items[min(max(n, 0), int64(len(items))):]
}

// Orphans implements [Log].
func (m *Memory) Orphans(ctx context.Context) (ids []string, err error) {
	err = m.locked(ctx, func() error {
		for id, session := range m.data.sessions {
			if session.owner != nil && session.owner.closed {
				ids = append(ids, id)
			}
		}
		return nil
	})
	slices.Sort(ids)
	return ids, err
}
