package workspaces

import (
	"context"
	"encoding/json"
	"slices"

	arenaerr "github.com/arena/arena/errors"
)

const settingKey = "workspaces"

// record is the registry's one setting.
type record struct {
	Added   []folder          `json:"added,omitempty"`
	Primary map[string]string `json:"primary,omitempty"` // by the first folder of a server
}

type folder struct {
	Dir  string `json:"dir"`
	Name string `json:"name,omitempty"`
}

func at(dir string) func(folder) bool { return func(f folder) bool { return f.Dir == dir } }

// folders returns each registered folder once.
func (r *Registry) folders(kept record) (all []folder) {
	for _, dir := range r.given {
		all = append(all, folder{Dir: dir})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range slices.Concat(kept.Added, r.temporary) {
		if !slices.ContainsFunc(all, at(f.Dir)) {
			all = append(all, f)
		}
	}
	return all
}

func decode(data []byte) (record, error) {
	kept := record{Primary: map[string]string{}}
	if data == nil {
		return kept, nil
	}
	if err := json.Unmarshal(data, &kept); err != nil {
		return record{}, arenaerr.Corrupt.Errorf("the setting %q is damaged: %w", settingKey, err)
	}
	return kept, nil
}

func (r *Registry) load(ctx context.Context) (record, error) {
	data, err := r.settings.Setting(ctx, settingKey)
	if err != nil {
		return record{}, err
	}
	return decode(data)
}

func (r *Registry) update(ctx context.Context, change func(*record) error) error {
	return r.settings.UpdateSetting(ctx, settingKey, func(old []byte) ([]byte, error) {
		kept, err := decode(old)
		if err != nil {
			return nil, err
		}
		if err := change(&kept); err != nil {
			return nil, err
		}
		return json.Marshal(kept)
	})
}
