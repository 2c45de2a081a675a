package server_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	arenatest "github.com/arena/arena/testing"
)

// lists requires these sessions, in any order, on pages of two.
func (v visitor) lists(path string, want ...string) {
	t := v.site.t
	t.Helper()
	var got []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := v.do("GET", path+"?limit=2&cursor="+cursor, "").is(t, 200)
		for _, id := range gjson.Get(page.body, "sessions.#.sessionId").Array() {
			got = append(got, id.Str)
		}
		if cursor = page.get("nextCursor"); cursor != "" {
			page.is(t, 200, "sessions.#", "2")
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the list is %v, want %v", got, want)
	}
}

func TestListRenameAndDelete(t *testing.T) {
	s := newSite(t)
	s.do("GET", listPath, "").is(t, 200, "@this", `{"sessions":[]}`)
	c, other := s.open(), s.open()
	c.script.Script(arenatest.Say("Hi."))
	live := c.listen("0")
	c.send("Plan a trip").is(t, 202)
	live.until(complete)
	s.do("GET", listPath, "").is(t, 200, "sessions.#", "2", "sessions.0.@keys", `["sessionId","title","status","createdAt","updatedAt"]`,
		"sessions.0.sessionId", c.id, "sessions.0.title", "Plan a trip", "sessions.0.status", "idle")
	for _, query := range []string{"limit=0", "limit=501", "limit=x", "cursor=x", "cursor=12"} {
		s.do("GET", listPath+"?"+query, "").fails(t, 400, "validation", query[:5])
	}

	own, holder := listPath+"/"+c.id, s.bearing(c.token)
	holder.do("PATCH", own, `{"title":" <b>旅行</b>\r\nplans "}`).is(t, 200, "sessionId", c.id, "title", "<b>旅行</b> plans")
	for _, body := range []string{"", `{"title":" "}`, `{"title":1}`, `{"title":"\u001b[0m"}`, `{"title":"` + strings.Repeat("é", 201) + `"}`} {
		s.do("PATCH", own, body).fails(t, 400, "validation", "title")
	}
	s.do("GET", listPath, "").is(t, 200, "sessions.0.title", "<b>旅行</b> plans")
	holder.do("DELETE", own, "").is(t, 204)
	c.works(404)
	s.do("DELETE", own, "").is(t, 404)
	s.from(nearby).lists(listPath, other.id)
}

func TestOnlyTheOperatorReachesHiddenSessionsAndRealFolders(t *testing.T) {
	s := newSite(t)
	create := func(options agent.SessionOptions) string { return must(s.host.Create(t.Context(), options)).ID() }
	visible := []string{s.open().id, s.open().id, create(agent.SessionOptions{})}
	hidden, inFolders := create(agent.SessionOptions{Hidden: true}), []string{s.npmSession("terminal", time.Time{}, npmHistory).id}
	for range 110 { // more than the list reads at once
		inFolders = append(inFolders, create(agent.SessionOptions{Setup: agent.Setup{Workspace: s.options.Workspace}}))
	}
	operator := s.signedIn()
	for _, id := range []string{hidden, inFolders[0], inFolders[1]} {
		token := operator.do("POST", listPath+"/"+id+"/open", "").is(t, 200).get("publicAccessToken")
		(&chat{s, id, token}).works(200)
		s.do("POST", listPath+"/"+id+"/open", "").is(t, 404)
		s.do("PATCH", listPath+"/"+id, `{"title":"a"}`).is(t, 404)
		s.do("DELETE", listPath+"/"+id, "").is(t, 404)
	}
	s.from(nearby).lists(listPath, visible...)
	operator.lists(listPath, slices.Concat(visible, inFolders)...)
	operator.lists(operatorPath+"sessions", slices.Concat(visible, inFolders, []string{hidden})...)
	operator.do("PATCH", listPath+"/"+inFolders[1], `{"title":"a"}`).is(t, 200, "realFolder", "true")
	operator.do("DELETE", listPath+"/"+inFolders[1], "").is(t, 204)
}

func TestUsersSeeOnlyTheirOwnSessions(t *testing.T) {
	s := newSite(t, withUsers, withSharedFolders, askBeforeWriting)
	a, b := s.from(faraway, "X-User", "a"), s.from(faraway, "X-User", "operator")
	first, second, theirs := a.open(), a.open(), b.open()
	a.lists(listPath, first.id, second.id)
	b.lists(listPath, theirs.id)
	if taken, absent := b.do("POST", first.path("open"), "").is(t, 404), b.do("POST", listPath+"/absent/open", ""); taken.body != absent.body {
		t.Errorf("another's session gives %s, but none gives %s", taken.body, absent.body)
	}
	s.script.Script(arenatest.Say("Hi."))
	a.do("GET", "/query?q=hi", "").is(t, 200)
	operator := s.operator()
	operator.do("GET", operatorPath+"sessions", "").is(t, 200, "sessions.#(hidden==true).user", "a")

	request, live := theirs.waitingToWrite()
	theirs.answer(request, `[{"questionId":"approval","optionId":"allow"}]`).is(t, 202)
	live.until(complete)
	operator.do("GET", operatorPath+"audit", "").is(t, 200, "entries.0.user", "operator", "entries.0.answeredBy", "user:operator")

	s.options.APIToken, s.options.Authenticator = "secret", nil
	s.restart()
	s.bearing("secret").lists(listPath)
}

func TestAnAuthenticatorsRefusals(t *testing.T) {
	s := newSite(t, allowing, func(s *site) {
		s.options.RateLimits.FailedSignIns = 2
		s.options.Authenticator = func(r *http.Request) (string, error) {
			user := r.Header.Get("X-User")
			return user, map[string]error{
				"plain": errors.New("a private detail"), "lapsed": arenaerr.Unauthenticated.Errorf("sign in again"), "barred": arenaerr.Denied.Errorf("no seat"),
			}[user]
		}
	})
	as := func(user string, headers ...string) reply {
		return s.from(faraway, "X-User", user).do("GET", listPath, "", headers...)
	}
	as("plain").fails(t, 401, "unauthenticated", "names no user")
	as("lapsed").fails(t, 401, "unauthenticated", "sign in again")
	as("").is(t, 429)
	as("barred").fails(t, 403, "denied", "no seat")
	as(strings.Repeat("a", 257)).fails(t, 500, "configuration", "256 bytes")
	as("a", "Sec-Fetch-Site", "cross-site").fails(t, 403, "denied", "ARENA_ALLOWED_ORIGINS")
	as("a", "Sec-Fetch-Site", "cross-site", "Origin", hostPage).is(t, 200)
}
