// Two nodes on one home, and on the PostgreSQL database at ARENA_TEST_DATABASE.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { call, forever, say, startModel } from "./model.js";
import { sdk } from "./sdk.js";
import { bearer, downloadText, ofType, readUntil, textOf, turnComplete } from "./world.js";

const timeout = 60_000;

async function startNode(root, model) {
  const server = spawn(process.env.ARENA_TEST_BINARY, ["serve", "--port", "0", "--workspace", join(root, "base")], {
    timeout,
    stdio: ["ignore", "pipe", "inherit"],
    env: {
      PATH: process.env.PATH,
      ARENA_HOME: join(root, "home"),
      ARENA_DATABASE_URL: process.env.ARENA_TEST_DATABASE,
      ARENA_MODEL: "openai/scripted",
      ARENA_API_BASE: model.url,
      ARENA_API_KEY: "key-of-the-test",
    },
  });
  const exited = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  const [baseUrl] = /http:\S+$/.exec(line) ?? assert.fail(`no server: ${line}`);
  return { client: new sdk.ArenaClient({ baseUrl }), kill: () => server.kill("SIGKILL") && exited };
}

function onTwoNodes(name, play) {
  test(name, { timeout }, async (t) => {
    const root = await mkdtemp(join(tmpdir(), "arena-nodes-"));
    const model = await startModel();
    const [a, b] = await Promise.all([startNode(root, model), startNode(root, model)]);
    t.after(async () => {
      await Promise.all([a.kill(), b.kill()]);
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
      model.close();
    });
    const onA = await a.client.createSession();
    await play({ a, b, onA, onB: b.client.resumeSession(onA.credentials), model, signal: t.signal });
  });
}

onTwoNodes("a turn starts on A, streams from B, and ends there when A dies", async ({ a, onA, onB, model, signal }) => {
  model.script([call("write_file", { path: "a.txt", content: "by A" })], [say("Half a sen"), forever], [say("On B.")]);
  const stream = onB.connect({ signal });
  await onA.send({ input: "Speak" });
  assert.equal(textOf(await readUntil(stream, "text-delta")), "Half a sen");
  await assert.rejects(onB.send({ input: "Too early" }), { status: 409 });

  await a.kill();
  const { status, code } = (await readUntil(stream, turnComplete)).at(-1);
  assert.deepEqual([status, code], ["error", "interrupted"]);
  const next = await onB.run({ input: "Go on", signal });
  assert.deepEqual([next.status, next.text], ["success", "On B."]);
  assert.ok(next.messages.some(({ content }) => content === "Half a sen"));
  assert.equal(await downloadText(onB, "a.txt"), "by A");
});

onTwoNodes("B cancels the turn that A runs", async ({ onA, onB, model, signal }) => {
  model.script([say("On and on"), forever]);
  const stream = onA.connect({ signal });
  await onA.send({ input: "Speak" });
  await readUntil(stream, "text-delta");
  await onB.cancel();
  assert.equal((await readUntil(stream, turnComplete)).at(-1).code, "cancelled");
});

onTwoNodes("a token and a remembered approval from B hold on A", async ({ a, b, onA, onB, model, signal }) => {
  const fetchIt = () => [call("bash", { command: "echo ran >> runs.txt", network: true })];
  model.script(fetchIt, [say("Once.")], fetchIt, [say("Twice.")]);
  const stream = onA.connect({ signal });
  await onA.send({ input: "Fetch it" });
  const { requestId } = (await readUntil(stream, "data-user-input-request")).at(-1).data;
  const always = { ...bearer(onB), method: "POST", body: JSON.stringify({ decision: "always" }) };
  assert.equal((await b.client.request(`/api/chat/sessions/${onB.id}/approvals/${requestId}`, always)).status, 202);
  assert.equal((await readUntil(stream, turnComplete)).at(-1).status, "success");

  const again = await a.client.resumeSession(await onB.refreshToken()).run({ input: "Again", signal });
  assert.deepEqual([again.text, ofType(again.events, "data-user-input-request")], ["Twice.", []]);
  assert.equal(await downloadText(onB, "runs.txt"), "ran\nran\n");
});
