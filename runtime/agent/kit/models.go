package kit

import (
	"slices"
	"strings"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
)

const maxKeptModels = 32

// Models returns a function for agent.Options.Models, which makes the model of a name
// such as "openai/gpt-5". A name with first's provider, or with none, stays at first's
// endpoint. Any other is set up by getenv, without the variables that are meant for
// first alone, so that its key goes nowhere else. First may be nil.
func Models(first model.Model, getenv func(string) string) func(name string) (model.Model, error) {
	var mu sync.Mutex
	kept := map[string]model.Model{} // a client learns what its endpoint refuses
	return func(name string) (found model.Model, err error) {
		mu.Lock()
		defer mu.Unlock()
		if found = kept[name]; found != nil {
			return found, nil
		}
		if found, err = modelNamed(name, first, getenv); err == nil {
			err = model.Ready(found)
		}
		if err != nil {
			return nil, err
		}
		if len(kept) >= maxKeptModels {
			clear(kept)
		}
		kept[name] = found
		return found, nil
	}
}

func modelNamed(name string, first model.Model, getenv func(string) string) (model.Model, error) {
	if first == nil || model.Ready(first) != nil {
		return model.FromEnv(name, getenv)
	}
	_, id, prefixed := strings.Cut(name, "/")
	for _, id := range []string{id, name} {
		if sibling, err := model.Switch(first, id); err == nil && (sibling.Name() == name || !prefixed) {
			return sibling, nil
		}
	}
	if !prefixed {
		return nil, arenaerr.NoModel.Errorf("%.200q is no model at the endpoint of %s", name, first.Name())
	}
	withheld := []string{"ARENA_CONTEXT_WINDOW", "ARENA_FALLBACK_MODELS"}
	if getenv("ARENA_API_BASE") == "" && getenv("LITELLM_PROXY_URL") == "" { // else all are at one endpoint
		withheld = append(withheld, "ARENA_API_KEY", "ARENA_EXTRA_BODY")
	}
	return model.FromEnv(name, func(variable string) string {
		if slices.Contains(withheld, variable) {
			return ""
		}
		return getenv(variable)
	})
}
