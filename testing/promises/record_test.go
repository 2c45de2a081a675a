package promises_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/arena/arena/testing/arenabin"
	"github.com/arena/arena/testing/pgtest"
)

const fixtures = "testdata/stores"

var record = flag.String("record", "", "the name of a new fixture to write into "+fixtures)

func TestRecordAFixture(t *testing.T) {
	if *record == "" {
		t.Skip("give -record NAME to run it")
	}
	arenabin.Require(t, "pg_dump")
	dir := filepath.Join(fixtures, *record)
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatalf("a fixture is never replaced, since users have stores like it: %v", err)
	}
	for name, database := range map[string]string{"sqlite": "", "postgres": pgtest.Start(t).NewDatabase(t)} {
		if !t.Run(name, func(t *testing.T) { newHome(t, database).record(filepath.Join(dir, name+".zip")) }) {
			must(t, os.RemoveAll(dir))
			return
		}
	}
}

// record writes the home, and in it what its server said before it was stopped.
func (h *home) record(path string) {
	t := h.t
	must(t, os.Mkdir(stage, 0o700))
	defer os.RemoveAll(stage)
	h.Home, h.Workspace = stage+"/home", project
	h.tell()
	expected := h.observe()
	h.crash()
	write(t, h.Home, "expected.json", string(expected))
	write(t, h.Home, "credentials.json", encode(h.credentials))
	if h.database == "" {
		h.backUp()
	} else {
		dump, err := exec.CommandContext(h.ctx, "pg_dump", "--no-owner", "--inserts", "--rows-per-insert=100", h.database).Output()
		must(t, err)
		// Lines that start with a backslash are for psql.
		write(t, h.Home, "postgres.sql", regexp.MustCompile(`(?m)^\\.*$`).ReplaceAllString(string(dump), ""))
	}
	h.refuseLocalPaths()

	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	must(t, files.AddFS(os.DirFS(h.Home)))
	must(t, files.Close())
	must(t, os.WriteFile(path, archive.Bytes(), 0o666))
}

// backUp works on a copy, since opening the store would tidy what the crash left.
func (h *home) backUp() {
	twin := newHome(h.t, "")
	must(h.t, os.CopyFS(twin.Home, os.DirFS(h.Home)))
	twin.command("store", "backup", filepath.Join(h.Home, "backup.db"))
}

func (h *home) refuseLocalPaths() {
	source, err := filepath.Abs(checkout)
	must(h.t, err)
	local := regexp.MustCompile(regexp.QuoteMeta(source) + "|" + regexp.QuoteMeta(filepath.Dir(h.t.TempDir())))
	must(h.t, filepath.WalkDir(h.Home, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if at := local.FindIndex(content); at != nil {
			h.t.Errorf("%s has a path of this machine: %q", path, content[max(0, at[0]-100):at[1]])
		}
		return err
	}))
}
