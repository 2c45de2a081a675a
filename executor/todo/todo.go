// Package todo keeps a model's plan and its progress notes where the user can see them.
//
// Both belong to a scope: any key that the host picks, such as a session's id or a
// workspace's folder. Nothing is cached, so processes that share the settings share
// the lists.
package todo

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/setting"
	"github.com/arena/arena/executor/trust"
)

const (
	maxItems     = 100
	maxItemRunes = 500
)

// Status is how far an item is.
type Status string

// The statuses of an item.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Done       Status = "done"
)

// Item is one step of a plan.
type Item struct {
	ID     int    `json:"id"`
	Text   string `json:"text"`
	Status Status `json:"status"`
}

// Board holds the todo list and the notes of each scope. It is safe for concurrent use.
type Board struct {
	settings trust.Settings

	mu          sync.Mutex
	subscribers []*func(scope string) // replaced, never changed
}

// New returns the board that is kept in settings.
func New(settings trust.Settings) *Board { return &Board{settings: settings} }

func listKey(scope string) string { return setting.Key("todo/list/", scope) }

// Items returns a scope's list, which is empty if it has none.
func (b *Board) Items(ctx context.Context, scope string) ([]Item, error) {
	items, err := setting.Get[[]Item](ctx, b.settings, listKey(scope))
	return append([]Item{}, items...), err
}

// Create starts a list of pending items, numbered from 1. While there is a list, it
// returns a Conflict error.
func (b *Board) Create(ctx context.Context, scope string, texts []string) ([]Item, error) {
	if len(texts) == 0 {
		return nil, arenaerr.Validation.Errorf("a todo list needs items: give at least one")
	}
	return b.change(ctx, scope, func(items *[]Item) error {
		if len(*items) > 0 {
			return arenaerr.Conflict.Errorf("there is a todo list already: update its items, or clear it first")
		}
		for _, text := range texts {
			add(items, text)
		}
		return nil
	})
}

// Add appends a pending item, and returns the list.
func (b *Board) Add(ctx context.Context, scope, text string) ([]Item, error) {
	return b.change(ctx, scope, func(items *[]Item) error {
		add(items, text)
		return nil
	})
}

func add(items *[]Item, text string) {
	id := 1
	if len(*items) > 0 {
		id = (*items)[len(*items)-1].ID + 1
	}
	*items = append(*items, Item{id, text, Pending})
}

// Update gives the item with to's ID whichever of to's Text and Status are set, and returns the list.
func (b *Board) Update(ctx context.Context, scope string, to Item) ([]Item, error) {
	return b.change(ctx, scope, func(items *[]Item) error {
		i, err := find(*items, to.ID)
		if err == nil && to.Text != "" {
			(*items)[i].Text = to.Text
		}
		if err == nil && to.Status != "" {
			(*items)[i].Status = to.Status
		}
		return err
	})
}

// Delete removes one item, and returns the list.
func (b *Board) Delete(ctx context.Context, scope string, id int) ([]Item, error) {
	return b.change(ctx, scope, func(items *[]Item) error {
		i, err := find(*items, id)
		if err == nil {
			*items = slices.Delete(*items, i, i+1)
		}
		return err
	})
}

func find(items []Item, id int) (int, error) {
	i := slices.IndexFunc(items, func(item Item) bool { return item.ID == id })
	if i < 0 {
		return 0, arenaerr.NotFound.Errorf("there is no todo %d: list the items to see their ids", id)
	}
	return i, nil
}

// Clear removes a scope's list.
func (b *Board) Clear(ctx context.Context, scope string) error {
	return b.notify(scope, setting.Remove(ctx, b.settings, listKey(scope)))
}

// Forget removes all that is kept for a scope.
func (b *Board) Forget(ctx context.Context, scope string) error {
	if err := b.Clear(ctx, scope); err != nil {
		return err
	}
	return b.ClearNotes(ctx, scope)
}

func (b *Board) change(ctx context.Context, scope string, change func(*[]Item) error) ([]Item, error) {
	items, err := setting.Update(ctx, b.settings, listKey(scope), func(items *[]Item) error {
		if err := change(items); err != nil {
			return err
		}
		return check(*items)
	})
	return items, b.notify(scope, err)
}

func check(items []Item) (err error) {
	if len(items) > maxItems {
		return arenaerr.Limit.Errorf("a todo list may have %d items: join some steps", maxItems)
	}
	for i, item := range items {
		if items[i].Text, err = oneLine("a todo", item.Text, maxItemRunes); err != nil {
			return err
		}
		if !slices.Contains([]Status{Pending, InProgress, Done}, item.Status) {
			return arenaerr.Validation.Errorf("the status %.50q is unknown: use pending, in_progress or done", item.Status)
		}
	}
	return nil
}

func oneLine(what, text string, maxRunes int) (string, error) {
	switch text = strings.Join(strings.Fields(text), " "); {
	case text == "":
		return "", arenaerr.Validation.Errorf("%s needs some text", what)
	case utf8.RuneCountInString(text) > maxRunes:
		return "", arenaerr.Limit.Errorf("%s may have %d characters: shorten it", what, maxRunes)
	}
	return text, nil
}

// Subscribe has changed called after each change of a list or of notes made through b.
// It runs on the goroutine that made the change, with no lock held, and may read the
// board. Other processes' changes are not announced.
func (b *Board) Subscribe(changed func(scope string)) (unsubscribe func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subscribers = append(slices.Clip(b.subscribers), &changed)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.subscribers = slices.DeleteFunc(slices.Clone(b.subscribers), func(w *func(string)) bool { return w == &changed })
	}
}

// notify announces a change unless it failed, and returns its error.
func (b *Board) notify(scope string, err error) error {
	if err != nil {
		return err
	}
	b.mu.Lock()
	subscribers := b.subscribers
	b.mu.Unlock()
	for _, changed := range subscribers {
		(*changed)(scope)
	}
	return nil
}
