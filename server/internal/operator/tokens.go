package operator

import (
	"net/http"

	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/credential"
	"github.com/arena/arena/server/internal/httpjson"
)

func (f *Face) signIn(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	// A browser that is signed in may open its link again.
	if err := f.Guard.SignIn(w, r, r.URL.Query().Get("code")); err != nil && !f.Guard.IsOperator(r) {
		return err
	}
	w.Header().Set("Cache-Control", "no-store")
	page := "/"
	if r.URL.Query().Get("page") == "console" {
		page = "/?page=console"
	}
	http.Redirect(w, r, page, http.StatusSeeOther)
	return nil
}

func (f *Face) signOut(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	return httpjson.Done(w, f.Guard.SignOut(w, r, caller))
}

func (f *Face) rotateOperator(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	token, err := f.Guard.RotateOperator(w, r, caller)
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"token": token})
}

func (f *Face) showGateway(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	token, source, err := f.Guard.Gateway.Token(r.Context())
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"token": token, "source": source})
}

func (f *Face) rotateGateway(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	var body struct {
		Immediately bool `json:"immediately"`
	}
	if err := httpjson.Read(r, &body); err != nil {
		return err
	}
	token, err := f.Guard.Gateway.Rotate(r.Context(), body.Immediately)
	if err != nil {
		return err
	}
	return httpjson.Reply(w, http.StatusOK, object{"token": token, "source": credential.Rotated})
}
