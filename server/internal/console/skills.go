package console

import (
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/skill"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

func (f *Face) listSkills(r *http.Request, dir string) (any, error) {
	set, problems, err := f.Gateway.Skills(r.Context(), dir)
	if err != nil {
		return nil, err
	}
	var imported []skill.Entry
	if f.Gateway.SkillLibrary != nil {
		imported, err = f.Gateway.SkillLibrary.List(r.Context())
	}
	return object{"inUse": list(set.All()), "imported": list(imported), "problems": list(problems)}, err
}

// inLibrary is answer for a function that needs the library of imported skills.
func (f *Face) inLibrary(result func(*http.Request, *skill.Library) (any, error)) route.Handler {
	return answer(func(r *http.Request) (any, error) {
		if f.Gateway.SkillLibrary == nil {
			return nil, arenaerr.NotFound.Errorf("this server imports no skills: its host has not set server.GatewayOptions.SkillLibrary")
		}
		return result(r, f.Gateway.SkillLibrary)
	})
}

func importSkills(r *http.Request, library *skill.Library) (any, error) {
	var origin skill.Origin
	if err := httpjson.Read(r, &origin); err != nil {
		return nil, err
	}
	imported, problems, err := library.Import(r.Context(), origin)
	return object{"imported": list(imported), "problems": list(problems)}, err
}

func reviewSkill(r *http.Request, library *skill.Library) (any, error) {
	return library.Review(r.Context(), r.PathValue("skill"))
}

func changeSkill(r *http.Request, library *skill.Library) (any, error) {
	var body struct {
		Approve string `json:"approve"`
		Enabled *bool  `json:"enabled"`
	}
	switch err := httpjson.Read(r, &body); {
	case err != nil:
		return nil, err
	case body.Approve != "" && body.Enabled == nil:
		return nil, library.Approve(r.Context(), r.PathValue("skill"), body.Approve)
	case body.Approve == "" && body.Enabled != nil:
		return nil, library.SetEnabled(r.Context(), r.PathValue("skill"), *body.Enabled)
	}
	return nil, arenaerr.Validation.Errorf("send either approve, with the hash from the skill's review, or enabled")
}

func removeSkill(r *http.Request, library *skill.Library) (any, error) {
	return nil, library.Remove(r.Context(), r.PathValue("skill"))
}
