import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DaemonPendingPromptLimitError } from "@qwen-code/sdk";
import {
  assertUnbroken,
  choose,
  connect,
  eventsUntil,
  refused,
  replay,
  says,
  send,
  textOf,
  updates,
} from "./daemon.js";
import { call, fail, forever, gate, say, think } from "./model.js";
import { scenario } from "./world.js";

const table = { columns: [{ key: "city", label: "City" }], rows: [{ city: "Tokyo" }] };
const write = (path) => call("write_file", { path, content: "written" });
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

scenario("text, a tool call and a widget", async (world) => {
  const client = await connect(world);
  await writeFile(join(world.cwd, "notes.txt"), "the real folder");
  const { sessionId, clientId } = await client.createOrAttachSession({});
  world.model.script(
    [think("Look first."), call("read_file", { path: "notes.txt" })],
    [call("show_widget", { widgetId: "cities", widgetType: "table", props: table })],
    [say("Here "), say("it is.")],
  );
  const prompt = [
    { type: "text", text: "Show me" },
    { type: "image", data: pixel, mimeType: "image/png" },
    { type: "resource_link", uri: "file:///notes.txt", name: "notes" },
    { type: "resource", resource: { uri: "file:///b.txt", text: "embedded words" } },
  ];
  assert.deepEqual(await client.prompt(sessionId, { prompt }, undefined, clientId), { stopReason: "end_turn" });
  assert.match(JSON.stringify(world.model.requests[0].at(-1)), /image\/png.*Show me.*notes\.txt.*embedded words/);

  const events = await replay(client, sessionId);
  assertUnbroken(events);
  assert.ok(events.every((event) => event.originatorClientId === clientId && event.promptId === events[0].promptId));
  assert.equal(textOf(events), "Here it is.");
  assert.equal(textOf(events, "agent_thought_chunk"), "Look first.");
  const [read] = updates(events, "tool_call");
  assert.deepEqual(
    [read.kind, read.rawInput, read.locations],
    ["read", { path: "notes.txt" }, [{ path: "notes.txt" }]],
  );
  const [file, shown] = updates(events, "tool_call_update").filter(({ status }) => status === "completed");
  assert.match(file.content[0].content.text + JSON.stringify(file.rawOutput), /notes\.txt.*the real folder/);
  const widget = shown.content.find((piece) => piece._meta?.widget);
  assert.match(widget.content.text, /City[\s\S]*Tokyo/);
  assert.deepEqual(widget._meta.widget.props.rows, table.rows);
});

scenario("approvals on both routes", async (world) => {
  const client = await connect(world);
  const { sessionId, clientId } = await client.createOrAttachSession({});
  const other = await client.createOrAttachSession({ sessionScope: "thread" });
  const asked = async (path) => {
    world.model.script([write(path)], [say("Over.")]);
    return (await send(client, sessionId, "Write", "permission_request")).at(-1);
  };

  const first = await asked("a.txt");
  const { requestId, toolCall, options } = first.data;
  assert.deepEqual(toolCall.content[0], { type: "diff", path: "a.txt", oldText: null, newText: "written" });
  assert.deepEqual(
    options.map(({ kind }) => kind),
    ["allow_once", "allow_always", "reject_once"],
  );
  const status = await client.sessionStatus(sessionId);
  assert.deepEqual([status.isWaitingForPermission, status.pendingInteractions[0].requestId], [true, requestId]);
  assert.equal(await client.respondToSessionPermission(other.sessionId, requestId, choose("proceed_once")), false);
  await refused(client.respondToSessionPermission(sessionId, requestId, choose("maybe")), 400, "invalid_option_id");
  assert.ok(!existsSync(join(world.cwd, "a.txt")));
  assert.equal(await client.respondToSessionPermission(sessionId, requestId, choose("proceed_always"), clientId), true);
  const [resolved] = await eventsUntil(client, sessionId, first.id, "turn_complete");
  assert.deepEqual(
    [resolved.data, resolved.originatorClientId],
    [{ requestId, ...choose("proceed_always") }, clientId],
  );
  assert.equal(await readFile(join(world.cwd, "a.txt"), "utf8"), "written");
  assert.equal(await client.respondToPermission(requestId, choose("cancel")), false);
  assert.deepEqual((await replay(client, sessionId)).at(-1).data, {
    requestId,
    sessionId,
    ...choose("proceed_always"),
  });

  for (const vote of [choose("cancel"), { outcome: { outcome: "cancelled" } }]) {
    const request = await asked("b.txt");
    assert.equal(await client.respondToPermission(request.data.requestId, vote), true);
    const events = await eventsUntil(client, sessionId, request.id, "turn_complete");
    assert.deepEqual(events[0].data.outcome, vote.outcome);
    assert.deepEqual(
      [updates(events, "tool_call_update")[0].status, events.at(-1).data.stopReason],
      ["failed", "end_turn"],
    );
    assert.ok(!existsSync(join(world.cwd, "b.txt")));
  }

  world.model.script([write("a.txt")], [say("Remembered.")]);
  assert.equal((await client.prompt(sessionId, says("Again"))).stopReason, "end_turn");
});

scenario("approval modes", async (world) => {
  const client = await connect(world);
  const { sessionId } = await client.createOrAttachSession({ approvalMode: "plan" });
  const tried = async (step) => {
    world.model.script([step]);
    const settled = ({ type, data }) => type === "permission_request" || /completed|failed/.test(data.update?.status);
    const hold = gate();
    world.model.script([hold]);
    const last = (await send(client, sessionId, "Go", settled)).at(-1);
    if (last.data.requestId) await client.respondToPermission(last.data.requestId, choose("cancel"));
    hold.open();
    await eventsUntil(client, sessionId, last.id, ({ type }) => type.startsWith("turn_"));
    return last.data.update?.status ?? "asks";
  };
  const command = () => call("bash", { command: "touch made" });
  assert.deepEqual([await tried(write("a")), await tried(command())], ["failed", "failed"]);
  await client.resumeSession(sessionId, { approvalMode: "default" });
  assert.deepEqual([await tried(write("a")), await tried(command())], ["asks", "asks"]);
  await client.resumeSession(sessionId, { approvalMode: "auto-edit" });
  assert.deepEqual([await tried(write("a")), await tried(command())], ["completed", "asks"]);
  await client.resumeSession(sessionId, { approvalMode: "yolo" });
  assert.deepEqual([await tried(write("b")), await tried(write(".env"))], ["completed", "asks"]);
  const { sandbox } = await (await fetch(`${world.url}/api/config`)).json();
  assert.equal(await tried(command()), sandbox ? "completed" : "asks");
});

scenario("cancel spares the queue, and a failure the session", async (world) => {
  const client = await connect(world);
  const { sessionId } = await client.createOrAttachSession({});
  await client.cancel(sessionId);
  world.model.script([say("Never ends"), forever], [fail(400, "no good")], [say("3")], [say("4")], [say("5")]);
  const first = client.prompt(sessionId, says("1"));
  await eventsUntil(client, sessionId, 0, (event) => textOf([event]));
  const queued = [];
  for (const text of "2345") queued.push(await client.promptNonBlocking(sessionId, says(text)));
  await assert.rejects(client.promptNonBlocking(sessionId, says("6")), DaemonPendingPromptLimitError);
  await client.cancel(sessionId);
  assert.deepEqual(await first, { stopReason: "cancelled" });

  const last = ({ type, promptId }) => type === "turn_complete" && promptId === queued[3].promptId;
  const events = await eventsUntil(client, sessionId, 0, last);
  assert.equal(textOf(events, "user_message_chunk"), "12345");
  assert.deepEqual(
    events.filter(({ type }) => type.startsWith("turn_")).map(({ data }) => data.stopReason ?? data.code),
    ["cancelled", "model", "end_turn", "end_turn", "end_turn"],
  );
  world.model.script([fail(400, "no good")]);
  await assert.rejects(client.prompt(sessionId, says("7")), { status: 500, body: "model" });
  assert.match((await client.sessionStatus(sessionId)).turnError.message, /no good/);
});

scenario("a client that reconnects gets what it missed", async (world) => {
  const client = await connect(world);
  const { sessionId } = await client.createOrAttachSession({});
  const rest = gate();
  world.model.script([say("Before "), rest, say("and after.")]);
  const before = await send(client, sessionId, "Go", (event) => textOf([event]));
  const running = await client.loadSession(sessionId);
  assert.deepEqual([running.attached, running.hasActivePrompt, running.compactedReplay], [true, true, []]);
  assert.deepEqual([textOf(running.liveJournal), running.lastEventId], ["Before ", before.at(-1).id]);
  assert.deepEqual(await client.continueSession(sessionId), { accepted: false, interruption: "none" });
  rest.open();
  const after = await eventsUntil(client, sessionId, running.lastEventId, "turn_complete", {
    epoch: running.eventEpoch,
  });
  assertUnbroken([...before, ...after]);
  assert.equal(textOf([...before, ...after]), "Before and after.");
  const { compactedReplay } = await client.loadSession(sessionId);
  assert.equal(updates(compactedReplay, "agent_message_chunk")[0].content.text, "Before and after.");
});

scenario("SIGKILL, load and continue", async (world) => {
  let client = await connect(world);
  const { sessionId, clientId } = await client.createOrAttachSession({});
  world.model.script([say("Half "), forever], [say("and whole.")]);
  const before = await send(client, sessionId, "Remember 42", (event) => textOf([event]));
  const { eventEpoch } = await client.resumeSession(sessionId);
  await world.stop("SIGKILL");
  client = await connect(world);

  const loaded = await client.loadSession(sessionId, { workspaceCwd: world.cwd });
  assert.deepEqual([loaded.attached, loaded.hasActivePrompt, loaded.eventEpoch], [false, false, eventEpoch]);
  assert.deepEqual([textOf(loaded.compactedReplay), loaded.compactedReplay.at(-1).data.code], ["Half ", "interrupted"]);
  assert.equal(world.model.requests.length, 1);
  const continued = await client.continueSession(sessionId, { clientId });
  assert.deepEqual([continued.accepted, continued.interruption], [true, "interrupted_prompt"]);
  const after = await eventsUntil(client, sessionId, before.at(-1).id, "turn_complete");
  assertUnbroken([...before, ...after]);
  assert.deepEqual([textOf(after), textOf(after, "user_message_chunk")], ["and whole.", ""]);
  assert.equal(after.at(-1).data.promptId, continued.promptId);
  assert.match(JSON.stringify(world.model.requests[1]), /Remember 42.*Half/);
  assert.deepEqual(await client.continueSession(sessionId), { accepted: false, interruption: "none" });
});

scenario("an approval and the queue outlive SIGKILL", async (world) => {
  let client = await connect(world);
  const { sessionId } = await client.createOrAttachSession({});
  const crash = async () => {
    await world.stop("SIGKILL");
    client = await connect(world);
  };
  world.model.script([write("a.txt")], [say("Cut"), forever], [say("Second.")]);
  const request = (await send(client, sessionId, "First", "permission_request")).at(-1);
  const queued = await client.promptNonBlocking(sessionId, says("Second"));
  await crash();
  assert.equal(
    await client.respondToSessionPermission(sessionId, request.data.requestId, choose("proceed_once")),
    true,
  );
  await eventsUntil(client, sessionId, request.id, (event) => textOf([event]));
  await crash();
  const events = await eventsUntil(client, sessionId, 0, "turn_complete");
  assertUnbroken(events);
  assert.equal(events.find(({ type }) => type === "turn_error").promptId, request.promptId);
  assert.deepEqual([events.at(-1).promptId, textOf(events)], [queued.promptId, "CutSecond."]);
  assert.equal(await readFile(join(world.cwd, "a.txt"), "utf8"), "written");

  world.model.script([call("read_file", { path: "a.txt" })], [say("Read"), forever], [say("On.")]);
  await send(client, sessionId, "Third", (event) => textOf([event]));
  await crash();
  const continued = await client.continueSession(sessionId);
  assert.equal(continued.interruption, "interrupted_turn");
  await eventsUntil(client, sessionId, continued.lastEventId, "turn_complete");
});
