// Package setting keeps a Go value as versioned JSON in one of a store's settings.
package setting

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"

	arenaerr "github.com/arena/arena/errors"
)

const formatVersion = 1

// Store is the part of a store that keeps settings.
type Store interface {
	Setting(ctx context.Context, key string) ([]byte, error)
	UpdateSetting(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error
}

type envelope[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

// Key returns a key that every store accepts, whatever the length and bytes of name.
func Key(prefix, name string) string {
	sum := sha256.Sum256([]byte(name))
	return prefix + hex.EncodeToString(sum[:])
}

// Get returns the value of key, or the zero T.
func Get[T any](ctx context.Context, store Store, key string) (value T, err error) {
	data, err := store.Setting(ctx, key)
	if err != nil {
		return value, arenaerr.From(err, arenaerr.Storage)
	}
	return decode[T](key, data)
}

// Update changes the value of key with no other update in between, and returns
// the result. A zero T removes the setting; an error from change stores nothing.
func Update[T any](ctx context.Context, store Store, key string, change func(*T) error) (value T, _ error) {
	err := store.UpdateSetting(ctx, key, func(old []byte) (_ []byte, err error) {
		if value, err = decode[T](key, old); err != nil {
			return nil, err
		}
		if err := change(&value); err != nil || reflect.ValueOf(value).IsZero() {
			return nil, err
		}
		return json.Marshal(envelope[T]{formatVersion, value})
	})
	if err != nil {
		return *new(T), arenaerr.From(err, arenaerr.Storage)
	}
	return value, nil
}

// Remove deletes key, even if its value is damaged.
func Remove(ctx context.Context, store Store, key string) error {
	if err := store.UpdateSetting(ctx, key, func([]byte) ([]byte, error) { return nil, nil }); err != nil {
		return arenaerr.From(err, arenaerr.Storage)
	}
	return nil
}

func decode[T any](key string, data []byte) (zero T, _ error) {
	if data == nil {
		return zero, nil
	}
	var stored envelope[T]
	if err := json.Unmarshal(data, &stored); stored.Version > formatVersion {
		return zero, arenaerr.Corrupt.Errorf("the setting %q was written by a newer Arena: upgrade this one", key)
	} else if err != nil {
		return zero, arenaerr.Corrupt.Errorf("the setting %q is damaged: %w", key, err)
	}
	return stored.Value, nil
}
