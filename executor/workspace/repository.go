package workspace

import (
	"os"
	"path/filepath"
)

// maxRepositoryScan bounds the names that SoleRepository looks at.
const maxRepositoryScan = 1000

// SoleRepository returns the name of the one Git checkout directly in the
// workspace. It is "" if there are none or several, or the workspace is one itself.
func (w *Workspace) SoleRepository() string {
	dir, err := os.Open(w.Dir())
	if err != nil {
		return ""
	}
	defer dir.Close()
	children, _ := dir.ReadDir(maxRepositoryScan + 1) // what cannot be listed holds no repository
	if len(children) > maxRepositoryScan {
		return ""
	}
	sole := ""
	for _, child := range children {
		if child.Name() == ".git" {
			return ""
		}
		if _, err := os.Lstat(filepath.Join(w.Dir(), child.Name(), ".git")); err != nil || !child.IsDir() || !Servable(child.Name()) {
			continue
		}
		if sole != "" {
			return ""
		}
		sole = child.Name()
	}
	return sole
}
