package server_test

import (
	"testing"

	arenatest "github.com/arena/arena/testing"
)

// queue uses the text as the message's id too.
func (c *chat) queue(purpose, text string) reply {
	return c.call("POST", "queue", `{"purpose":`+quote(purpose)+`,"messageId":`+quote(text)+`,"text":`+quote(text)+`}`)
}

func TestQueuedMessagesArriveInTheirPlaces(t *testing.T) {
	c := newSite(t).open()
	say, gate := arenatest.Say, make(chan struct{})
	c.script.Script(say("One.").Then(arenatest.WaitFor(gate)), say("Two."), say("Three."), say("Four."))
	live := c.listen("0")
	c.queue("steer", "first").is(t, 202)
	has(t, live.until("text-delta")[0].Data, "type", "start", "prompt", "first", "purpose", "steer")

	c.queue("turn", "later").is(t, 202, "messageId", "later")
	c.queue("followUp", "then").is(t, 202)
	c.queue("followUp", "then").is(t, 202)
	c.queue("steer", "a/slip").is(t, 202)
	c.call("POST", "uploads?duringTurn=true", "a,b", "X-File-Name", "rows.csv").is(t, 201)
	c.call("POST", "queue", `{"purpose":"steer","text":"now","attachments":["uploads/rows.csv"]}`).is(t, 202, "attachments.0.size", "3")
	c.call("DELETE", "queue/a%2Fslip", "").is(t, 200, "removed", "true")
	c.call("DELETE", "queue/a%2Fslip", "").is(t, 200, "removed", "false")
	c.call("GET", "status", "").is(t, 200, "running", "true",
		"queue.#.text", `["later","then","now"]`, "queue.#.purpose", `["turn","followUp","steer"]`)

	close(gate)
	seen := live.until(complete)
	for _, want := range [][3]string{
		{"data-queue-add", "data.text", "laterthena/slipnow"}, {"data-queue-remove", "data.messageIds", `["a/slip"]`},
		{"data-queue-deliver", "data.text", "nowthen"}, {"data-queue-deliver", "data.attachments.0.name", "rows.csv"},
		{"text-delta", "delta", "Two.Three."},
	} {
		if got := seen.join(want[0], want[1]); got != want[2] {
			t.Errorf("%s of %s is %q, want %q", want[1], want[0], got, want[2])
		}
	}
	has(t, live.until(complete)[0].Data, "type", "start", "messageId", "later", "purpose", "")
	c.call("GET", "status", "").is(t, 200, "running", "false", "queue", "[]")
}

func TestAStoppedTurnPausesItsQueueAndCanBeContinued(t *testing.T) {
	c := newSite(t).open()
	say := arenatest.Say
	c.script.Script(say("Half").Then(arenatest.Hang()), say("Rest.").Then(arenatest.Usage(30, 4)), say("Also.").Then(arenatest.Hang()))
	c.call("POST", "continue", "").fails(t, 409, "conflict", "no interrupted turn")
	live := c.listen("0")
	c.send("go").is(t, 202)
	live.until("text-delta")
	c.queue("followUp", "also").is(t, 202)
	c.call("POST", "cancel", "").is(t, 202)
	cursor := live.until(complete).last().cursor()

	c.restart()
	live = c.listen(cursor)
	c.call("GET", "status", "").is(t, 200, "interrupted", "true", "queue.0.paused", "true")
	c.call("POST", "continue", `{"messageId":"again"}`).is(t, 202, "messageId", "again")
	has(t, live.until(complete)[0].Data, "type", "start", "prompt", "", "purpose", "continue")
	c.call("GET", "status", "").is(t, 200, "interrupted", "false", "queue.#", "1", "usage.output", "4")

	c.call("POST", "resume-queue", "").is(t, 204)
	live.until("text-delta").are(t, "data-queue-resume start [model] text-start text-delta")
	c.queue("steer", "dropped").is(t, 202)
	c.call("DELETE", "queue", "").is(t, 200, "removed.#.text", `["dropped"]`)
}

func TestCompactionOverHTTP(t *testing.T) {
	c := newSite(t).open()
	c.script.Script(arenatest.Say("Hello."), arenatest.Say("They greeted."))
	c.call("POST", "compact", "").fails(t, 409, "conflict", "no conversation")
	live := c.listen("0")
	c.send("hi").is(t, 202)
	live.until(complete)
	c.call("POST", "compact", `{"instructions":"Be brief."}`).is(t, 200, "reason", "manual", "summary", "They greeted.")
	seen := live.until("data-compaction-end")
	seen.are(t, "data-compaction-start data-compaction-end")
	has(t, seen.last().Data, "data.summary", "They greeted.")
	c.call("GET", "messages", "").is(t, 200, "messages.#", "3")
}

func TestTheQueueRefusesBadMessages(t *testing.T) {
	c := newSite(t).open()
	c.queue("notice", "as Arena").fails(t, 400, "validation", "purpose must be")
	c.queue("steer", "").is(t, 400, "code", "validation")
	c.call("POST", "queue", `{"purpose":"steer","text":7}`).fails(t, 400, "validation", "text cannot be")
	c.with("wrong").queue("steer", "hi").is(t, 401)
	opened := c.do("POST", "/api/playground", "").is(t, 200)
	playground := &chat{c.site, opened.get("sessionId"), opened.get("publicAccessToken")}
	playground.queue("steer", "hi").fails(t, 403, "denied", "takes no messages")
}
