package sqlite_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strconv"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/sqlite"
)

// childVariable makes the test binary write to the store that it names.
const childVariable = "ARENA_TEST_STORE_CHILD"

// streamUntilKilled commits fragments to two sessions, printing how far they
// have come. It starts when a line arrives, so that the parent can look first.
func streamUntilKilled(path string) error {
	ctx := context.Background()
	s, err := sqlite.Open(ctx, path, sqlite.Options{})
	if err != nil {
		return err
	}
	var a, b stream
	if a.lease, err = s.Claim(ctx, "a"); err != nil {
		return err
	}
	if b.lease, err = s.Claim(ctx, "b"); err != nil {
		return err
	}
	fmt.Println(0)
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		return err
	}
	for range 100_000 {
		refused, err := s.Commit(ctx, []store.Batch{a.next(store.Fragment, 3), b.next(store.Fragment, 3)})
		if err := errors.Join(append(refused, err)...); err != nil {
			return err
		}
		fmt.Println(a.last)
	}
	return errors.New("nobody killed the child")
}

func ownerFiles(t *testing.T, path string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(path+"-locks", "*.owner"))
	ok(t, err)
	return files
}

func wantOrphans(t *testing.T, s store.Store, want ...string) {
	t.Helper()
	orphans, err := s.Orphans(t.Context())
	ok(t, err)
	if !slices.Equal(orphans, want) {
		t.Fatalf("orphans are %v, want %v", orphans, want)
	}
}

func TestCommitsSurviveAKill(t *testing.T) {
	path := newPath(t)
	s := open(t, path, sqlite.Options{})
	for _, id := range []string{"a", "b"} {
		ok(t, s.Create(t.Context(), store.Session{ID: id}, nil))
	}
	self, err := os.Executable()
	ok(t, err)
	child := exec.CommandContext(t.Context(), self)
	child.Env, child.Stderr = append(os.Environ(), childVariable+"="+path), os.Stderr
	stdin, err := child.StdinPipe()
	ok(t, err)
	stdout, err := child.StdoutPipe()
	ok(t, err)
	ok(t, child.Start())
	lines := bufio.NewScanner(stdout)
	if !lines.Scan() {
		t.Fatalf("the child did not start: %v", child.Wait())
	}

	_, err = s.Claim(t.Context(), "a")
	fails(t, err, arenaerr.Busy)
	wantOrphans(t, s)

	_, err = fmt.Fprintln(stdin)
	ok(t, err)
	const killAt = 600
	var acknowledged int64
	for lines.Scan() {
		acknowledged, err = strconv.ParseInt(lines.Text(), 10, 64)
		ok(t, err)
		if acknowledged == killAt {
			ok(t, child.Process.Kill())
		}
	}
	if err := child.Wait(); acknowledged < killAt {
		t.Fatalf("the child ended by itself: %v", err)
	}

	wantOrphans(t, s, "a", "b")
	restarted := open(t, path, sqlite.Options{})
	if files := ownerFiles(t, path); len(files) != 2 {
		t.Errorf("two processes are alive, but the lock files are %v", files)
	}
	wantOrphans(t, restarted, "a", "b")
	length := readStream(t, restarted, "a")
	if length != acknowledged && length != acknowledged+3 {
		t.Fatalf("%d records were acknowledged and %d are left", acknowledged, length)
	}
	wantLength(t, restarted, "b", length)
	commit(t, restarted, claim(t, restarted, "a").next(store.Milestone, 1))
	wantLength(t, s, "a", length+1)
	wantOrphans(t, s, "b")
}

func TestADeposedOwnerCannotWrite(t *testing.T) {
	if goruntime.GOOS == "windows" {
		t.Skip("this system does not let an open file be removed")
	}
	path := newPath(t)
	old := open(t, path, sqlite.Options{})
	lost, kept := begin(t, old, "lost"), begin(t, old, "kept")
	ok(t, os.Remove(ownerFiles(t, path)[0])) // it now looks dead
	successor := open(t, path, sqlite.Options{})
	taken := claim(t, successor, "lost")

	refused, err := old.Commit(t.Context(), []store.Batch{lost.next(store.Fragment, 1), kept.next(store.Fragment, 1)})
	ok(t, err)
	fails(t, errors.Join(refused...), arenaerr.Conflict)
	commit(t, successor, taken.next(store.Fragment, 2))
	wantLength(t, old, "lost", 2)
	wantLength(t, old, "kept", 1)
}
