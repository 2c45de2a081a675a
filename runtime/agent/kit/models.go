package kit

import (
	"slices"
	"strings"
	"sync"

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
	if first == nil || model.Ready(first) != nil || model.Scripted(first) {
		return model.FromEnv(name, getenv)
	}
	provider, id, prefixed := strings.Cut(name, "/")
	if !prefixed {
		return model.Switch(first, name)
	}
	oneEndpoint := getenv("ARENA_API_BASE") != "" || getenv("LITELLM_PROXY_URL") != ""
	if !oneEndpoint && strings.HasPrefix(first.Name(), provider+"/") {
		return model.Switch(first, id)
	}
	withheld := []string{"ARENA_CONTEXT_WINDOW", "ARENA_FALLBACK_MODELS"}
	if !oneEndpoint {
		withheld = append(withheld, "ARENA_API_KEY", "ARENA_EXTRA_BODY")
	}
	return model.FromEnv(name, func(variable string) string {
		if slices.Contains(withheld, variable) {
			return ""
		}
		return getenv(variable)
	})
}
