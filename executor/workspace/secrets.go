package workspace

import (
	"path"
	"slices"
	"strings"
)

// HoldsSecrets reports whether a path with forward slashes is, in any letter case,
// that of a .env or key file.
func HoldsSecrets(name string) bool {
	name = strings.ToLower(name)
	folder, base := path.Split(name)
	extension := path.Ext(base)
	switch extension {
	case ".example", ".sample", ".template", ".pub":
		return false
	case ".pem", ".key", ".p12", ".pfx", ".ppk", ".jks", ".keystore":
		return base != ".key" // a filter for jq
	}
	switch base {
	case ".env", ".envrc", ".netrc", ".pgpass", ".pypirc", ".git-credentials":
		return true
	}
	return slices.ContainsFunc([]string{".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"},
		func(prefix string) bool { return strings.HasPrefix(base, prefix) }) ||
		strings.Contains("/"+folder, "/.ssh/") || strings.HasSuffix("/"+name, "/.aws/credentials")
}
