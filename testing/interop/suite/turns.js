// Streaming, reconnecting, questions and the ways in which a turn ends.
import assert from "node:assert/strict";
import { call, forever, gate, say } from "./model.js";
import { ofType, readUntil, scenario, styleQuestion, textOf, turnComplete } from "./world.js";

scenario("a client that reconnects in the middle of a turn misses and repeats nothing", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  const [away, back] = [gate(), gate()];
  world.model.script([say("One, "), away, say("two, "), back, say("three.")]);
  const states = [];
  const stream = session.connect({ signal, onStateChange: (state) => states.push(state) });
  await stream.ready;
  const sent = await session.send({ input: "Count", messageId: "m-1" });
  assert.deepEqual([sent.accepted, sent.sessionId, sent.messageId], [true, session.id, "m-1"]);
  const before = await readUntil(stream, "text-delta");
  stream.close();
  await stream.closed;
  assert.deepEqual(states, ["connecting", "connected", "closed"]);

  away.open();
  assert.equal((await session.getHistory()).activePrompt, "Count");
  await assert.rejects(session.send({ input: "And more" }), { status: 409 });
  session.setLastEventId(before.at(-1).eventId);
  const again = session.connect({ signal });
  await again.ready;
  back.open();
  const events = [...before, ...(await readUntil(again, turnComplete))];
  again.close();

  assert.equal(textOf(events), "One, two, three.");
  assert.deepEqual(await readUntil(session.connect({ signal, lastEventId: "0" }), turnComplete), events);
  session.setLastEventId("0");
  const response = await session.openEventResponse(signal);
  assert.match(response.headers.get("content-type"), /^text\/event-stream/);
  await response.body.cancel();
});

scenario("a question is answered from within stream()", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  world.model.script([call("ask_user", { questions: [styleQuestion] })], (messages) => [
    say(JSON.parse(messages.at(-1).content).answers[0].customResponse),
  ]);
  const onInputRequired = ({ questions }) => [{ questionId: questions[0].id, customResponse: "Gothic" }];
  const events = [];
  for await (const event of session.stream({ input: "Design it", onInputRequired, signal })) events.push(event);

  assert.equal(ofType(events, "data-user-input-submitted").length, 1);
  assert.deepEqual([events[0].type, textOf(events), events.at(-1).status], ["start", "Gothic", "success"]);
});

scenario("cancel keeps the text so far, and the session takes the next message", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  assert.equal(await session.cancel(), false);
  world.model.script([say("Once upon"), forever], [say("Short, then.")]);
  const stream = session.stream({ input: "Tell a story", signal });
  await readUntil(stream, "text-delta");
  assert.equal(await session.cancel(), true);
  assert.equal((await readUntil(stream, turnComplete)).at(-1).error, "operation cancelled");
  await stream.return();

  const next = await session.run({ input: "Be brief", signal });
  assert.deepEqual([next.status, next.messages[2].content], ["success", "Once upon"]);
  assert.match(next.messages[3].content[0].text, /The previous assistant response was stopped by the user/);
});

scenario("SIGTERM gives a running turn its end before the server exits", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  world.model.script([say("Working"), forever]);
  const stream = session.connect({ signal, reconnect: false });
  await session.send({ input: "Work" });
  await readUntil(stream, "text-delta");

  assert.equal(await world.stop("SIGTERM"), 0);
  assert.equal((await readUntil(stream, turnComplete)).at(-1).status, "error");
});
