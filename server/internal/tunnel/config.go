package tunnel

import (
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// Mode is how cloudflared learns which tunnel to run.
type Mode string

// The modes of a tunnel.
const (
	Quick Mode = "quick" // no account; a new host at each start
	Named Mode = "named" // made on this machine with cloudflared tunnel create
	Token Mode = "token" // made in Cloudflare's dashboard, whose routes override Config.URL
)

// Config describes a tunnel to start.
type Config struct {
	Mode  Mode
	URL   string // where requests go: http://, a loopback host and a port
	Name  string // for Named: the tunnel's name or UUID
	Token string // for Token: the token, or the whole command that the dashboard shows
}

const maxTokenBytes = 4096

// checked returns c with only the fields that its mode uses.
func (c Config) checked() (Config, error) {
	target, err := url.Parse(c.URL)
	if err != nil || target.Scheme != "http" || target.Port() == "" || !isLoopback(target.Hostname()) ||
		strings.TrimSuffix(c.URL, "/") != "http://"+target.Host {
		return Config{}, arenaerr.Configuration.Errorf("a tunnel must point at a loopback port, such as http://127.0.0.1:8789")
	}
	clean := Config{Mode: c.Mode, URL: "http://" + target.Host}
	switch c.Mode {
	case Quick:
	case Named:
		if clean.Name = strings.TrimSpace(c.Name); !regexp.MustCompile(`^\w[\w. -]{0,99}$`).MatchString(clean.Name) {
			return Config{}, arenaerr.Validation.Errorf("a tunnel's name is up to 100 letters, digits, dots and hyphens, and starts with a letter or digit; its UUID works too")
		}
	case Token:
		if words := strings.Fields(c.Token); len(words) > 0 {
			clean.Token = strings.Trim(strings.TrimPrefix(words[len(words)-1], "--token="), `"'`)
		}
		if len(clean.Token) > maxTokenBytes || !regexp.MustCompile(`^[\w+/=-]{20,}$`).MatchString(clean.Token) {
			return Config{}, arenaerr.Validation.Errorf("that is not a tunnel's token: copy it whole from Cloudflare's dashboard")
		}
	default:
		return Config{}, arenaerr.Validation.Errorf("the tunnel mode %.50q is unknown: use quick, named or token", c.Mode)
	}
	return clean, nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

// ownConfigFile replaces the user's config.yml, whose ingress rules would override --url.
const ownConfigFile = "no-autoupdate: true\n"

func (c Config) args(configFile string) []string {
	// An update would restart cloudflared as a process that is not ours.
	args := []string{"tunnel", "--config", configFile, "--no-autoupdate", "--metrics", "127.0.0.1:0", "--grace-period", "2s"}
	if c.Mode != Quick {
		args = append(args, "run")
	}
	if args = append(args, "--url", c.URL); c.Mode == Named {
		args = append(args, c.Name)
	}
	return args
}

// environment has what cloudflared needs to find its credentials and trust the network.
func (c Config) environment() []string {
	env := []string{}
	for _, name := range []string{
		"PATH", "HOME", "USERPROFILE", "SystemRoot", "SSL_CERT_FILE", "SSL_CERT_DIR",
		"TUNNEL_ORIGIN_CERT", "TUNNEL_CRED_FILE", "TUNNEL_TRANSPORT_PROTOCOL",
	} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	if c.Mode == Token {
		env = append(env, "TUNNEL_TOKEN="+c.Token)
	}
	return env
}
