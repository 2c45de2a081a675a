package trust_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

func TestPinsFollowTheirModel(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		data := store.NewMemory()
		pinned, offered := map[string]string{}, map[string]string{}
		for range rapid.IntRange(1, 30).Draw(t, "steps") {
			pins := trust.New(data) // nothing may depend on one value's memory
			key, content := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "key"), rapid.SampledFrom([]string{"", "x", "\xff"}).Draw(t, "content")
			before, known := pinned[key]
			var err error
			switch action := rapid.SampledFrom([]string{"check", "first sight", "pin", "forget"}).Draw(t, "action"); action {
			case "pin":
				pinned[key], err = content, pins.Pin(ctx, key, []byte(content))
				delete(offered, key)
			case "forget":
				err = pins.Forget(ctx, key)
				delete(pinned, key)
				delete(offered, key)
			default:
				check, trusted := pins.Check, known && before == content
				if action == "first sight" {
					check, trusted = pins.CheckOrPin, trusted || !known
				}
				var change *trust.Change
				if change, err = check(ctx, key, []byte(content)); (change == nil) != trusted || change != nil && string(change.Pinned) != before {
					t.Fatalf("%s gave %+v, with %q pinned", action, change, before)
				}
				if offered[key] = content; trusted {
					pinned[key] = content
					delete(offered, key)
				}
			}
			pending, listErr := pins.Pending(ctx)
			got := map[string]string{}
			for _, change := range pending {
				got[change.Key] = string(change.Offered)
			}
			if err != nil || listErr != nil || !maps.Equal(got, offered) {
				t.Fatalf("pending %q, want %q (%v, %v)", got, offered, err, listErr)
			}
		}
	})
}

func TestOnlyWhatWasShownIsAccepted(t *testing.T) {
	pins, ctx := trust.New(store.NewMemory()), t.Context()
	shown, _ := pins.Check(ctx, "file", []byte("shown"))
	swapped, _ := pins.Check(ctx, "file", []byte("swapped"))
	if err := pins.Accept(ctx, "file", shown.Hash); !errors.Is(err, arenaerr.Conflict) {
		t.Errorf("accepting what is no longer offered gave %v", err)
	}
	if err := pins.Accept(ctx, "other", shown.Hash); !errors.Is(err, arenaerr.NotFound) {
		t.Errorf("accepting an unknown key gave %v", err)
	}
	err := errors.Join(pins.Accept(ctx, "file", swapped.Hash), pins.Accept(ctx, "file", swapped.Hash))
	if change, checkErr := pins.Check(ctx, "file", []byte("swapped")); err != nil || checkErr != nil || change != nil {
		t.Errorf("after accepting: %v, %v, %+v", err, checkErr, change)
	}
}

func TestProcessesSharePins(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "arena.db"), t.Context()
	var all []*trust.Pins
	for range 4 {
		opened, err := sqlite.Open(ctx, path, sqlite.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
		all = append(all, trust.New(opened))
	}
	var group sync.WaitGroup
	for i, pins := range all {
		group.Go(func() {
			_, ownErr := pins.Check(ctx, fmt.Sprint("own ", i), []byte("x"))
			if _, err := pins.CheckOrPin(ctx, "shared", fmt.Append(nil, i)); err != nil || ownErr != nil {
				t.Error(err, ownErr)
			}
		})
	}
	group.Wait()
	if pending, err := all[0].Pending(ctx); err != nil || len(pending) != 5 || pending[4].Pinned == nil {
		t.Errorf("pending: %+v, %v", pending, err)
	}
}

func TestUnreadablePinsTrustNothing(t *testing.T) {
	for stored, want := range map[string]string{`{"version":2,"pinned":7}`: "newer Arena", `{"vers`: "damaged"} {
		data, ctx := store.NewMemory(), t.Context()
		if err := data.UpdateSetting(ctx, "trust/pin/k", func([]byte) ([]byte, error) { return []byte(stored), nil }); err != nil {
			t.Fatal(err)
		}
		if _, err := trust.New(data).CheckOrPin(ctx, "k", nil); !errors.Is(err, arenaerr.Corrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", stored, err)
		}
	}
	if err := trust.New(store.NewMemory()).Pin(t.Context(), "k", make([]byte, 17<<20)); !errors.Is(err, arenaerr.Limit) {
		t.Errorf("oversized content gave %v", err)
	}
}

func TestDiff(t *testing.T) {
	var minified strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&minified, "function f%d(){return %[1]d};", i)
	}
	page := minified.String()
	for name, c := range map[string]struct {
		pinned, offered, want string
		maxBytes              int
	}{
		"lines":        {"a\nb\n", "a\nc\n", "--- trusted\n+++ offered\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n", 100},
		"first sight":  {"", "\xff\xfea\x00", "\n+a\n", 100},
		"minified":     {page, strings.Replace(page, "return 9000}", "steal();return 9000}", 1), "+function f9000(){steal();\n", 400},
		"invisible":    {"a", "a\x1b[2K\u202e\U000E0041\rb", "+a<U+001B>[2K<U+202E><U+E0041><U+000D>b\n", 200},
		"line endings": {"a\n", "a\r\n", "line breaks", 100},
		"all new":      {page, strings.ToUpper(page), "more lines of this diff", 33 << 10},
		"one word":     {"", strings.Repeat("é", 1<<20), "more lines of this diff", 33 << 10},
	} {
		diff := trust.Change{Pinned: []byte(c.pinned), Offered: []byte(c.offered)}.Diff()
		if !strings.Contains(diff, c.want) || len(diff) > c.maxBytes {
			t.Errorf("%s: %d bytes: %.500s", name, len(diff), diff)
		}
	}
}
