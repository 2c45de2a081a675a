package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/arena/arena/runtime/store/internal/fault"
)

type memoryBlob struct {
	data     []byte
	sessions int // how many have it
}

// Post implements [Inbox].
func (m *Memory) Post(ctx context.Context, id string, letter []byte) error {
	return m.withSession(ctx, id, func(session *memorySession) error {
		session.letters = append(session.letters, letter)
		m.announceLocked(id)
		return nil
	})
}

// Take implements [Inbox].
func (m *Memory) Take(ctx context.Context, lease Lease) (letters [][]byte, err error) {
	err = m.locked(ctx, func() error {
		session, err := m.leasedLocked(lease)
		if err != nil {
			return err
		}
		letters, session.letters = session.letters, nil
		return nil
	})
	return letters, err
}

// PutBlob implements [Blobs].
func (m *Memory) PutBlob(ctx context.Context, id string, data []byte) (string, error) {
	hash := fmt.Sprintf("%x", sha256.Sum256(data))
	err := m.withSession(ctx, id, func(session *memorySession) error {
		if _, has := session.blobs[hash]; has {
			return nil
		}
		if m.data.blobs[hash] == nil {
			m.data.blobs[hash] = &memoryBlob{data: data}
		}
		m.data.blobs[hash].sessions++
		session.blobs[hash] = struct{}{}
		return nil
	})
	if err != nil {
		return "", err
	}
	return hash, nil
}

// Blob implements [Blobs].
func (m *Memory) Blob(ctx context.Context, id, hash string) (data []byte, err error) {
	err = m.withSession(ctx, id, func(session *memorySession) error {
		if _, has := session.blobs[hash]; !has {
			return fault.NoBlob(id, hash)
		}
		data = m.data.blobs[hash].data
		return nil
	})
	return data, err
}

// Setting implements [Settings].
func (m *Memory) Setting(ctx context.Context, key string) (value []byte, err error) {
	err = m.locked(ctx, func() error {
		value = m.data.settings[key]
		return nil
	})
	return value, err
}

// UpdateSetting implements [Settings].
func (m *Memory) UpdateSetting(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error {
	return m.locked(ctx, func() error {
		value, err := change(slices.Clone(m.data.settings[key]))
		switch {
		case err != nil:
			return err
		case value == nil:
			delete(m.data.settings, key)
		default:
			m.data.settings[key] = value
		}
		return nil
	})
}
