package builtin

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
	"time"

	"github.com/arena/arena/executor/workspace"
)

const (
	maxScanEntries  = 5000 // each command pays for two scans
	maxChangedFiles = 100
)

// fileScan is the state of the servable files nearest the top of a workspace.
type fileScan struct {
	at      time.Time
	files   map[string]fs.FileInfo
	paths   []string // the keys of files, shallow ones first
	partial bool
}

// scanFiles goes breadth first, so that one vast folder deep down cannot hide
// the files at the top. What it cannot read, it leaves out.
func scanFiles(dir string) fileScan {
	scan := fileScan{at: time.Now(), files: map[string]fs.FileInfo{}}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return scan
	}
	defer root.Close()

	budget := maxScanEntries
	for queue := []string{"."}; len(queue) > 0 && budget > 0; queue = queue[1:] {
		entries := listFolder(root, queue[0], budget)
		budget -= len(entries)
		first := len(scan.paths)
		for _, entry := range entries {
			switch rel := path.Join(queue[0], entry.Name()); {
			case workspace.Skipped(entry.Name()), !workspace.Servable(rel):
			case entry.IsDir():
				queue = append(queue, rel)
			case entry.Mode().IsRegular():
				scan.files[rel] = entry
				scan.paths = append(scan.paths, rel)
			}
		}
		slices.Sort(scan.paths[first:])
	}
	scan.partial = budget == 0
	return scan
}

func listFolder(root *os.Root, rel string, limit int) []fs.FileInfo {
	folder, err := root.OpenFile(rel, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.Readdir(limit)
	return entries
}

// changedSince returns the files that are new or different since an earlier scan.
func (s fileScan) changedSince(before fileScan) []string {
	var changed []string
	for _, rel := range s.paths {
		now := s.files[rel]
		then, seen := before.files[rel]
		switch {
		case seen && now.Size() == then.Size() && now.ModTime().Equal(then.ModTime()):
		case !seen && before.partial && now.ModTime().Before(before.at.Add(-time.Second)):
			// Only out of reach before. The second allows for coarse file times.
		default:
			changed = append(changed, rel)
		}
	}
	return changed[:min(len(changed), maxChangedFiles)]
}
