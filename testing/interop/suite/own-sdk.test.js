// What Arena's SDK does beyond the npm client's API.
import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { call, fail, say } from "./model.js";
import { arena, ofType, readUntil, scenario, turnComplete } from "./world.js";

const table = (rows) => [
  call("show_widget", { widgetId: "t", widgetType: "table", props: { columns: [{ key: "n" }], rows } }),
];

/** Resolves with the store's first change that passes the check. */
const changed = (session, check) =>
  new Promise((resolve) => {
    const stop = session.widgets.subscribe((change) => {
      if (!check(change)) return;
      stop();
      resolve(change);
    });
  });

scenario("sessions are listed in pages, opened on a second device, renamed and deleted", async (world, signal) => {
  const client = await world.serve();
  const [first, second] = [await client.createSession(), await client.createSession()];
  world.model.script([say("Hello.")]);
  await first.run({ input: "Greet me", signal });

  const page = await client.sessions.list({ limit: 1 });
  const rest = await client.sessions.list({ limit: 1, cursor: page.nextCursor });
  assert.deepEqual(
    [...page.sessions, ...rest.sessions].map(({ sessionId, title }) => [sessionId, title]),
    [
      [first.id, "Greet me"],
      [second.id, ""],
    ],
  );
  const phone = await client.sessions.open(first.id);
  assert.notEqual(phone.credentials.token, first.credentials.token);
  assert.deepEqual(await phone.getHistory(), await first.getHistory());
  assert.equal((await client.sessions.rename(first.id, "Greetings")).title, "Greetings");

  await client.sessions.delete(first.id);
  await assert.rejects(readUntil(phone.connect({ signal }), turnComplete), { name: "ArenaApiError", status: 404 });
});

scenario("the API token goes to the routes that need it, and to no session's", async (world) => {
  await mkdir(join(world.workspace, "..", "home"), { recursive: true });
  await writeFile(join(world.workspace, "..", "home", ".env"), "ARENA_TOKEN=token-of-the-test\n");
  const sent = [];
  const spy = (url, init) => {
    sent.push(new Headers(init.headers).get("authorization"));
    return fetch(url, init);
  };
  const client = await world.serve(arena, { apiToken: "token-of-the-test", fetch: spy });
  const session = await client.createSession();
  await session.getHistory();
  assert.deepEqual(sent, ["Bearer token-of-the-test", `Bearer ${session.credentials.token}`]);
  const stranger = new client.constructor({ baseUrl: world.url });
  await assert.rejects(stranger.createSession(), { status: 401, code: "unauthenticated", message: /ARENA_TOKEN/ });
});

scenario("parallel calls refresh once, and a token that cannot be refreshed ends the stream", async (world, signal) => {
  let expired;
  let refreshes = 0;
  // The clock cannot be moved an hour on, so the one token is spoilt on its way to every route but the refresh.
  const expiring = (url, init) => {
    const headers = new Headers(init.headers);
    if (url.endsWith("/trigger-token")) refreshes++;
    else if (headers.get("authorization") === `Bearer ${expired}`) headers.set("authorization", "Bearer spoilt");
    return fetch(url, { ...init, headers });
  };
  const client = await world.serve(arena, { fetch: expiring });
  const session = await client.createSession();
  expired = session.credentials.token;
  await Promise.all([session.getHistory(), session.getTools(), session.getRequests(), session.listFiles()]);
  assert.equal(refreshes, 1);

  const states = [];
  const stranger = client.resumeSession({ sessionId: session.id, token: "wrong" });
  const stream = stranger.connect({ signal, onStateChange: (state) => states.push(state) });
  await assert.rejects(stream.ready, { status: 401 });
  await stream.closed;
  assert.deepEqual(states, ["connecting", "closed"]);
});

scenario("two stores follow a widget, and the slower of two writers gives way", async (world, signal) => {
  const client = await world.serve();
  const here = await client.createSession();
  const there = await client.sessions.open(here.id);
  const stopWatching = there.widgets.watch();
  const patch = [{ op: "add", path: "/rows/-", value: { n: 2 } }];
  world.model.script(table([{ n: 1 }]), [call("patch_widget", { widgetId: "t", patch })], [say("Done.")]);
  const patched = changed(there, ({ widget }) => widget?.revision === 2);
  await here.run({ input: "Count", signal });
  assert.deepEqual((await patched).widget.props.rows, [{ n: 1 }, { n: 2 }]);
  assert.deepEqual(there.widgets.list(), here.widgets.list());

  const filtered = changed(there, ({ widget }) => widget?.state.filter === "there");
  await there.widgets.setState("t", { filter: "there" });
  await filtered;
  await assert.rejects(here.widgets.setState("t", { filter: "here" }), { status: 409 });
  assert.deepEqual(here.widgets.get("t").state, { filter: "there" });

  await here.widgets.setContext("t", { picked: 2 });
  world.model.script([say("You picked 2.")]);
  await here.run({ input: "Which?", signal });
  assert.match(JSON.stringify(world.model.requests.at(-1).at(-1)), /picked/);
  assert.deepEqual((await here.widgets.inspect("t")).told[0].context, { picked: 2 });

  await assert.rejects(here.widgets.callTool("t", "bash", { command: "true" }), { status: 403 });
  const gone = changed(there, ({ type }) => type === "unmount");
  await here.widgets.unmount("t");
  assert.equal((await gone).reason, "closed");
  await assert.rejects(there.widgets.setContext("t", 1), { status: 404 });
  stopWatching();
});

scenario("a direct call waits for its approval, across a crash too", async (world, signal) => {
  const client = await world.serve();
  const session = await client.sessions.playground();
  const params = { command: "echo ran >> runs.txt; cat runs.txt", network: true };
  let result;
  const toolCallId = await new Promise((onPending) => {
    result = session.callTool("bash", params, { signal, onPending });
  });

  await world.crashAndRestart();
  const [request] = await session.getRequests();
  assert.deepEqual([request.toolCallId, request.approval.params], [toolCallId, params]);
  await session.approve(request.requestId, "allow");
  assert.equal((await result).data.stdout, "ran\n");
});

scenario("a retry that says something else leaves only its own text", async (world, signal) => {
  const session = await (await world.serve()).createSession();

  world.model.script([say("It is red"), fail(503, "overloaded")], [say("It is blue.")]);
  const result = await session.run({ input: "Which colour?", signal });
  assert.equal(ofType(result.events, "data-step-reset").length, 1);
  assert.deepEqual([result.status, result.text], ["success", "It is blue."]);
});

scenario("a message that is sent again gives its first turn, and asks nothing twice", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  world.model.script([call("bash", { command: "true", network: true })], [say("Denied, then.")], [say("Later.")]);
  let asked = 0;
  const onInputRequired = ({ questions }) => {
    asked++;
    return [{ questionId: questions[0].id, optionId: "deny" }];
  };
  const message = { input: "Try it", messageId: "m-1", onInputRequired, signal };
  await session.run(message);
  await session.run({ input: "And now?", signal });

  const again = await session.run(message);
  await session.getStatus();
  assert.deepEqual([again.status, again.text, asked, world.model.requests.length], ["success", "Denied, then.", 1, 3]);
});
