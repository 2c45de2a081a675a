package agent

import (
	"fmt"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
)

// choice is the model that a name led to.
type choice struct {
	name     string
	model    model.Model
	fallback string
	limits   limits
}

func (e *equipment) named(name string) (found model.Model, err error) {
	switch {
	case e.Model != nil && (name == "" || name == e.Model.Name()):
		return e.Model, nil
	case name == "":
		return nil, arenaerr.NoModel.Errorf("the session has no model: set agent.Options.Model or Equipment.Model")
	case e.Models != nil:
		e.safely("Models", func() { found, err = e.Models(name) })
	}
	if err != nil {
		return nil, arenaerr.From(err, arenaerr.NoModel)
	} else if found == nil {
		return nil, arenaerr.NoModel.Errorf("this host has no model %q", name)
	}
	return found, nil
}

func (e *equipment) choose(name string) (choice, error) {
	found, err := e.named(name)
	chosen := choice{name: name, model: found}
	if err != nil && e.Model == nil {
		return chosen, err
	} else if err != nil {
		chosen.model = e.Model
		chosen.fallback = fmt.Sprintf("The model %s cannot be used (%v), so %s stands in for it.", name, err, e.Model.Name())
	}
	chosen.limits = e.Compaction.limitsFor(chosen.model)
	return chosen, nil
}

// chooseModel follows the session's preference, and logs a stand-in.
func (d *driver) chooseModel() (err error) {
	d.mu.Lock()
	name := d.state.preferences.Model
	d.mu.Unlock()
	if d.chosen.model != nil && d.chosen.name == name {
		return nil
	}
	if d.chosen, err = d.equipment.choose(name); err != nil || d.chosen.fallback == "" {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.appendLocked(d.turn, entry.ModelReplaced{Wanted: name, Used: d.chosen.model.Name(), Message: d.chosen.fallback})
}
