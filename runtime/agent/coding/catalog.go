package coding

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

const (
	// previewKey is the attribute that spares the catalog from reading logs.
	previewKey      = "preview"
	maxPreviewRunes = 200
)

// Catalog lists stored sessions. It opens and locks none of them.
type Catalog struct {
	Dir       string        // of the store, as for OnDisk; empty is the default one
	Store     store.Catalog // an open store, in place of Dir
	Workspace string        // if set, only the sessions that work in this folder
}

// Summary is a session's line in a Catalog.
type Summary struct {
	ID           string
	Workspace    string
	Title        string // its name, or else the start of its first message
	FirstMessage string // the start of it
	LastMessage  string // likewise, as of the last turn's end
	Modified     time.Time
}

type preview struct {
	First string `json:"first"`
	Last  string `json:"last"`
}

// List returns the sessions, the most recently active first.
func (c Catalog) List(ctx context.Context) (summaries []Summary, err error) {
	sessions, err := c.sessions(ctx)
	if folder, err := workspace.New(c.Workspace, workspace.Options{}); err == nil && c.Workspace != "" {
		c.Workspace = folder.Dir()
	}
	for _, info := range sessions {
		setup, _ := agent.SetupOf(info) // a damaged one is listed, and says so when it is resumed
		if c.Workspace == "" || c.Workspace == setup.Workspace {
			p := previewOf(info)
			summaries = append(summaries, Summary{info.ID, setup.Workspace, info.Title, cmp.Or(p.First, info.Title), p.Last, info.Updated})
		}
	}
	return summaries, err
}

// Recent returns the first of List, or NotFound.
func (c Catalog) Recent(ctx context.Context) (Summary, error) {
	summaries, err := c.List(ctx)
	if err != nil || len(summaries) == 0 {
		return Summary{}, cmp.Or[error](err, arenaerr.NotFound.Errorf("there is no session to resume"))
	}
	return summaries[0], nil
}

func (c Catalog) sessions(ctx context.Context) ([]store.Session, error) {
	if c.Store != nil {
		return c.Store.List(ctx, store.Query{})
	}
	dir, err := conversationsDir(c.Dir, defaultHome(os.Getenv))
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, storeFile)
	if _, err := os.Stat(path); os.IsNotExist(err) {
		return nil, nil
	}
	db, err := sqlite.Open(ctx, path, sqlite.Options{})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return db.List(ctx, store.Query{})
}

func previewOf(info store.Session) (p preview) {
	_ = json.Unmarshal(info.Attributes[previewKey], &p) // a session from elsewhere has none
	return p
}

func (s *Session) notePreview(ctx context.Context, prompt, reply string) error {
	start := func(text string) string {
		text = strings.Join(strings.Fields(strings.ToValidUTF8(text[:min(len(text), 8*maxPreviewRunes)], "")), " ")
		return string([]rune(text)[:min(len([]rune(text)), maxPreviewRunes)])
	}
	return s.Update(ctx, func(info *store.Session) (err error) {
		p := previewOf(*info)
		info.Attributes[previewKey], err = json.Marshal(preview{cmp.Or(p.First, start(prompt)), cmp.Or(start(reply), start(prompt), p.Last)})
		return err
	})
}
