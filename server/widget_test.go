package server_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	arenatest "github.com/arena/arena/testing"
)

func gaugeChat(t *testing.T, adjust ...func(*site)) (*chat, *gauges) {
	s := newSite(t, append(adjust, gaugePolicy)...)
	return s.open(), new(gauges).addTo(s)
}

func TestWidgetStateIsComparedAndSwapped(t *testing.T) {
	c, _ := gaugeChat(t)
	first, second := c.listen("0"), c.listen("0")
	g := c.showGauge("a/state?b=%2F #ü")
	mount := first.next()
	has(t, mount.Data, "data.widgetId", g.id, "data.text", "Gauge A", "data.grant.tools.0.arguments.properties.n.maximum", "9")
	if len(mount.get("data.view.hash")) != 64 || strings.Contains(mount.Data, "secret") {
		t.Errorf("a view travels as its hash, not as in %s", mount.Data)
	}

	g.do("PUT", "/state", `{"revision":1,"state":{"zoom":2}}`).is(t, 200, "revision", "2")
	for _, live := range []*stream{first, second} {
		has(t, live.until("data-widget-update").last().Data, "data.revision", "2", "data.props", "", "data.state", "", "data.text", "",
			"data.patch", `[{"op":"replace","path":"/state","value":{"zoom":2}}]`)
	}
	g.do("PUT", "/state", `{"revision":1,"state":{"zoom":3}}`).is(t, 409, "code", "conflict", "widget.revision", "2", "widget.state.zoom", "2", "widget.props.title", "A")

	big := func(n int) string {
		return `{"revision":2,"state":{"a":"` + strings.Repeat("x", n) + `"},"context":"` + strings.Repeat("x", n) + `"}`
	}
	for _, row := range []struct {
		lane, body string
		status     int
		code, text string
	}{
		{"/state", `{"revision":2,"state":{"zoom":"far"}}`, 422, "validation", "zoom"},
		{"/state", `{"revision":2,"state":[]}`, 422, "validation", "object"},
		{"/state", `{"state":{}}`, 400, "validation", "revision"},
		{"/state", `{"revision":2}`, 400, "validation", "state"},
		{"/state", `{"revision":"2","state":{}}`, 400, "validation", "revision"},
		{"/state", big(64 << 10), 413, "limit", "65536"},
		{"/state", big(2 << 20), 413, "limit", "request body"},
		{"/context", big(16 << 10), 413, "limit", "16384"},
		{"/context", `{}`, 400, "validation", "context"},
	} {
		g.do("PUT", row.lane, row.body).fails(t, row.status, row.code, row.text)
	}
	g.do("GET", "", "").is(t, 200, "widget.revision", "2", "widget.state", `{"zoom":2}`, "calls", "[]", "told", "[]")
}

func TestWidgetRoutesNeedTheTokenAndAMountedWidget(t *testing.T) {
	c, tools := gaugeChat(t)
	g, live, stranger := c.showGauge("g"), c.listen("0"), gauge{c.with(c.open().token), "g"}
	g.do("DELETE", "", "").is(t, 204)
	has(t, live.until("data-widget-unmount").last().Data, "data", `{"widgetId":"g","revision":2,"reason":"closed"}`)
	for _, route := range []string{"GET ", "PUT /state", "PUT /context", "POST /calls", "DELETE ", "DELETE /grant", "POST /resume"} {
		method, suffix, _ := strings.Cut(route, " ")
		const body = `{"revision":1,"state":{},"context":1,"name":"tick"}`
		g.do(method, suffix, body).fails(t, 404, "not_found", `"g"`)
		stranger.do(method, suffix, body).is(t, 401)
	}
	tools.ran(t, 0)
}

func TestWidgetContextReachesTheModel(t *testing.T) {
	c, _ := gaugeChat(t)
	g, withdrawn := c.showGauge("g"), c.showGauge("h")
	g.do("PUT", "/state", `{"revision":1,"state":{"note":"private"}}`).is(t, 200)
	g.do("PUT", "/context", `{"context":{"picked":"row seven"}}`).is(t, 200, "revision", "3")
	withdrawn.do("PUT", "/context", `{"context":"second thoughts"}`).is(t, 200)
	withdrawn.do("PUT", "/context", `{"context":null}`).is(t, 200)

	live := c.listen(c.call("GET", "widgets", "").is(t, 200, "widgets.0.context.picked", "row seven", "widgets.1.context", "").get("lastEventId"))
	c.script.Script(arenatest.Say("Seen."))
	c.send("go").is(t, 202)
	seen := live.until(complete)
	seen.are(t, "start data-widget-context"+textStep+ending)
	has(t, seen[1].Data, "data", `{"widgetId":"g","revision":3,"messageId":"go","step":1}`)
	if sent := string(c.script.Requests()[0].Body); !strings.Contains(sent, "row seven") || strings.Contains(sent, "private\\\"") || strings.Contains(sent, "second thoughts") {
		t.Errorf("the model got %s", sent)
	}
	g.do("GET", "", "").is(t, 200, "told.#", "1", "told.0.messageId", "go", "told.0.step", "1", "told.0.revision", "3", "told.0.context.picked", "row seven")
}

func TestWidgetCallsAreHeldToTheGrantAndThePolicy(t *testing.T) {
	c, tools := gaugeChat(t)
	g := c.showGauge("g")
	live := c.listen(c.call("GET", "widgets", "").get("lastEventId"))
	const forged = `{"name":"tick","params":{"n":1},"callId":"1","origin":{"kind":"host"}}`
	done := g.do("POST", "/calls", forged).is(t, 200, "success", "true", "data.runs", "1", "callId", "1", "structuredContent.type", "text")
	has(t, live.next().Data, "type", "data-call-complete", "data.toolCallId", done.get("toolCallId"), "data.toolName", "tick",
		"data.origin", `{"kind":"widget","id":"g"}`, "data.success", "true", "data.error", "")
	if again := g.do("POST", "/calls", forged); again.body != done.body {
		t.Errorf("a repeat gives %s, after %s", again.body, done.body)
	}
	g.call("broken", "{}", "1").fails(t, 409, "conflict", "another call")
	g.call("tick", `{"n":10}`, "2").fails(t, 403, "denied", "arguments")
	g.call("tick", `{"n":10}`, "2").fails(t, 403, "denied", "arguments")
	g.call("bash", `{"command":"true"}`, "").fails(t, 403, "denied", "may not call bash")
	g.call("banned", "{}", "").is(t, 200, "success", "false", "error.code", "denied")
	for range 2 {
		g.call("broken", "{}", "3").is(t, 200, "success", "false", "error", `{"code":"rate_limited","message":"it broke"}`)
	}
	g.call("for_views", "{}", "").is(t, 200, "data.runs", "2")

	g.do("DELETE", "/grant", "").is(t, 204)
	has(t, live.until("data-widget-update").last().Data, "data.grant.revoked", "true", "data.patch", "[]")
	g.call("tick", "{}", "").fails(t, 403, "denied", "revoked")
	tools.ran(t, 2)
	g.do("GET", "", "").is(t, 200, "calls.#.outcome", `["success","denied","denied","denied","rate_limited","success","denied"]`,
		"calls.0.params.n", "1", "calls.0.rule", "rest", "calls.1.rule", "widget-grant", "calls.3.rule", "bans")
}

func TestCallersCannotCollideOnACallID(t *testing.T) {
	c, tools := gaugeChat(t)
	taken := c.showGauge("a").call("tick", "{}", "1:x").is(t, 200).get("toolCallId")
	c.showGauge("a:1").call("tick", "{}", "x").is(t, 200, "data.runs", "2")
	c.call("POST", "calls", callBody("tick", "{}", taken)).is(t, 200, "data.runs", "3")
	c.call("POST", "calls", callBody("tick", "{}", "x")).is(t, 200, "data.runs", "4")
	c.showGauge(strings.Repeat(":", 128)).call("tick", "{}", strings.Repeat("x", 128)).is(t, 200, "success", "true")
	tools.ran(t, 5)
}

func TestAWidgetOverItsBudgetIsSuspendedUntilResumed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where no time passes, and so no budget comes back
		c, tools := gaugeChat(t, inMemory)
		g := c.showGauge("g")
		for range 20 {
			g.call("tick", "{}", "").is(t, 200)
		}
		for i := range 60 {
			g.do("PUT", "/context", fmt.Sprintf(`{"context":%d}`, i)).is(t, 200)
		}
		for range 10 {
			g.call("tick", "{}", "").fails(t, 429, "rate_limited", "5 calls a second")
			g.do("PUT", "/state", `{"revision":61,"state":{}}`).fails(t, 429, "rate_limited", "20 times a second")
		}
		live := c.listen(c.call("GET", "widgets", "").get("lastEventId"))
		g.call("tick", "{}", "").fails(t, 429, "rate_limited", "suspended")
		reason := live.next().get("data.suspended")
		g.do("PUT", "/context", `{"context":1}`).fails(t, 429, "rate_limited", reason)
		g.do("GET", "", "").is(t, 200, "widget.suspended", `It kept exceeding its limits: widget "g" makes more than 5 calls a second`, "widget.suspended", reason)

		g.do("POST", "/resume", "").is(t, 204)
		has(t, live.until("data-widget-update").last().Data, "data.suspended", "", "data.context", "59")
		g.call("tick", "{}", "").is(t, 200)
		tools.ran(t, 21)
	})
}

func TestAWidgetsCallIsApprovedAfterARestartAndRunsOnce(t *testing.T) {
	c, tools := gaugeChat(t)
	g := c.showGauge("g")
	id := g.call("risky", `{"n":1}`, "1").is(t, 202, "status", "pending", "callId", "1").get("toolCallId")
	asked := c.listen("0").until("data-user-input-request").last()
	has(t, asked.Data, "data.toolCallId", id, "data.toolName", "risky", "data.origin", `{"kind":"widget","id":"g"}`,
		"data.approval.params.n", "1", "data.approval.rule", "risks", "data.approval.reason", "It is risky.")
	c.restart()
	tools.addTo(c.site)

	g.call("risky", `{"n":1}`, "1").is(t, 202, "toolCallId", id)
	c.call("GET", "requests", "").is(t, 200, "requests", "["+asked.get("data")+"]")
	tools.ran(t, 0)
	live := c.listen(asked.cursor())
	c.decide(asked.get("data.requestId"), "allow").is(t, 202)
	live.until("data-call-complete").are(t, "data-user-input-submitted data-call-complete")
	c.decide(asked.get("data.requestId"), "allow").is(t, 409)
	g.call("risky", `{"n":1}`, "1").is(t, 200, "data.runs", "1", "toolCallId", id)
	tools.ran(t, 1)
	c.call("GET", "requests", "").is(t, 200, "requests", "[]")
	g.do("GET", "", "").is(t, 200, "calls.#", "1", "calls.0.answeredBy", "user")
}

func TestRevokingAGrantClosesItsRequest(t *testing.T) {
	c, tools := gaugeChat(t)
	g, live := c.showGauge("g"), c.listen("0")
	id := g.call("risky", "{}", "1").is(t, 202).get("toolCallId")
	request := live.until("data-user-input-request").last().get("data.requestId")
	g.do("DELETE", "/grant", "").is(t, 204)
	has(t, live.until("data-call-complete").last().Data, "data.toolCallId", id, "data.success", "false", "data.error.code", "denied")
	c.decide(request, "allow").is(t, 409)
	g.call("risky", "{}", "1").is(t, 200, "error.code", "denied")
	tools.ran(t, 0)
}

func TestAWidgetsCallOutlivesItsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, tools := gaugeChat(t, inMemory)
		g := c.showGauge("g")
		live := c.listen(c.call("GET", "widgets", "").get("lastEventId"))
		ctx, hangUp := context.WithCancel(t.Context())
		go func() {
			<-tools.holding
			hangUp()
		}()
		r := must(http.NewRequestWithContext(ctx, http.MethodPost, c.url+c.path("widgets/g/calls"), strings.NewReader(callBody("hold", "{}", "1"))))
		r.Header.Set("Authorization", "Bearer "+c.token)
		if response, err := c.client.Do(r); err == nil {
			t.Fatalf("the dropped request got %v", read(response))
		}
		synctest.Wait()
		g.call("hold", "{}", "1").is(t, 202)
		tools.release <- struct{}{}
		has(t, live.next().Data, "type", "data-call-complete", "data.success", "true")
		g.call("hold", "{}", "1").is(t, 200, "data.runs", "1")
	})
}
