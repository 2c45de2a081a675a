package settings

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/command"
)

// The settings, by the names of their variables.
const (
	RequireApproval     = "ARENA_REQUIRE_APPROVAL"
	RestrictToWorkspace = "ARENA_RESTRICT_TO_WORKSPACE"
	LocalAuth           = "ARENA_LOCAL_AUTH"
	AllowSelfApproval   = "ARENA_ALLOW_SELF_APPROVAL"
	Shell               = "ARENA_SHELL"
	PlainNames          = "ARENA_GATEWAY_PLAIN_NAMES"
	PublicHost          = "ARENA_GATEWAY_PUBLIC_HOST"
	GatewayHost         = "ARENA_GATEWAY_HOST"
	GatewayPort         = "ARENA_GATEWAY_PORT"
)

type definition struct {
	name, unset     string
	tidy            func(string) (string, error) // checks a value, and returns its one spelling
	atLaunch        bool
	environmentOnly bool
}

var definitions = []definition{
	{name: RequireApproval, unset: "true", tidy: tidySwitch},
	{name: RestrictToWorkspace, unset: "true", tidy: tidySwitch},
	{name: LocalAuth, unset: "false", tidy: tidySwitch},
	{name: AllowSelfApproval, unset: "false", tidy: tidySwitch, environmentOnly: true},
	{name: Shell, tidy: func(name string) (string, error) { return name, command.CheckShell(name) }},
	{name: PlainNames, unset: "false", tidy: tidySwitch},
	{name: PublicHost, tidy: tidyPublicHost},
	{name: GatewayHost, tidy: tidyAddress, atLaunch: true},
	{name: GatewayPort, tidy: tidyPort, atLaunch: true},
}

func (d definition) isSwitch() bool { return d.unset == "true" || d.unset == "false" }

func find(name string) (definition, error) {
	if i := slices.IndexFunc(definitions, func(d definition) bool { return d.name == name }); i >= 0 {
		return definitions[i], nil
	}
	return definition{}, arenaerr.NotFound.Errorf("no setting is named %.100q", name)
}

func tidySwitch(word string) (string, error) {
	switch strings.ToLower(word) {
	case "true", "yes", "on", "1":
		return "true", nil
	case "false", "no", "off", "0":
		return "false", nil
	}
	return "", errors.New("it must be true or false")
}

// tidyPublicHost also takes a whole URL, which is what people have at hand.
func tidyPublicHost(given string) (string, error) {
	if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	address, err := url.Parse(strings.ToLower(given))
	unfit := func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789.-_", r) }
	if err != nil || address.Hostname() == "" || address.User != nil || strings.ContainsFunc(address.Hostname(), unfit) {
		return "", errors.New("it must be one exact name in ASCII, such as mcp.example.com")
	}
	return strings.TrimSuffix(address.Host, "."), nil
}

func tidyAddress(host string) (string, error) {
	host = strings.ToLower(strings.Trim(host, "[]"))
	if _, err := netip.ParseAddr(host); err != nil && host != "localhost" {
		return "", errors.New("it must be localhost or an IP address of this machine, with no port")
	}
	return host, nil
}

func tidyPort(port string) (string, error) {
	n, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return "", errors.New("it must be a number from 0 to 65535, such as 8789")
	}
	return strconv.FormatUint(n, 10), nil
}
