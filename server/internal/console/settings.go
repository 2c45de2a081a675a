package console

import (
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/httpjson"
)

func (f *Face) listSettings(r *http.Request) (any, error) {
	values, err := f.Gateway.Settings.Read(r.Context())
	return object{"settings": values}, err
}

func (f *Face) changeSetting(r *http.Request) (any, error) {
	var body struct {
		Value *string `json:"value"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return nil, err
	}
	if body.Value == nil {
		return nil, arenaerr.Validation.Errorf("send the setting's value, as a string")
	}
	return nil, f.Gateway.Settings.Set(r.Context(), r.PathValue("setting"), *body.Value)
}

func (f *Face) resetSetting(r *http.Request) (any, error) {
	return nil, f.Gateway.Settings.Reset(r.Context(), r.PathValue("setting"))
}
