// Sessions that the npm package's own server and command left on disk.
import assert from "node:assert/strict";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { call, say } from "./model.js";
import { arena, downloadText, npmArena, scenario } from "./world.js";

async function filesIn(dir) {
  const files = {};
  for (const entry of await readdir(dir, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) files[path] = await readFile(path);
  }
  return files;
}

scenario("a session of the npm server opens with its token, and its files stay as they are", async (world, signal) => {
  const original = await (await world.serve(npmArena)).createSession();
  world.model.script([call("write_file", { path: "plan.md", content: "# Plan\n" })], [say("Written.")]);
  const files = [new File(["a,b\n"], "data.csv")];
  assert.equal((await original.run({ input: "Write a plan", files, signal })).status, "success");
  const { messages } = await original.getHistory();
  await world.stop("SIGTERM");
  const stored = await filesIn(world.sessionDir(original));
  assert.equal(Object.keys(stored).length, 4);

  const session = (await world.serve()).resumeSession(original.credentials);
  assert.deepEqual((await session.getHistory()).messages, messages);
  assert.equal(await downloadText(session, "uploads/data.csv"), "a,b\n");
  world.model.script([call("read_file", { path: "plan.md" })], (sent) => [
    say(JSON.parse(sent.at(-1).content).content),
  ]);
  const next = await session.run({ input: "Read it back", signal });
  assert.equal(next.text, "# Plan\n");
  assert.deepEqual(next.messages.slice(0, messages.length), messages);
  assert.equal(session.credentials.token, original.credentials.token);

  await session.refreshToken();
  await world.stop("SIGTERM");
  assert.deepEqual(await filesIn(world.sessionDir(original)), stored);
});

scenario("arena -p continues a session of the npm command", async (world) => {
  await mkdir(world.workspace);
  world.model.script([say("Noted.")], [say("Seven.")]);
  assert.equal(await world.run(npmArena, "-p", "Remember seven", "--session-id", "notes"), 0);
  const stored = await filesIn(world.sessionDir({ id: "notes" }));

  assert.equal(await world.run(arena, "-p", "Which number?", "--session-id", "notes"), 0);
  const [, ...conversation] = world.model.requests[1].map(({ content }) => content);
  assert.deepEqual(conversation, ["Remember seven", "Noted.", "Which number?"]);
  assert.deepEqual(await filesIn(world.sessionDir({ id: "notes" })), stored);
});
