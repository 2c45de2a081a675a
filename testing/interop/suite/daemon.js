// What the daemon scenarios share.
import assert from "node:assert/strict";
import { realpath } from "node:fs/promises";
import { DaemonClient } from "@qwen-code/sdk";
import { arena } from "./world.js";

/** Starts a server, or after a stop the next one, and returns the stock client for it. */
export async function connect(world, command = arena, options = {}) {
  await world.serve(command);
  world.cwd = await realpath(world.workspace);
  return new DaemonClient({ baseUrl: world.url, ...options });
}

export const says = (text) => ({ prompt: [{ type: "text", text }] });
export const choose = (optionId) => ({ outcome: { outcome: "selected", optionId } });
export const updates = (events, kind) =>
  events.flatMap(({ data }) => ((data.update ?? data).sessionUpdate === kind ? [data.update ?? data] : []));
export const textOf = (events, kind = "agent_message_chunk") =>
  updates(events, kind).reduce((text, update) => text + update.content.text, "");

/** Subscribes from a cursor, and returns the events through the first that is looked for. */
export async function eventsUntil(client, sessionId, lastEventId, wanted, options = {}) {
  const events = [];
  for await (const event of client.subscribeEvents(sessionId, { lastEventId, ...options })) {
    if (event.id) events.push(event);
    if (typeof wanted === "string" ? event.type === wanted : wanted(event)) return events;
  }
  assert.fail(`the stream ended before ${wanted}`);
}

export const replay = (client, sessionId, cursor = 0) => eventsUntil(client, sessionId, cursor, "replay_complete");

/** Sends a prompt, and returns its events through the first that is looked for. */
export async function send(client, sessionId, text, wanted = "turn_complete", clientId = undefined) {
  const { lastEventId } = await client.promptNonBlocking(sessionId, says(text), undefined, clientId);
  return eventsUntil(client, sessionId, lastEventId, wanted);
}

export function assertUnbroken(events) {
  assert.deepEqual(
    events.map(({ id }) => id),
    events.map((_, i) => i + 1),
  );
}

/** Requires an HTTP error with a code, or the errorKind of a file route, and returns its body. */
export async function refused(promise, status, code) {
  const error = await promise.then(
    (value) => assert.fail(`it succeeded with ${JSON.stringify(value)}`),
    (thrown) => thrown,
  );
  assert.deepEqual([error.status, error.body?.code ?? error.body?.errorKind], [status, code], error.message);
  return error.body;
}
