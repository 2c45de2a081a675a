package arenabin

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
)

// InstallPackages brings a folder's node_modules in line with its lock file, unless
// it is already. Test binaries that run side by side may name the same folder.
func InstallPackages(t testing.TB, dir string) {
	t.Helper()
	Require(t, "node", "npm")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	turn := flock.New(filepath.Join(dir, ".install.lock"))
	must(turn.Lock())
	defer turn.Close()

	stamp := filepath.Join(dir, "node_modules", ".installed-lock.json")
	lock, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	must(err)
	if installed, err := os.ReadFile(stamp); err == nil && bytes.Equal(installed, lock) {
		return
	}
	npm := exec.CommandContext(t.Context(), "npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund")
	npm.Dir = dir
	if output, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("npm ci in %s: %v\n%s", dir, err, output)
	}
	// As a module of its own, the folder is no part of ./... whatever it holds.
	must(os.WriteFile(filepath.Join(dir, "node_modules", "go.mod"), []byte("module node_modules\n"), 0o666))
	must(os.WriteFile(stamp, lock, 0o666))
}
