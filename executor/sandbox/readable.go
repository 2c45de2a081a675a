package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /opt/microsoft/powershell /proc
		/sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup /sys/kernel/mm`
	// /etc is opened by name, since any service may keep a password there.
	etcPatterns = `alternatives ld.so.* ld-musl-* passwd group nsswitch.conf hosts host.conf hostname resolv.conf gai.conf
		services protocols networks localtime timezone locale.* os-release lsb-release debian_version *-release shells
		mime.types magic inputrc terminfo fonts gitconfig gitattributes ca-certificates crypto-policies
		python* perl java* R texmf ImageMagick-* papersize`
	certificates = `/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/openssl.cnf`

	systemSecrets = `/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /etc/pki/tls/private
		/usr/etc /usr/src /usr/local/etc /usr/local/src /usr/local/var`
	homeSecrets = `.ssh .gnupg .aws .azure .kube .docker .netrc .npmrc .pypirc .git-credentials .password-store
		.config/gh .config/gcloud .local/share/keyrings .cargo/credentials .cargo/credentials.toml .cargo/config .cargo/config.toml`

	// prefixParts are what programs in a bin folder need from beside it.
	prefixParts = `lib lib64 libexec include share conf ssl pyvenv.cfg Cellar opt powershell`
)

// manager is a version manager's folder, and the variable that names it, if any.
type manager struct{ variable, dir string }

// versionManagers returns those that are installed. Their programs on PATH are
// only shims or links, which lead to the rest.
func (s *Sandbox) versionManagers() []manager {
	var found []manager
	for _, m := range []manager{
		{"PYENV_ROOT", ".pyenv"}, {"RBENV_ROOT", ".rbenv"}, {"NVM_DIR", ".nvm"}, {"RUSTUP_HOME", ".rustup"},
		{"VOLTA_HOME", ".volta"}, {"ASDF_DATA_DIR", ".asdf"}, {"MISE_DATA_DIR", ".local/share/mise"},
		{"", ".local/share/uv/python"}, {"", ".local/share/uv/tools"}, {"", ".local/share/pipx/venvs"},
	} {
		m.dir = cmp.Or(os.Getenv(m.variable), s.home+"/"+m.dir)
		if exists(m.dir) {
			found = append(found, m)
		}
	}
	return found
}

// toolchains returns what the programs on PATH need in order to run.
func (s *Sandbox) toolchains(root string) []string {
	paths := []string{s.goModules(), os.Getenv("GOROOT"), os.Getenv("JAVA_HOME")}
	for _, name := range strings.Fields("SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_CERT") {
		paths = append(paths, os.Getenv(name))
	}
	for _, m := range s.versionManagers() {
		paths = append(paths, m.dir)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) || leadsThrough(root, dir) {
			continue
		}
		dir = realPath(dir)
		paths = append(paths, dir)
		switch prefix := filepath.Dir(dir); {
		case filepath.Base(dir) != "bin", prefix == s.home, prefix == "/", contains("/usr", prefix):
		case prefix == s.home+"/.local": // its share folder has every program's data
			paths = append(paths, prefix+"/lib")
		case exists(prefix + "/pkg/tool"): // a GOROOT
			paths = append(paths, prefix)
		default:
			paths = append(paths, under(prefix, prefixParts)...)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return !filepath.IsAbs(path) || !exists(path) || leadsThrough(root, path)
	})
}

// leadsThrough reports whether the way to path passes through the workspace,
// where a command could replace a folder such as .venv/bin with a link to anywhere.
func leadsThrough(root, path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if contains(root, realPath(path)) {
			return true
		}
	}
	return false
}

// readablePaths returns what a command in root may read besides its own folders.
// No path has a link in it or anything hidden under it.
func (s *Sandbox) readablePaths(root string, more ...string) []string {
	wanted := slices.Concat(strings.Fields(systemPaths), strings.Fields(certificates), etcPaths(), s.toolchains(root), more)
	for i, path := range wanted {
		wanted[i] = realPath(path)
	}
	wanted = append(wanted, s.readable...)
	slices.Sort(wanted)

	hidden := slices.Concat(strings.Fields(systemSecrets), under(s.home, homeSecrets), []string{s.goModules() + "/cache/vcs"})
	if cargo := os.Getenv("CARGO_HOME"); cargo != "" {
		hidden = append(hidden, under(cargo, "credentials credentials.toml config config.toml")...)
	}
	hidden = slices.DeleteFunc(hidden, func(path string) bool { return !exists(path) })
	for i, path := range hidden {
		hidden[i] = realPath(path)
	}
	hidden = append(hidden, s.private...)

	var paths []string
	for _, path := range slices.Compact(wanted) {
		paths = s.carve(paths, path, hidden)
	}
	return paths
}

// carve adds path to paths without what is hidden. Landlock has no way to say
// "except", so a folder that contains such a thing is granted entry by entry.
// The home and temp folders are left out too, though a toolchain may lie in them.
func (s *Sandbox) carve(paths []string, path string, hidden []string) []string {
	if path == s.home || path == s.temp || slices.ContainsFunc(hidden, func(h string) bool { return contains(h, path) }) {
		return paths
	}
	inside := func(other string) bool { return contains(path, other) }
	if !inside(s.home) && !inside(s.temp) && !slices.ContainsFunc(hidden, inside) {
		return append(paths, path)
	}
	entries, _ := os.ReadDir(path) // what cannot be listed is not granted
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			paths = s.carve(paths, filepath.Join(path, entry.Name()), hidden)
		}
	}
	return paths
}

func etcPaths() []string {
	var paths []string
	patterns := strings.Fields(etcPatterns)
	entries, _ := os.ReadDir("/etc")
	for _, entry := range entries {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, entry.Name())
			return matches
		}) {
			paths = append(paths, "/etc/"+entry.Name())
		}
	}
	return paths
}

func under(dir, names string) []string {
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, dir+"/"+name)
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
