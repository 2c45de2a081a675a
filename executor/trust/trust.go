// Package trust remembers what the user has trusted: folders to work in, by path,
// and by hash a project's mcp.json, a script, a tool's definition, a view's HTML.
//
// Content that differs from its pin is not trusted, and is kept as a Change until
// the user accepts it or the pinned content returns. Nothing is cached, so all
// processes that share the Settings see the same pins.
package trust

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxKeyBytes     = 2048
	maxContentBytes = 16 << 20
)

// Settings is where pins are kept. Every store of runtime/store is one.
type Settings interface {
	// Setting returns the value of key, or nil.
	Setting(ctx context.Context, key string) ([]byte, error)
	// UpdateSetting replaces the value of key with what change makes of it, with no
	// other update in between; nil removes it.
	UpdateSetting(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error
}

// Pins holds one pin for each key. A key is shown to the user, so it should name
// the thing: a file's absolute path, say. It is safe for concurrent use.
type Pins struct{ settings Settings }

// New returns the pins that are kept in settings.
func New(settings Settings) *Pins { return &Pins{settings} }

// Change is content that awaits the user's word.
type Change struct {
	Key     string
	Hash    string    // of Offered, in hex SHA-256
	Since   time.Time // when it was first seen
	Pinned  []byte    // nil if nothing is pinned yet
	Offered []byte
}

// Check returns nil if content is what is pinned under key. Anything else, a first
// sight too, is returned as a Change and awaits the user.
func (p *Pins) Check(ctx context.Context, key string, content []byte) (*Change, error) {
	return p.offer(ctx, key, content, func(record) bool { return false })
}

// CheckOrPin is Check, but pins content if the key has no pin yet.
func (p *Pins) CheckOrPin(ctx context.Context, key string, content []byte) (*Change, error) {
	return p.offer(ctx, key, content, func(r record) bool { return r.Pinned == nil })
}

// Pin trusts content under key, on the user's word.
func (p *Pins) Pin(ctx context.Context, key string, content []byte) error {
	_, err := p.offer(ctx, key, content, func(record) bool { return true })
	return err
}

func (p *Pins) offer(ctx context.Context, key string, content []byte, pin func(record) bool) (*Change, error) {
	if key == "" || len(key) > maxKeyBytes {
		return nil, arenaerr.Validation.Errorf("the key of a pin must be 1 to %d bytes long", maxKeyBytes)
	}
	if len(content) > maxContentBytes {
		return nil, arenaerr.Limit.Errorf("%s is too large to pin: the limit is %d MiB", key, maxContentBytes>>20)
	}
	sum := sha256.Sum256(content)
	offered := &version{Hash: hex.EncodeToString(sum[:]), Since: time.Now().UTC(), Content: append([]byte{}, content...)}
	r, err := p.read(ctx, key)
	if err != nil || r.Pinned.is(offered.Hash) && r.Offered == nil {
		return nil, err // the usual case writes nothing
	}
	if r.Offered.is(offered.Hash) && !pin(r) {
		return r.change(key), p.index(ctx, key, true)
	}
	r, err = p.update(ctx, key, func(r *record) error {
		switch {
		case r.Pinned.is(offered.Hash):
			r.Offered = nil
		case pin(*r):
			r.Pinned, r.Offered = offered, nil
		case !r.Offered.is(offered.Hash):
			r.Offered = offered
		}
		return nil
	})
	return r.change(key), err
}

// Pending returns the changes that await the user, by key.
func (p *Pins) Pending(ctx context.Context) ([]Change, error) {
	keys, err := p.indexed(ctx)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, key := range keys {
		r, err := p.read(ctx, key)
		if err != nil {
			return nil, err
		}
		if change := r.change(key); change != nil {
			changes = append(changes, *change)
		}
	}
	return changes, nil
}

// Accept pins the change under key whose Hash the user was shown. If other content
// has been offered since, that is a Conflict.
func (p *Pins) Accept(ctx context.Context, key, hash string) error {
	_, err := p.update(ctx, key, func(r *record) error {
		switch {
		case r.Offered.is(hash):
			r.Pinned, r.Offered = r.Offered, nil
		case r.Pinned.is(hash): // accepted already
		case r.Offered == nil:
			return arenaerr.NotFound.Errorf("no such change of %.200q awaits trust", key)
		default:
			return arenaerr.Conflict.Errorf("%s has changed again since it was shown: review it again", key)
		}
		return nil
	})
	return err
}

// Forget removes a key's pin and its change, even if they cannot be read.
func (p *Pins) Forget(ctx context.Context, key string) error {
	err := p.settings.UpdateSetting(ctx, recordPrefix+key, func([]byte) ([]byte, error) { return nil, nil })
	if err != nil {
		return stored(err)
	}
	return p.unindex(ctx, key)
}
