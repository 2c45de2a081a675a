package config

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// environment is the process's variables over the workspace's .env, over the user's.
type environment struct{ workspace, user envFile }

func fromProcess(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func (e *environment) lookUp(name string) variable {
	return cmp.Or(variable{value: fromProcess(name)}, e.workspace[name], e.user[name])
}

// Getenv returns a variable's value, or "" if it is unset or blank everywhere.
func (e *environment) Getenv(name string) string { return e.lookUp(name).value }

// Locate adds the file and line to an error about a variable that a file set.
func (e *environment) Locate(err error) error {
	if coded, ok := errors.AsType[*arenaerr.Error](err); ok {
		name, _ := coded.Context["variable"].(string)
		if place := e.lookUp(name).place; place != "" {
			return coded.Code.Errorf("%s: %w", place, err)
		}
	}
	return err
}

// UserGetenv is Getenv without the workspace's file, which the agent can write.
func (e *environment) UserGetenv(name string) string {
	return cmp.Or(fromProcess(name), e.user[name].value)
}

// minSecretBytes keeps a value such as "true" from being hidden wherever it occurs.
const minSecretBytes = 8

// Secrets returns every key and token that is set anywhere, in use or not: Arena's
// own, and those that a name such as GITHUB_TOKEN gives away.
func (e *environment) Secrets() (secrets []string) {
	add := func(name, value string) {
		own := slices.Contains(keyNames, name) || name == "ARENA_TOKEN" || name == "ARENA_GATEWAY_TOKEN" || name == "PGPASSWORD"
		if own && value != "" || len(value) >= minSecretBytes && namesSecret(name) {
			secrets = append(secrets, value)
		} else if name == databaseVariable {
			secrets = append(secrets, databaseSecrets(value)...)
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		add(name, strings.TrimSpace(value))
	}
	for _, file := range []envFile{e.workspace, e.user} {
		for name, v := range file {
			add(name, v.value)
		}
	}
	return secrets
}

func namesSecret(name string) bool {
	last := strings.ToUpper(name[strings.LastIndexByte(name, '_')+1:])
	return slices.Contains([]string{"KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD"}, last)
}
