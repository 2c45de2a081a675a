package skill

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/setting"
	"github.com/arena/arena/executor/trust"
)

const (
	libraryKey  = "skill/library"
	maxImported = 200
)

// Library holds imported skills. One is used only while its files are exactly those
// that the user approved. Nothing is cached, so processes may share a library. It is
// safe for concurrent use.
type Library struct {
	dir      string
	settings trust.Settings
}

// NewLibrary returns the library whose copies are in dir and whose approvals are in
// settings. Dir is made on first use; it must not be among the Folders of [Sources],
// which are used without review.
func NewLibrary(dir string, settings trust.Settings) *Library {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return &Library{dir, settings}
}

// Status says whether an imported skill is trusted.
type Status string

// The statuses of an imported skill.
const (
	Pending  Status = "pending"  // never approved
	Approved Status = "approved" // in use, if enabled
	Changed  Status = "changed"  // its files differ from those approved
	Broken   Status = "broken"   // it cannot be read
)

// Entry describes an imported skill as it is now.
type Entry struct {
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Origin      Origin    `json:"origin"`
	Imported    time.Time `json:"imported"`
	Enabled     bool      `json:"enabled"`
	Status      Status    `json:"status"`
	Problem     string    `json:"problem,omitempty"` // why it is Broken
	Hash        string    `json:"hash,omitempty"`    // of all its files
	Files       []File    `json:"files,omitempty"`   // only from Review
}

type record struct {
	Name     string    `json:"name"`
	Origin   Origin    `json:"origin"`
	Imported time.Time `json:"imported"`
	Copy     string    `json:"copy,omitempty"` // a folder of the library's, which holds Folder
	Folder   string    `json:"folder"`         // absolute if there is no Copy
	Approved string    `json:"approved,omitempty"`
	Disabled bool      `json:"disabled,omitempty"`
}

// records are keyed by the name in lower case.
type records map[string]record

func (r records) find(name string) (record, error) {
	found, ok := r[strings.ToLower(name)]
	if !ok {
		return record{}, arenaerr.NotFound.Errorf("no skill %.100q has been imported", name)
	}
	return found, nil
}

func (l *Library) folderOf(r record) folder {
	if r.Copy == "" {
		return folder{base: r.Folder}
	}
	return folder{l.dir, filepath.Join(r.Copy, r.Folder)}
}

func (l *Library) inspect(r record) (Entry, snapshot) {
	now, err := takeSnapshot(l.folderOf(r))
	entry := Entry{Name: r.Name, Description: now.skill.Description, Origin: r.Origin, Imported: r.Imported, Enabled: !r.Disabled, Hash: now.hash}
	switch {
	case err != nil:
		entry.Status, entry.Problem = Broken, err.Error()
	case r.Approved == "":
		entry.Status = Pending
	case r.Approved != now.hash:
		entry.Status = Changed
	default:
		entry.Status = Approved
	}
	now.skill.Name = r.Name
	return entry, now
}

func (l *Library) records(ctx context.Context) ([]record, error) {
	all, err := setting.Get[records](ctx, l.settings, libraryKey)
	return slices.SortedFunc(maps.Values(all), func(a, b record) int { return strings.Compare(a.Name, b.Name) }), err
}

// List returns every imported skill, by name.
func (l *Library) List(ctx context.Context) ([]Entry, error) {
	all, err := l.records(ctx)
	entries := make([]Entry, len(all))
	for i, r := range all {
		entries[i], _ = l.inspect(r)
	}
	return entries, err
}

// Skills returns the skills that are approved and enabled, for [Sources], and a
// diagnostic for each that was in use until it changed or broke.
func (l *Library) Skills(ctx context.Context) (skills []Skill, diagnostics []Diagnostic, err error) {
	all, err := l.records(ctx)
	for _, r := range all {
		if r.Disabled || r.Approved == "" {
			continue
		}
		switch entry, now := l.inspect(r); entry.Status {
		case Approved:
			skills = append(skills, now.skill)
		case Changed:
			diagnostics = append(diagnostics, Diagnostic{"skill_needs_review", Warning, now.skill.Path, "not used: it has changed since it was approved; review it again"})
		default:
			diagnostics = append(diagnostics, failed(l.folderOf(r).path(), errors.New(entry.Problem)))
		}
	}
	return skills, diagnostics, err
}

// Review returns a skill with all its files, and the hash that approves exactly those.
func (l *Library) Review(ctx context.Context, name string) (Entry, error) {
	all, err := setting.Get[records](ctx, l.settings, libraryKey)
	if err != nil {
		return Entry{}, err
	}
	r, err := all.find(name)
	if err != nil {
		return Entry{}, err
	}
	entry, now := l.inspect(r)
	entry.Files = now.shown()
	return entry, nil
}

// Approve trusts the files that had this hash at their review. If they have changed
// since, it returns a Conflict error.
func (l *Library) Approve(ctx context.Context, name, hash string) error {
	entry, err := l.Review(ctx, name)
	switch {
	case err != nil:
		return err
	case entry.Status == Broken:
		return arenaerr.Validation.Errorf("the skill %s cannot be approved: %s", entry.Name, entry.Problem)
	case entry.Hash != hash:
		return arenaerr.Conflict.Errorf("the skill %s is not as it was shown: review it again", entry.Name)
	}
	return l.change(ctx, name, func(r *record) { r.Approved = hash })
}

// SetEnabled turns a skill on or off. It keeps, and never gives, an approval.
func (l *Library) SetEnabled(ctx context.Context, name string, enabled bool) error {
	return l.change(ctx, name, func(r *record) { r.Disabled = !enabled })
}

func (l *Library) change(ctx context.Context, name string, change func(*record)) error {
	_, err := setting.Update(ctx, l.settings, libraryKey, func(all *records) error {
		r, err := all.find(name)
		if err == nil {
			change(&r)
			(*all)[strings.ToLower(name)] = r
		}
		return err
	})
	return err
}

// Remove forgets a skill and deletes the library's copy. An original is never touched.
func (l *Library) Remove(ctx context.Context, name string) error {
	var removed record
	_, err := setting.Update(ctx, l.settings, libraryKey, func(all *records) (err error) {
		removed, err = all.find(name)
		delete(*all, strings.ToLower(name))
		return err
	})
	if err != nil {
		return err
	}
	return l.deleteCopy(removed)
}

func (l *Library) deleteCopy(r record) error {
	if !filepath.IsLocal(r.Copy) {
		return nil
	}
	if err := os.RemoveAll(filepath.Join(l.dir, r.Copy)); err != nil {
		return arenaerr.Storage.Errorf("the files of the skill %s remain: %w", r.Name, err)
	}
	return nil
}
