package sqlite_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

func TestOpenMakesPrivateFilesUnderAnyName(t *testing.T) {
	names := []string{"a b", "a#b", "100%25", "é&mode=ro"}
	if goruntime.GOOS != "windows" {
		names = append(names, "a?b=c", ":memory:", "file:x")
	}
	for _, name := range names {
		t.Chdir(t.TempDir())
		path := filepath.Join(name, "deeper", name)
		s := open(t, path, sqlite.Options{SurvivePowerLoss: true})
		commit(t, s, begin(t, s, "s").next(store.Milestone, 1))
		ok(t, filepath.WalkDir(name, func(path string, entry fs.DirEntry, err error) error {
			ok(t, err)
			info, err := entry.Info()
			if err == nil && info.Mode().Perm()&0o077 != 0 && goruntime.GOOS != "windows" {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		}))
		ok(t, s.Close())

		ok(t, os.Rename(path, "moved.db"))
		wantLength(t, open(t, "moved.db", sqlite.Options{}), "s", 1)
	}
}

func TestOpenRefusesAndLeavesUnchanged(t *testing.T) {
	file := func(content string) func(*testing.T, string) {
		return func(t *testing.T, path string) { ok(t, os.WriteFile(path, []byte(content), 0o600)) }
	}
	database := func(statements string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db := openRaw(t, path)
			execRaw(t, db, statements)
			ok(t, db.Close())
		}
	}
	const foreign = "not an Arena store"
	for name, test := range map[string]struct {
		make func(*testing.T, string)
		says string
	}{
		"text":                {file(strings.Repeat("notes\n", 1000)), foreign},
		"one byte":            {file("\n"), foreign},
		"another's tables":    {database("CREATE TABLE notes (text)"), foreign},
		"another's, with WAL": {database("PRAGMA journal_mode = WAL; PRAGMA user_version = 1; CREATE TABLE notes (text)"), foreign},
		"another's, empty":    {database("PRAGMA application_id = 7"), foreign},
		"newer": {func(t *testing.T, path string) {
			ok(t, open(t, path, sqlite.Options{}).Close())
			database("PRAGMA user_version = 1000")(t, path)
		}, "upgrade Arena"},
		"cut short": {func(t *testing.T, path string) {
			ok(t, open(t, path, sqlite.Options{}).Close())
			ok(t, os.Truncate(path, 5000))
		}, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			test.make(t, path)
			snapshot := func() []byte {
				content, err := os.ReadFile(path)
				ok(t, err)
				entries, err := os.ReadDir(filepath.Dir(path))
				ok(t, err)
				return strconv.AppendInt(content, int64(len(entries)), 10)
			}
			before := snapshot()
			_, err := sqlite.Open(t.Context(), path, sqlite.Options{})
			fails(t, err, arenaerr.Corrupt)
			if !strings.Contains(err.Error(), test.says) {
				t.Errorf("the message %q does not say %q", err, test.says)
			}
			if !bytes.Equal(snapshot(), before) {
				t.Error("the file or its folder has changed")
			}
		})
	}
}

func TestOpenRefusesBadArguments(t *testing.T) {
	_, err := sqlite.Open(t.Context(), "", sqlite.Options{})
	fails(t, err, arenaerr.Configuration)
	_, err = sqlite.Open(t.Context(), newPath(t), sqlite.Options{LockTimeout: -1})
	fails(t, err, arenaerr.Configuration)
	_, err = sqlite.Open(t.Context(), t.TempDir(), sqlite.Options{})
	fails(t, err, arenaerr.Storage)
}

func TestOpenGivesUpBehindAStuckProcess(t *testing.T) {
	path := newPath(t)
	open(t, path, sqlite.Options{})
	stuck := flock.New(filepath.Join(path+"-locks", "opening"))
	ok(t, stuck.Lock())
	defer stuck.Close()
	_, err := sqlite.Open(t.Context(), path, sqlite.Options{LockTimeout: time.Millisecond})
	fails(t, err, arenaerr.Storage)
}

func TestProcessesStartTogether(t *testing.T) {
	for range 5 {
		path := newPath(t)
		var group errgroup.Group
		const processes = 6
		for i := range processes {
			group.Go(func() error {
				s, err := sqlite.Open(t.Context(), path, sqlite.Options{})
				if err != nil {
					return err
				}
				defer s.Close()
				return s.Create(t.Context(), store.Session{ID: strconv.Itoa(i)}, nil)
			})
		}
		ok(t, group.Wait())
		sessions, err := open(t, path, sqlite.Options{}).List(t.Context(), store.Query{})
		ok(t, err)
		if len(sessions) != processes {
			t.Fatalf("%d sessions, want %d", len(sessions), processes)
		}
	}
}

func TestOwnersAreSeenThroughALink(t *testing.T) {
	path, link := newPath(t), newPath(t)
	begin(t, open(t, path, sqlite.Options{}), "s")
	if err := os.Symlink(path, link); err != nil {
		t.Skipf("this account cannot make links: %v", err)
	}
	_, err := open(t, link, sqlite.Options{}).Claim(t.Context(), "s")
	fails(t, err, arenaerr.Busy)
}
