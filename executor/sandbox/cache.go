package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
)

// defaultCache is empty for a user without a home, as service accounts often are.
func defaultCache() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	if _, err := os.Stat(filepath.Dir(dir)); err != nil {
		return ""
	}
	return filepath.Join(dir, "arena", "sandbox")
}

// cacheOf names a workspace's own cache. In a shared one, a session could plant
// code that the next one's build would run.
func (s *Sandbox) cacheOf(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(s.cache, hex.EncodeToString(sum[:16]))
}

func (s *Sandbox) makeCache(root string) (string, error) {
	if s.cache == "" {
		return "", nil
	}
	dir := s.cacheOf(root)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", arenaerr.Configuration.Errorf("%w; set sandbox.Options.Cache to a folder that can be written", err)
	}
	return dir, nil
}

// Forget removes the tool caches of a workspace. Call it when deleting one. On
// a nil Sandbox it does nothing.
func (s *Sandbox) Forget(w *workspace.Workspace) error {
	if s == nil || s.cache == "" {
		return nil
	}
	if err := removeAll(s.cacheOf(w.Dir())); err != nil {
		return arenaerr.Execution.Errorf("cannot remove the workspace's tool caches: %w", err)
	}
	return nil
}

// removeAll also removes read-only folders, such as Go makes for its modules.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = os.Chmod(dir, 0o700)
	root, err := os.OpenRoot(dir) // so that a link swapped in cannot lead out
	if err != nil {
		return err
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
