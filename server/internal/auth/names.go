package auth

import (
	"net/url"
	"regexp"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// Names is an allow-list, in the spelling that requests are compared with.
type Names map[string]bool

const hostPattern = `([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?`

// Origins reads a list of origins as people write them.
func Origins(written []string) (Names, error) {
	return names(written, `^[a-z][a-z0-9+.-]*://`+hostPattern+`$`, originName,
		"an allowed origin (ARENA_ALLOWED_ORIGINS) is one exact origin in ASCII, such as https://app.example:8443 or chrome-extension://id, with no path or wildcard")
}

// Hosts reads a list of host names. A port makes no difference.
func Hosts(written []string) (Names, error) {
	return names(written, `^`+hostPattern+`$`, hostName,
		"an allowed host (ARENA_ALLOWED_HOSTS) is one exact name in ASCII, such as arena.example, with no scheme, path or wildcard")
}

func names(written []string, pattern string, spell func(string) string, rule string) (Names, error) {
	valid, list := regexp.MustCompile(pattern), Names{}
	for _, entry := range written {
		tidy := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(entry), "/"))
		if !valid.MatchString(tidy) {
			return nil, arenaerr.Configuration.Errorf("%s, not %.200q", rule, entry)
		}
		list[spell(tidy)] = true
	}
	return list, nil
}

// originName leaves out a default port, as browsers do.
func originName(origin string) string {
	origin = strings.ToLower(origin)
	switch scheme, _, _ := strings.Cut(origin, "://"); scheme {
	case "http":
		return strings.TrimSuffix(origin, ":80")
	case "https":
		return strings.TrimSuffix(origin, ":443")
	}
	return origin
}

func hostName(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}
