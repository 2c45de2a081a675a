package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	arenatest "github.com/arena/arena/testing"
)

func (c *chat) waitingFor(tool, params string) (request string, live *stream) {
	c.script.Script(arenatest.Call(tool, params), arenatest.Say("Done."))
	live = c.listen("0")
	c.send("go").is(c.t, 202)
	return live.until("[waiting-for-input]").join("data-user-input-request", "data.requestId"), live
}

func (c *chat) waitingToWrite() (request string, live *stream) {
	return c.waitingFor("write_file", `{"path":"a.txt","content":"a"}`)
}

func (v visitor) isOperator(status int, headers ...string) {
	v.site.t.Helper()
	v.do("GET", operatorPath+"rules", "", headers...).is(v.site.t, status)
}

// beside starts a second server on the same store.
func (s *site) beside() *site {
	return newSite(s.t, inMemory, func(other *site) { other.home, other.options = s.home, s.options })
}

func TestASignInLinkWorksOnceAndBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, inMemory)
		link, late := s.signInLink(), s.signInLink()
		time.Sleep(10*time.Minute - time.Second)
		opened := s.do("GET", link, "", "Sec-Fetch-Site", "cross-site").is(t, 303).hasHeaders(t, "Location", "/", "Cache-Control", "no-store")
		if c := must(http.ParseSetCookie(opened.header.Get("Set-Cookie"))); !c.HttpOnly || c.SameSite != http.SameSiteStrictMode || c.Path != "/api/" {
			t.Errorf("the cookie is %v", c)
		}
		browser := s.from(nearby, "Cookie", cookieOf(opened))
		s.do("GET", link, "").fails(t, 401, "unauthenticated", "used already")
		browser.do("GET", link, "").is(t, 303).hasHeaders(t, "Set-Cookie", "")
		time.Sleep(time.Second)
		s.do("GET", late, "").is(t, 401)

		leaving := s.signedIn()
		leaving.do("POST", operatorPath+"sign-out", "").is(t, 204)
		leaving.isOperator(401)
		s.downFor(12*time.Hour - 2*time.Second)
		browser.isOperator(200)
		time.Sleep(time.Second)
		browser.isOperator(401)
	})
}

func TestTheOperatorsCookieServesOnlyTheServersOwnPage(t *testing.T) {
	const otherPort = "http://127.0.0.1:1"
	s := newSite(t, withAPIToken, func(s *site) { s.options.AllowedOrigins = []string{otherPort} })
	browser := s.signedIn()
	browser.isOperator(200, "Origin", s.url, "Sec-Fetch-Site", "same-origin")
	name, _, _ := strings.Cut(browser.headers[1], "=")
	browser.isOperator(200, "Cookie", name+"=planted")
	for _, header := range [][]string{{"Sec-Fetch-Site", "same-site"}, {"Sec-Fetch-Site", "cross-site"}, {"Origin", otherPort}} {
		browser.isOperator(401, header...)
		browser.do("GET", listPath, "", header...).is(t, 401)
	}
	s.operator().isOperator(200, "Origin", otherPort, "Sec-Fetch-Site", "same-site")
}

func TestTheOperatorDecidesAndReadsTheTrail(t *testing.T) {
	s := newSite(t, askBeforeWriting)
	operator := s.operator()
	get := func(path string, fields ...string) reply {
		t.Helper()
		return operator.do("GET", operatorPath+path, "").is(t, 200, fields...)
	}
	settle := func(c *chat, request, body string) reply {
		return operator.do("POST", operatorPath+"sessions/"+c.id+"/requests/"+request, body)
	}
	get("requests", "requests", "[]")
	get("audit", "entries", "[]")
	for _, decision := range []string{"allow", "deny", "always"} {
		c := s.open()
		request, live := c.waitingToWrite()
		get("requests", "requests.#", "1", "requests.0.sessionId", c.id, "requests.0.requestId", request, "requests.0.approval.decision.rule", "writes")
		for _, bad := range []string{"", `{"decision":"yes"}`, `{"decision":"deny","answers":[]}`} {
			settle(c, request, bad).fails(t, 400, "validation", "allow, deny or always")
		}
		settle(s.open(), request, `{"decision":"allow"}`).is(t, 409)
		settle(c, request, `{"decision":"`+decision+`"}`).is(t, 202)
		live.until(complete)
		settle(c, request, `{"decision":"allow"}`).is(t, 409)
		if _, err := os.Stat(c.file("a.txt")); (err != nil) != (decision == "deny") {
			t.Errorf("after %s, the file gives %v", decision, err)
		}
		get("audit?session="+c.id, "entries.#", "1", "entries.0.answeredBy", "operator")
	}
	next := get("audit?limit=2", "entries.#.outcome", `["success","denied"]`).get("nextCursor")
	get("audit?limit=1&cursor="+next, "entries.#.outcome", `["success"]`, "nextCursor", "")
	operator.do("GET", operatorPath+"audit?cursor=x", "").fails(t, 400, "validation", "cursor")

	rule := get("rules", "rules.#", "1", "rules.0.by", "operator").get("rules.0.name")
	operator.do("DELETE", operatorPath+"rules/"+rule, "").is(t, 204)
	operator.do("DELETE", operatorPath+"rules/"+rule, "").is(t, 404)
	get("rules", "rules", "[]")

	c := s.open()
	request, live := c.waitingFor("ask_user", `{"questions":[{"id":"q","question":"Which?","options":[{"id":"a","label":"A"},{"id":"b","label":"B"}]}]}`)
	get("requests", "requests.0.questions.0.question", "Which?")
	settle(c, request, `{"answers":[{"questionId":"q","optionId":"b"}]}`).is(t, 202)
	live.until(complete)
}

func TestATokenThatTheOperatorOpenedAnswersAsTheOperator(t *testing.T) {
	c := newSite(t, askBeforeWriting).open()
	operator := c.operator()
	request, live := c.waitingToWrite()
	opened := c.with(operator.do("POST", c.path("open"), "").get("publicAccessToken")).refreshed()
	c.bearing(opened.token).isOperator(401)
	opened.answer(request, `[{"questionId":"approval","optionId":"allow"}]`).is(t, 202)
	live.until(complete)
	operator.do("GET", operatorPath+"audit", "").is(t, 200, "entries.0.answeredBy", "operator")
}

func TestRotatingTheOperatorsTokenHoldsOnEveryServer(t *testing.T) {
	one := newSite(t, inMemory)
	two := one.beside()
	old, link, asking, other := two.operator(), two.signInLink(), one.signedIn(), two.signedIn()
	old.isOperator(200)
	other.isOperator(200)
	rotated := asking.do("POST", operatorPath+"tokens/operator/rotate", "").is(t, 200)
	old.isOperator(401)
	other.isOperator(401)
	asking.isOperator(401)
	two.do("GET", link, "").is(t, 401)
	two.bearing(rotated.get("token")).isOperator(200)
	two.from(nearby, "Cookie", cookieOf(rotated)).isOperator(200)
}

func TestRotatingTheGatewaysTokenHoldsOnEveryServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const path = operatorPath + "tokens/gateway"
		s := newSite(t, inMemory)
		generated := s.operator().do("GET", path, "").is(t, 200, "source", "generated").get("token")
		s.beside().operator().do("GET", path, "").is(t, 200, "token", generated)
		if got := must(s.handler.GatewayToken(t.Context())); got != generated {
			t.Errorf("the host is told %q", got)
		}

		s.options.GatewayToken = "configured-token"
		operator, gate := s.beside().operator(), s.beside()
		knock := doors(gate.open())["POST /mcp"]
		opens := func(status int, tokens ...string) {
			t.Helper()
			for _, token := range tokens {
				knock(gate.bearing(token)).is(t, status)
			}
		}
		rotate := func(body string) string { return operator.do("POST", path+"/rotate", body).is(t, 200).get("token") }
		operator.do("GET", path, "").is(t, 200, "token", "configured-token", "source", "configured")
		opens(401, generated, "")
		first := rotate("")
		time.Sleep(10*time.Minute - time.Second)
		second := rotate("")
		opens(admitted, "configured-token", first, second)
		time.Sleep(time.Second)
		opens(401, "configured-token")
		operator.do("POST", path+"/rotate", `{"immediately":"yes"}`).is(t, 400)
		opens(admitted, first, second)
		third := rotate(`{"immediately":true}`)
		opens(401, first, second)
		opens(admitted, third)
		operator.do("GET", path, "").is(t, 200, "token", third, "source", "rotated")
	})
}

func TestTheStoreHoldsNoSecretButTheGatewaysToken(t *testing.T) {
	s := newSite(t, func(s *site) { s.options.APIToken, s.options.GatewayToken = "the-api-token", "configured-token" })
	c, operator := s.open(), s.operator()
	gateway := operator.do("POST", operatorPath+"tokens/gateway/rotate", "").is(t, 200).get("token")
	after := func(mark, text string) string { return text[strings.LastIndex(text, mark)+1:] }
	secrets := []string{
		"the-api-token", "configured-token", c.token, c.refreshed().token, operator.do("POST", c.path("open"), "").get("publicAccessToken"),
		after(" ", operator.headers[1]), after("=", s.signInLink()), after("=", s.signedIn().headers[1]),
	}
	var stored string
	for _, name := range must(filepath.Glob(filepath.Join(s.home, "arena.db*"))) {
		content, _ := os.ReadFile(name) // some are folders or locks
		stored += string(content)
	}
	if !strings.Contains(stored, gateway) {
		t.Fatal("the files that were read lack the one token that is stored as it is")
	}
	for _, secret := range secrets {
		if strings.Contains(stored, secret) {
			t.Errorf("the store holds %q", secret)
		}
	}
}
