package trust

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

// Each key has one setting, which alone decides what is trusted. Settings cannot
// be listed, so one more names the keys that have a change.
const (
	recordPrefix  = "trust/pin/"
	indexKey      = "trust/pending"
	formatVersion = 1
)

type record struct {
	Format  int      `json:"version"`
	Pinned  *version `json:"pinned,omitempty"`
	Offered *version `json:"offered,omitempty"`
	Keys    []string `json:"keys,omitempty"` // only in an index

	Folders map[string]bool `json:"folders,omitempty"` // only under foldersKey
}

type version struct {
	Hash    string    `json:"hash"`
	Since   time.Time `json:"since"`
	Content []byte    `json:"content"`
}

func (v *version) is(hash string) bool { return v != nil && v.Hash == hash }

func (r record) change(key string) *Change {
	if r.Offered == nil {
		return nil
	}
	change := &Change{Key: key, Hash: r.Offered.Hash, Since: r.Offered.Since, Offered: r.Offered.Content}
	if r.Pinned != nil {
		change.Pinned = r.Pinned.Content
	}
	return change
}

func decode(setting string, data []byte) (record, error) {
	r := record{Format: formatVersion}
	if data == nil {
		return r, nil
	}
	if err := json.Unmarshal(data, &r); r.Format > formatVersion {
		return record{}, arenaerr.Corrupt.Errorf("the setting %q was written by a newer Arena: upgrade this one", setting)
	} else if err != nil {
		return record{}, arenaerr.Corrupt.Errorf("the setting %q is damaged: %w", setting, err)
	}
	return r, nil
}

func stored(err error) error {
	if err == nil {
		return nil
	}
	return arenaerr.From(err, arenaerr.Storage)
}

func (p *Pins) load(ctx context.Context, setting string) (record, error) {
	data, err := p.settings.Setting(ctx, setting)
	if err != nil {
		return record{}, stored(err)
	}
	return decode(setting, data)
}

func (p *Pins) save(ctx context.Context, setting string, change func(*record) error) (r record, err error) {
	err = p.settings.UpdateSetting(ctx, setting, func(old []byte) (data []byte, err error) {
		if r, err = decode(setting, old); err != nil {
			return nil, err
		}
		if err := change(&r); err != nil {
			return nil, err
		}
		return json.Marshal(r)
	})
	return r, stored(err)
}

func (p *Pins) read(ctx context.Context, key string) (record, error) {
	return p.load(ctx, recordPrefix+key)
}

// update changes a key's record, and then the index to match.
func (p *Pins) update(ctx context.Context, key string, change func(*record) error) (record, error) {
	if err := p.noteFile(ctx, key); err != nil {
		return record{}, err
	}
	r, err := p.save(ctx, recordPrefix+key, change)
	switch {
	case err != nil:
		return record{}, err
	case r.Offered != nil:
		return r, p.index(ctx, key, true)
	}
	return r, p.unindex(ctx, key)
}

func (p *Pins) indexed(ctx context.Context) ([]string, error) {
	index, err := p.load(ctx, indexKey)
	return index.Keys, err
}

func (p *Pins) index(ctx context.Context, key string, pending bool) error {
	if keys, err := p.indexed(ctx); err != nil || slices.Contains(keys, key) == pending {
		return err
	}
	_, err := p.save(ctx, indexKey, func(index *record) error {
		index.Keys = slices.DeleteFunc(index.Keys, func(k string) bool { return k == key })
		if pending {
			index.Keys = append(index.Keys, key)
			slices.Sort(index.Keys)
		}
		return nil
	})
	return err
}

// unindex looks at the record again afterwards: another process may have offered a
// change meanwhile, and found the key still listed.
func (p *Pins) unindex(ctx context.Context, key string) error {
	if err := p.index(ctx, key, false); err != nil {
		return err
	}
	if r, err := p.read(ctx, key); err != nil || r.Offered == nil {
		return err
	}
	return p.index(ctx, key, true)
}
