package config

import (
	"fmt"
	"os"
	"strings"
)

// WorkspaceRoots returns the folders in ARENA_WORKSPACE_ROOTS. Only a command that
// serves them minds if one is gone.
func (s *Settings) WorkspaceRoots() (roots []string, err error) {
	const name = "ARENA_WORKSPACE_ROOTS"
	read := parser{getenv: s.UserGetenv}
	for entry := range strings.SplitSeq(s.UserGetenv(name), ";") {
		if entry = strings.Trim(entry, " \t\"'"); entry == "" {
			continue
		}
		dir := read.path(name, entry)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			read.reject(name, fmt.Sprintf("folders that exist, with ; between them; entry %d is not", len(roots)+1))
		}
		roots = append(roots, dir)
	}
	if read.err != nil {
		return nil, s.Locate(read.err)
	}
	return roots, nil
}
