import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, realpath, rm, stat, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DaemonClient } from "@qwen-code/sdk";
import { assertUnbroken, connect, eventsUntil, refused, replay, says, textOf } from "./daemon.js";
import { call, say } from "./model.js";
import { arena, scenario } from "./world.js";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");

async function folderBeside(world, name) {
  const folder = join(await realpath(dirname(world.workspace)), name);
  await mkdir(join(folder, "inner"), { recursive: true });
  return folder;
}

// The world ends each command with its own --workspace, which these put to another use.
const withSecondWorkspace = (folder) => ["sh", "-c", 'exec "$@" --workspace "$0"', folder, ...arena];
const trust = (verb, folder) => ["sh", "-c", 'exec "$0" trust "$1" "$2"', ...arena, verb, folder];

scenario("the token, capabilities, workspaces and trust", async (world) => {
  const [second, added, passing] = await Promise.all(
    ["second", "added dir", "passing"].map((n) => folderBeside(world, n)),
  );
  const command = ["env", "QWEN_SERVER_TOKEN=secret", ...withSecondWorkspace(second)];
  let client = await connect(world, command, { token: "secret" });
  const stranger = new DaemonClient({ baseUrl: world.url });
  assert.equal((await stranger.health()).status, "ok");
  assert.deepEqual(await refused(stranger.capabilities(), 401), { error: "Unauthorized" });

  const { workspaces, features, workspaceCwd } = await client.capabilities();
  assert.deepEqual(
    workspaces.map(({ id, cwd, primary, trusted }) => [id, cwd, primary, trusted]),
    [world.cwd, second].map((cwd, i) => [sha256(cwd).slice(0, 16), cwd, i === 0, true]),
  );
  assert.ok(workspaceCwd === world.cwd && features.includes("multi_workspace_sessions"));
  await symlink(second, `${second}-link`);
  const there = await client.createOrAttachSession({ workspaceCwd: `${second}-link` });
  assert.equal(there.workspaceCwd, second);
  await refused(client.loadSession(there.sessionId), 409, "session_workspace_conflict");
  const mismatch = await refused(client.createOrAttachSession({ workspaceCwd: added }), 400, "workspace_mismatch");
  assert.deepEqual([mismatch.boundWorkspace, mismatch.requestedWorkspace], [world.cwd, added]);

  const { id, trusted } = await client.addWorkspace(added, { persist: true, displayName: "Added" });
  assert.equal(trusted, false);
  await client.addWorkspace(passing);
  await refused(client.addWorkspace(added), 409, "workspace_exists");
  await refused(client.addWorkspace(join(added, "inner")), 409, "workspace_nested");
  await refused(client.addWorkspace("relative"), 400, "invalid_path");
  await refused(client.createOrAttachSession({ workspaceCwd: added }), 403, "untrusted_workspace");
  const create = { path: "a.txt", content: "a", mode: "create" };
  await refused(client.workspaceById(id).writeWorkspaceFile(create), 403, "untrusted_workspace");
  assert.equal((await client.workspaceByCwd(added).dirList(".")).entries[0].name, "inner");
  assert.deepEqual(await client.workspaceById(id).listWorkspaceSessions(), []);

  assert.equal(await world.run(trust("grant", added)), 0);
  const { sessionId } = await client.createOrAttachSession({ workspaceCwd: added });
  await client.workspaceById(id).writeWorkspaceFile(create);
  assert.ok(existsSync(join(added, "a.txt")) && !existsSync(join(world.cwd, "a.txt")));
  assert.equal(await world.run(trust("revoke", added)), 0);
  await refused(client.promptNonBlocking(sessionId, says("Go")), 403, "untrusted_workspace");

  await world.stop("SIGTERM");
  client = await connect(world, command, { token: "secret" });
  assert.deepEqual(
    (await client.capabilities()).workspaces.slice(2).map(({ displayName, trusted }) => [displayName, trusted]),
    [["Added", false]],
  );
});

scenario("chosen ids, close, resume, lists and transcripts", async (world) => {
  const client = await connect(world);
  const shared = await client.createOrAttachSession({});
  const joined = await client.createOrAttachSession({ sessionScope: "single" });
  assert.deepEqual([shared.attached, joined.attached, joined.sessionId], [false, true, shared.sessionId]);
  assert.notEqual(joined.clientId, shared.clientId);

  const sessionId = randomUUID();
  await client.createOrAttachSession({ sessionId: sessionId.toUpperCase(), sessionScope: "single" });
  const taken = async () =>
    (await refused(client.createOrAttachSession({ sessionId }), 409, "session_id_conflict")).conflict;
  assert.equal(await taken(), "live");
  world.model.script([say("A")], [call("list_files", {})], [say("B")], [say("C")]);
  for (const text of "12") await client.prompt(sessionId, says(text));
  let accepted;
  const opened = new Promise((resolve) => {
    accepted = resolve;
  });
  const ending = eventsUntil(client, sessionId, undefined, "session_closed", { onSseStreamAccepted: accepted });
  await opened;
  await client.closeSession(sessionId);
  assert.deepEqual((await ending)[0].data, { sessionId, reason: "client_close" });
  await client.closeSession(sessionId);
  await refused(client.sessionStatus(sessionId), 404, "session_not_found");
  assert.equal(await taken(), "persisted");

  const listed = await client.listWorkspaceSessions(world.cwd);
  assert.deepEqual(
    listed.map((s) => [s.sessionId, s.displayName, s.clientCount, s.isArchived]),
    [
      [sessionId, "1", 0, false],
      [shared.sessionId, undefined, 2, false],
    ],
  );
  const here = client.workspaceByCwd(world.cwd);
  const { nextCursor } = await here.listWorkspaceSessionsPage({ pageSize: 1 });
  assert.deepEqual(await here.listWorkspaceSessionsPage({ pageSize: 1, cursor: nextCursor }), {
    sessions: [listed[1]],
  });

  const whole = await here.getSessionTranscriptPage(sessionId);
  assert.deepEqual([textOf(whole.events), whole.events.length, whole.hasMore], ["AB", 6, false]);
  assert.ok(whole.events.every((event) => !("id" in event)));
  const firstPages = await Promise.all(
    [undefined, "backward"].map((direction) => client.getSessionTranscriptPage(sessionId, { limit: 2, direction })),
  );
  await refused(client.getSessionTranscriptPage(sessionId, { cursor: "invented" }), 400, "invalid_transcript_cursor");

  const resumed = await client.resumeSession(sessionId);
  assert.deepEqual([resumed.attached, resumed.state, resumed.compactedReplay], [false, {}, undefined]);
  await client.prompt(sessionId, says("3"));
  assert.equal(world.model.requests.at(-1).filter(({ role }) => role === "user").length, 3);
  const events = await replay(client, sessionId);
  assertUnbroken(events);
  assert.ok(textOf(events) === "ABC" && !events.some(({ type }) => type === "session_closed"));

  // The pages that follow a first one leave out what has been added since.
  for (const [i, first] of firstPages.entries()) {
    const pages = [first];
    while (pages.at(-1).hasMore) {
      pages.push(await client.getSessionTranscriptPage(sessionId, { limit: 2, cursor: pages.at(-1).nextCursor }));
    }
    assert.deepEqual(
      (i ? pages.toReversed() : pages).flatMap((page) => page.events),
      whole.events,
    );
  }
});

scenario("standalone sessions", async (world) => {
  const client = await connect(world);
  const {
    sessionId,
    projectlessOutputDirectory: folder,
    workspaceCwd,
  } = await client.createStandaloneSession({
    approvalMode: "auto-edit",
  });
  assert.ok(folder.startsWith(workspaceCwd) && existsSync(folder));
  world.model.script([call("write_file", { path: "out.txt", content: "mine" })], [say("Done.")]);
  await client.prompt(sessionId, says("Write"));
  assert.equal(await readFile(join(folder, "out.txt"), "utf8"), "mine");
  await refused(client.createStandaloneSession({ sessionId }), 409, "session_id_conflict");
  assert.deepEqual(await client.listWorkspaceSessions(world.cwd), []);

  await client.closeSession(sessionId);
  assert.equal((await client.getStandaloneSession(sessionId)).sourceType, "standalone");
  await refused(client.loadSession(sessionId), 404, "session_not_found");
  const loaded = await client.loadStandaloneSession(sessionId);
  assert.deepEqual([loaded.workingDirectory.state, textOf(loaded.compactedReplay)], ["ready", "Done."]);
  await client.closeSession(sessionId);
  await rm(folder, { recursive: true });
  assert.equal((await client.resumeStandaloneSession(sessionId)).workingDirectory.state, "recreated");
  await refused(client.getStandaloneSession(randomUUID()), 404, "standalone_session_not_found");
});

scenario("switching the model", async (world) => {
  let client = await connect(world);
  world.model.listed.push("scripted", "vendor/other");
  const { sessionId, modelApplied } = await client.createOrAttachSession({ modelServiceId: "absent" });
  assert.equal(modelApplied, false);
  await client.setSessionModel(sessionId, "vendor/other");
  const { data } = await refused(client.setSessionModel(sessionId, "absent"), 500, -32603);
  assert.deepEqual(
    (await replay(client, sessionId)).map((event) => [event.type, event.data]),
    [
      ["model_switched", { sessionId, modelId: "vendor/other" }],
      ["model_switch_failed", { sessionId, requestedModelId: "absent", error: data.details }],
    ],
  );
  await world.stop("SIGKILL");
  client = await connect(world);
  world.model.listed.length = 0;
  const plain = await client.createOrAttachSession({ sessionScope: "thread" });
  const unlisted = await client.createOrAttachSession({ sessionScope: "thread", modelServiceId: "any" });
  for (const id of [sessionId, plain.sessionId, unlisted.sessionId]) {
    world.model.script([say("Hi.")]);
    await client.prompt(id, says("Go"));
  }
  assert.deepEqual(
    world.model.settings.map(({ model }) => model),
    ["vendor/other", "scripted", "any"],
  );
});

for (const route of ["/session", "/standalone/sessions"]) {
  scenario(`startupConfig on ${route}, over plain HTTP`, async (world) => {
    const client = await connect(world);
    world.model.listed.push("scripted", "gpt-5.4");
    const sessionId = randomUUID();
    const post = async (startupConfig, more = {}) => {
      const body = JSON.stringify({ sessionId, startupConfig, ...more });
      const response = await fetch(world.url + route, { method: "POST", body });
      return { status: response.status, ...(await response.json()) };
    };
    const modelServiceId = "gpt-5.4";
    for (const [status, config, more] of [
      [400, null],
      [400, []],
      [400, {}],
      [400, { modelServiceId: "m".repeat(257) }],
      [400, { modelServiceId, other: 1 }],
      [400, { modelServiceId, reasoningEffort: "great" }],
      [400, { modelServiceId }, { modelServiceId }],
      ...(route === "/session" ? [[400, { modelServiceId }, { sessionScope: "single" }]] : []),
      [422, { modelServiceId: "absent" }],
      [422, { modelServiceId: "scripted", reasoningEffort: "high" }],
    ]) {
      const reply = await post(config, more);
      const code = status === 400 ? "invalid_startup_config" : "startup_config_rejected";
      assert.deepEqual([reply.status, reply.code], [status, code], JSON.stringify(config));
    }

    // The id is still free, so no refusal has left a session.
    const created = await post({ modelServiceId, reasoningEffort: "high" });
    assert.deepEqual(
      [created.modelApplied, created.startupConfigApplied],
      [true, { modelServiceId, reasoningEffort: "high", effectiveReasoning: { state: "enabled", effort: "high" } }],
    );
    world.model.script([say("Hi.")]);
    await client.prompt(sessionId, says("Go"));
    assert.deepEqual(
      [world.model.settings[0].model, world.model.settings[0].reasoning_effort],
      [modelServiceId, "high"],
    );
    for (const [reasoningEffort, state] of [["none", "disabled"], ["default", "provider-default"], []]) {
      const { startupConfigApplied } = await post({ modelServiceId, reasoningEffort }, { sessionId: randomUUID() });
      assert.deepEqual(startupConfigApplied, {
        modelServiceId,
        ...(state && { reasoningEffort, effectiveReasoning: { state } }),
      });
    }
  });
}

scenario("the file helpers", async (world) => {
  const client = await connect(world);
  const path = "a b+c.txt";
  const onDisk = () => readFile(join(world.cwd, path), "utf8");
  await writeFile(join(world.cwd, path), "\uFEFFone\r\ntwo\r\ntwo\r\n");
  const file = await client.readWorkspaceFile(path);
  assert.deepEqual(
    [file.content, file.bom, file.lineEnding, file.originalLineCount, file.hash],
    ["one\r\ntwo\r\ntwo\r\n", true, "crlf", 4, `sha256:${sha256(await onDisk())}`],
  );
  const window = await client.readWorkspaceFile(path, { limit: 1 });
  assert.deepEqual([window.content, window.hash, window.hasMore], ["one\r", file.hash, true]);
  assert.equal((await client.readWorkspaceFile(path, { cursor: window.nextCursor })).content, "two\r\ntwo\r\n");
  const bytes = await client.readWorkspaceFileBytes(path, { offset: 3, maxBytes: 3 });
  assert.deepEqual([atob(bytes.contentBase64), bytes.hash, bytes.truncated], ["one", undefined, true]);
  assert.deepEqual([(await client.fileStat(path)).sizeBytes, (await client.fileStat(".")).type], [18, "directory"]);
  assert.deepEqual((await client.dirList(".")).entries, [{ name: path, kind: "file", ignored: false }]);

  const edit = (oldText, expectedHash = file.hash) =>
    client.editWorkspaceFile({ path, oldText, newText: "1", expectedHash });
  await refused(edit("two"), 422, "ambiguous_text_match");
  await refused(edit("one\ntwo"), 422, "text_not_found");
  await refused(edit("one", "md5:1"), 400, "parse_error");
  const { hash } = await edit("one");
  await refused(edit("1"), 409, "hash_mismatch");

  const replace = (content) => client.writeWorkspaceFile({ path, content, mode: "replace", expectedHash: hash });
  const racing = await Promise.allSettled([..."abcd"].map((letter) => replace(`${letter}\n`)));
  assert.deepEqual(racing.map(({ reason }) => reason?.status ?? 200).sort(), [200, 409, 409, 409]);
  assert.equal(await onDisk(), `\uFEFF${"abcd"[racing.findIndex(({ value }) => value)]}\r\n`);

  const create = (at, content = "new") => client.writeWorkspaceFile({ path: at, content, mode: "create" });
  assert.equal((await create("new.txt")).created, true);
  assert.equal((await stat(join(world.cwd, "new.txt"))).mode & 0o777, 0o600);
  await refused(create(path), 409, "file_already_exists");
  await refused(create("absent/new.txt"), 404, "path_not_found");
  await refused(create("../new.txt"), 400, "path_outside_workspace");
  await refused(create("large.txt", "a".repeat(5 * 2 ** 20 + 1)), 413, "file_too_large");
});
