// Package credential keeps the gateway's and the operator's secrets in a store.
//
// Nothing is cached, so a change holds at once for every process on that store,
// and a command can make one without a server.
package credential

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"slices"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

// maxPasses bounds each stored list. Past it, the oldest goes.
const maxPasses = 64

// newSecret has a prefix that tells people and secret scanners what it opens.
func newSecret(prefix string) string { return prefix + rand.Text() + rand.Text() }

func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func matches(hash []byte, secret string) bool {
	return subtle.ConstantTimeCompare(hash, hashOf(secret)) == 1
}

// pass is what is stored of a secret that expires.
type pass struct {
	Hash    []byte    `json:"hash"`
	Expires time.Time `json:"expires"`
}

type passes []pass

func (p pass) expired() bool { return !time.Now().Before(p.Expires) }

func (all passes) has(secret string) bool {
	return slices.ContainsFunc(all, func(p pass) bool { return matches(p.Hash, secret) && !p.expired() })
}

func (all passes) with(secret string, lifetime time.Duration) passes {
	all = append(slices.DeleteFunc(all, pass.expired), pass{hashOf(secret), time.Now().Add(lifetime).UTC()})
	return all[max(0, len(all)-maxPasses):]
}

func (all passes) without(secret string) passes {
	return slices.DeleteFunc(all, func(p pass) bool { return matches(p.Hash, secret) })
}

func decode[T any](key string, stored []byte) (value T, err error) {
	if stored != nil && json.Unmarshal(stored, &value) != nil {
		err = arenaerr.Corrupt.Errorf("the stored credentials are damaged: remove the setting %s from the store", key)
	}
	return value, err
}

func load[T any](ctx context.Context, settings store.Settings, key string) (value T, err error) {
	stored, err := settings.Setting(ctx, key)
	if err != nil {
		return value, err
	}
	return decode[T](key, stored)
}

func update[T any](ctx context.Context, settings store.Settings, key string, change func(*T) error) error {
	return settings.UpdateSetting(ctx, key, func(stored []byte) ([]byte, error) {
		value, err := decode[T](key, stored)
		if err != nil {
			return nil, err
		}
		if err := change(&value); err != nil {
			return nil, err
		}
		return json.Marshal(value)
	})
}
