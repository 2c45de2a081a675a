package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/server/internal/httpjson"
)

const (
	maxModelID       = 256
	internalRPCError = -32603
)

func isModelID(id string) bool {
	return strings.TrimSpace(id) != "" && utf8.RuneCountInString(id) <= maxModelID
}

// findModel returns the model with a bare id at the host's own endpoint. An endpoint
// that has a list of models must have it there.
func (f *Face) findModel(ctx context.Context, id string) (model.Model, error) {
	own := f.Host.Model()
	if own == nil {
		return nil, arenaerr.NoModel.Errorf("this host has no model to switch from")
	}
	if id = strings.TrimSpace(id); id == own.Name() || id == model.ID(own) {
		return own, model.Ready(own)
	}
	found, err := model.Switch(own, id)
	lister, lists := own.(model.Lister)
	if err != nil || !lists {
		return found, err
	}
	served, err := lister.Models(ctx)
	switch {
	case errors.Is(err, arenaerr.NotFound):
		return found, nil
	case err == nil && !slices.Contains(served, id):
		return nil, arenaerr.NotFound.Errorf("the endpoint lists no model %q", id)
	}
	return found, err
}

func (f *Face) switchModel(w http.ResponseWriter, r *http.Request, s *session) error {
	var body struct {
		ID string `json:"modelId"`
	}
	if err := read(r, &body, ""); err != nil {
		return err
	}
	if !isModelID(body.ID) {
		return malformed(fmt.Sprintf("modelId is a string of 1 to %d characters", maxModelID))
	}
	if err := f.setModel(r.Context(), s, body.ID, true); err != nil {
		return refuse(http.StatusInternalServerError, "", "Internal error", "code", internalRPCError, "data", object{"details": err.Error()})
	}
	return httpjson.Reply(w, http.StatusOK, object{"modelId": body.ID})
}

// setModel switches a session's model, and may tell its subscribers how that went.
func (f *Face) setModel(ctx context.Context, s *session, id string, announce bool) error {
	if !isModelID(id) {
		return arenaerr.Validation.Errorf("that is no model's id")
	}
	found, err := f.findModel(ctx, id)
	if err == nil {
		err = s.SetModel(ctx, found.Name())
	}
	switch {
	case !announce:
		return err
	case err != nil:
		return errors.Join(err, s.note(ctx, switchFailed, note{Model: id, Failure: err.Error()}))
	}
	return s.note(ctx, switched, note{Model: model.ID(found)})
}

// startup is a startupConfig that the endpoint can meet.
type startup struct {
	model        model.Model
	thinking     model.Thinking
	confirmation object
}

func rejected(reason string) error {
	return refuse(http.StatusUnprocessableEntity, "startup_config_rejected", reason)
}

func (f *Face) checkStartup(ctx context.Context, body creation) (*startup, error) {
	var config struct {
		Model  string  `json:"modelServiceId"`
		Effort *string `json:"reasoningEffort"`
	}
	decoder := json.NewDecoder(bytes.NewReader(body.Startup))
	decoder.DisallowUnknownFields()
	efforts, flaw := []string{"default", "none", "low", "medium", "high", "xhigh", "max"}, ""
	switch {
	case decoder.Decode(&config) != nil || !isModelID(config.Model):
		flaw = fmt.Sprintf("startupConfig has a modelServiceId of 1 to %d characters, may have a reasoningEffort, and has nothing else", maxModelID)
	case config.Effort != nil && !slices.Contains(efforts, *config.Effort):
		flaw = "reasoningEffort is one of " + strings.Join(efforts, ", ")
	case body.Model != nil:
		flaw = "give modelServiceId in startupConfig or beside it, not in both places"
	case body.Scope == "single":
		flaw = "startupConfig makes a session of its own, so sessionScope cannot be single"
	}
	if flaw != "" {
		return nil, refuse(http.StatusBadRequest, "invalid_startup_config", flaw)
	}
	found, err := f.findModel(ctx, config.Model)
	if err != nil {
		return nil, rejected(err.Error())
	}
	s := &startup{model: found, confirmation: object{"modelServiceId": model.ID(found)}}
	if config.Effort == nil {
		return s, nil
	}
	return s, s.chooseEffort(*config.Effort)
}

func (s *startup) chooseEffort(effort string) error {
	var levels []model.Thinking
	if describer, ok := s.model.(model.Describer); ok {
		levels = describer.Traits().Thinking
	}
	effective := object{"state": "provider-default"}
	switch {
	case effort == "default":
	case effort == "none" && (len(levels) == 0 || slices.Contains(levels, model.ThinkingOff)):
		s.thinking, effective = model.ThinkingOff, object{"state": "disabled"}
	case slices.Contains(levels, model.Thinking(effort)):
		s.thinking, effective = model.Thinking(effort), object{"state": "enabled", "effort": effort}
	default:
		return rejected(fmt.Sprintf("the model %s has no reasoning effort %s", model.ID(s.model), effort))
	}
	s.confirmation["reasoningEffort"], s.confirmation["effectiveReasoning"] = effort, effective
	return nil
}

func (s *startup) apply(ctx context.Context, to *session) error {
	if err := to.SetModel(ctx, s.model.Name()); errors.Is(err, arenaerr.NoModel) {
		return rejected(err.Error())
	} else if err != nil {
		return err
	}
	return to.SetThinking(ctx, s.thinking)
}
