package sandbox

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// inheritable are the only variables that a command gets from this process,
// whatever their case. None is meant to hold a secret.
const inheritable = `PATH USER LOGNAME SHELL TERM COLORTERM NO_COLOR TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_MESSAGES CI
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
	SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_CERT
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
	CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH
	GOROOT GOFLAGS GOOS GOARCH GOEXPERIMENT GOTOOLCHAIN GOPROXY GOSUMDB GOPRIVATE GONOPROXY GONOSUMDB CGO_ENABLED CGO_CFLAGS CGO_LDFLAGS
	NODE_ENV NODE_PATH NPM_CONFIG_REGISTRY
	PYTHONPATH VIRTUAL_ENV CONDA_PREFIX PYENV_VERSION PIP_INDEX_URL UV_INDEX_URL
	RUSTUP_TOOLCHAIN RUSTFLAGS JAVA_HOME RBENV_VERSION`

// environment returns a command's variables. Of two with one name, the later counts.
func (s *Sandbox) environment(grant Grant, temp, cache string) []string {
	allowed := strings.Fields(inheritable)
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name)
		return !slices.Contains(allowed, name) || mayHoldCredentials(name, value)
	})
	env = append(env, "HOME="+grant.Workspace.Dir(), "TMPDIR="+temp, "TMP="+temp, "TEMP="+temp)
	for _, tool := range [][2]string{
		{"XDG_CACHE_HOME", "cache"}, {"XDG_CONFIG_HOME", "config"}, {"XDG_DATA_HOME", "data"}, {"XDG_STATE_HOME", "state"},
		{"GOPATH", "go"}, {"npm_config_cache", "npm"}, {"CARGO_HOME", "cargo"}, {"GRADLE_USER_HOME", "gradle"},
	} {
		env = append(env, tool[0]+"="+filepath.Join(cache, tool[1]))
	}
	for _, manager := range s.versionManagers() {
		if manager.variable != "" { // it would look for itself under the new HOME
			env = append(env, manager.variable+"="+manager.dir)
		}
	}
	if !grant.Network {
		// The user's modules are read-only, but Go can fetch from them as from a proxy.
		proxy := url.URL{Scheme: "file", Path: filepath.Join(s.goModules(), "cache", "download")}
		env = append(env, "GOPROXY="+proxy.String(), "GONOPROXY=none", "npm_config_update_notifier=false")
	}
	return append(env, grant.Env...)
}

// mayHoldCredentials reports whether value has an address with a user part or a
// query. A proxy's address may come without a scheme.
func mayHoldCredentials(name, value string) bool {
	isAddress := strings.Contains(value, "://") || strings.HasSuffix(name, "PROXY")
	return isAddress && strings.ContainsAny(value, "@?")
}

// goModules returns the user's Go module cache.
func (s *Sandbox) goModules() string {
	first, _, _ := strings.Cut(os.Getenv("GOPATH"), ":")
	return cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(cmp.Or(first, s.home+"/go"), "pkg", "mod"))
}
