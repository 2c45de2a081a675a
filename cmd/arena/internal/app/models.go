package app

import (
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
)

// siblingsOf finds the models that sessions choose, by name. They are all at the
// endpoint of the main one, so that no choice sends its key elsewhere.
func siblingsOf(main model.Model) func(name string) (model.Model, error) {
	return func(name string) (model.Model, error) {
		_, withoutProvider, _ := strings.Cut(name, "/")
		for _, id := range []string{withoutProvider, name} {
			if found, err := model.Switch(main, id); err == nil && found.Name() == name {
				return found, nil
			}
		}
		return nil, arenaerr.NoModel.Errorf("%.200q is no model at the endpoint of %s", name, main.Name())
	}
}
