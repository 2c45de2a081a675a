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

// Secrets returns every key and token that is set anywhere, in use or not.
func (e *environment) Secrets() (secrets []string) {
	for _, name := range slices.Concat(keyNames, []string{"ARENA_TOKEN", "ARENA_GATEWAY_TOKEN"}) {
		secrets = append(secrets, fromProcess(name), e.workspace[name].value, e.user[name].value)
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}
