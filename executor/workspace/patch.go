package workspace

import "github.com/arena/arena/executor/internal/unidiff"

// PatchedPaths returns every path that apply_patch would read, write or remove for a
// unified diff, for a policy to judge. A diff that the tool cannot parse has none.
func PatchedPaths(diff string) []string {
	files, _ := unidiff.Parse(diff)
	return unidiff.Paths(files)
}
