// Sessions, tokens and files.
import assert from "node:assert/strict";
import { call, say, think } from "./model.js";
import { sdk } from "./sdk.js";
import { arena, bearer, downloadText, scenario } from "./world.js";

scenario("a client reads the configuration and runs a turn in one call", async (world, signal) => {
  const client = await world.serve();
  const { model, protocol } = await client.getConfig();
  assert.deepEqual([model, protocol], ["scripted", "arena-trigger-realtime-v1"]);
  assert.equal(client.resolveUrl("/health"), `${world.url}/health`);
  assert.equal((await (await client.request("/health")).json()).status, "ok");

  world.model.script(
    [think("A page."), call("write_file", { path: "site/你好.html", content: "<h1>Hi</h1>" })],
    [call("present_file", { path: "site/你好.html" })],
    [say("It is "), say("ready.")],
  );
  const place = { currentDate: "2031-04-05", timezone: "Asia/Tokyo", location: { city: "Osaka" } };
  const result = await client.run({ input: "Make a page", signal }, place);

  assert.deepEqual([result.status, result.reasoning, result.text], ["success", "A page.", "It is ready."]);
  assert.equal(result.messages.map(({ role }) => role).join(), "system,user,assistant,tool,assistant,tool,assistant");
  for (const fact of [/2031-04-05/, /Asia\/Tokyo/, /Osaka/]) assert.match(result.messages[0].content, fact);
  assert.equal(result.files.length, 1);
  const url = result.session.workspaceUrl(result.files[0].path);
  assert.equal(url, client.resolveUrl(result.files[0].url));
  assert.equal(await (await fetch(url, bearer(result.session))).text(), "<h1>Hi</h1>");
  assert.equal(await downloadText(result.session, "/home/user/site/你好.html"), "<h1>Hi</h1>");
});

scenario("a token is refreshed, stored and resumed, and opens one session only", async (world) => {
  const stored = [];
  const client = await world.serve(arena, { onCredentials: (credentials) => stored.push(credentials) });
  const session = await client.sessions.create(sdk.defaultArenaClientContext());
  const first = session.credentials;

  const second = await session.refreshToken();
  assert.notEqual(second.token, first.token);
  assert.ok(Date.parse(second.expiresAt) > Date.now());
  assert.deepEqual(stored, [first, second]);
  const resumed = client.sessions.resume(second);
  const { messages, lastEventId, activePrompt } = await resumed.getHistory();
  assert.deepEqual([messages, lastEventId, activePrompt], [[], "0", null]);

  const other = await client.createSession();
  await assert.rejects(client.resumeSession({ ...second, sessionId: other.id }).getHistory(), { status: 401 });
  await assert.rejects(client.resumeSession({ ...second, sessionId: "absent" }).getHistory(), (error) => {
    return error instanceof sdk.ArenaApiError && error.status === 404;
  });
});

scenario("uploads keep their bytes, and reach the model when cited", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  const bytes = Uint8Array.from({ length: 256 }, (_, i) => i);
  const first = await session.upload({ name: "raw data.bin", data: bytes });
  const second = await session.upload(new File(["other"], "raw data.bin"));
  assert.deepEqual([first.path, first.size, second.path], ["uploads/raw data.bin", 256, "uploads/raw data-2.bin"]);
  assert.deepEqual(new Uint8Array(await (await session.download(first.path)).arrayBuffer()), bytes);
  await assert.rejects(session.download("absent.txt"), { status: 404 });
  await assert.rejects(session.download(".env"), { status: 403 });
  await assert.rejects(session.send({ attachments: [{ path: "notes.txt" }] }), { status: 400 });

  world.model.script([say("Got it.")]);
  assert.equal((await session.run({ attachments: [first], signal })).status, "success");
  assert.match(JSON.stringify(world.model.requests[0].at(-1)), /raw data\.bin/);
});
