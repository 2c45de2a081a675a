package auth

import (
	"net/http"
	"net/url"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/credential"
)

// maxCookies is how many of one name are tried. A page on another port can add
// its own beside the real one.
const maxCookies = 8

var errNotOperator = arenaerr.Unauthenticated.Errorf("this route is the operator's: open the sign-in link that the server printed, or send the operator token as a Bearer token")

func (g *Guard) admitOperator(r *http.Request) (Caller, error) {
	if caller, err := g.asOperator(r); caller.Operator || err != nil {
		return caller, err
	}
	return Caller{}, g.refuse(r, Operator, errNotOperator)
}

// IsOperator reports whether a request proves to be the operator's.
func (g *Guard) IsOperator(r *http.Request) bool {
	caller, _ := g.asOperator(r) // what cannot be checked is not proved
	return caller.Operator
}

// asOperator returns the zero Caller for anyone else.
func (g *Guard) asOperator(r *http.Request) (Caller, error) {
	if ok, err := g.Operator.Accepts(r.Context(), bearer(r)); ok || err != nil {
		return Caller{Operator: ok}, err
	}
	// To a cookie, every port of a host is one site. So SameSite is not enough, and
	// the allow-list, which is for chat clients, does not count.
	if fromAnotherSite(r) || r.Header["Origin"] != nil && !ownOrigin(r, r.Header.Get("Origin")) {
		return Caller{}, nil
	}
	cookies := r.CookiesNamed(operatorCookieName(r))
	for _, cookie := range cookies[max(0, len(cookies)-maxCookies):] {
		if ok, err := g.Operator.SignedIn(r.Context(), cookie.Value); ok || err != nil {
			return Caller{Operator: ok, signIn: cookie.Value}, err
		}
	}
	return Caller{}, nil
}

// SignIn exchanges the code of a sign-in link for the operator's cookie.
func (g *Guard) SignIn(w http.ResponseWriter, r *http.Request, code string) error {
	secret, err := g.Operator.SignIn(r.Context(), code)
	if err == nil {
		setCookie(w, r, operatorCookieName(r), secret, "/api/", int(credential.SignInLifetime.Seconds()))
	}
	return err
}

// SignOut ends the sign-in of the caller's browser, if it has one.
func (g *Guard) SignOut(w http.ResponseWriter, r *http.Request, caller Caller) error {
	setCookie(w, r, operatorCookieName(r), "", "/api/", -1)
	return g.Operator.SignOut(r.Context(), caller.signIn)
}

// RotateOperator replaces the operator's token. Of all browsers, only the
// caller's stays signed in, under a new secret.
func (g *Guard) RotateOperator(w http.ResponseWriter, r *http.Request, caller Caller) (string, error) {
	token, err := g.Operator.Rotate(r.Context())
	if err != nil || caller.signIn == "" {
		return token, err
	}
	code, err := g.Operator.NewCode(r.Context())
	if err != nil {
		return "", err
	}
	return token, g.SignIn(w, r, code)
}

// operatorCookieName has the port, so that two servers on a machine keep their own.
func operatorCookieName(r *http.Request) string {
	return "arena_operator_" + (&url.URL{Host: r.Host}).Port()
}

func setCookie(w http.ResponseWriter, r *http.Request, name, value, path string, seconds int) {
	// A false claim of HTTPS only costs the claimant its cookie.
	secure := r.TLS != nil || strings.EqualFold(r.Header.Get("X-Forwarded-Proto"), "https")
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: secure,
	})
}
