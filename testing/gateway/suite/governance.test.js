import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { scenario, versions } from "./world.js";

const count = { command: "echo ran >> count", cwd: "." };
const counted = (world) => readFile(join(world.workspace, "count"), "utf8").catch(() => "");

scenario("an approval runs exactly its call, once, when that is made again", async (world) => {
  await world.serve();
  const client = await world.connect();
  const approval_id = await client.ask("run_command", count);
  assert.equal(await client.ask("run_command", { ...count, approval_id }), approval_id);
  await world.decide(approval_id, "allow");
  await client.refuses("run_command", { ...count, command: "echo other >> count", approval_id }, /another call/);
  await client.refuses("run_command", { ...count, network: true, approval_id }, /another call/);
  await client.refuses("start_terminal", { ...count, approval_id }, /another call/);
  for (const wrong of ["x", `${approval_id}x`]) {
    await client.refuses("run_command", { ...count, approval_id: wrong }, /no approval has this id.*without/);
  }
  assert.equal(await counted(world), "");

  const again = { name: "run_command", arguments: { approval_id, cwd: ".", command: count.command } };
  const results = await Promise.all([1, 2, 3, 4].map(() => client.callTool(again)));
  assert.equal(results.filter(({ isError }) => !isError).length, 1);
  await client.refuses("run_command", again.arguments, /has been used/);

  const denied = await client.ask("run_command", count);
  await world.decide(denied, "deny");
  await client.refuses("run_command", { ...count, approval_id: denied }, /was not approved/);
  assert.equal(await counted(world), "ran\n");
  assert.ok(!(await client.toolNames()).includes("approve_request"));
});

scenario("an approval outlives the server", async (world) => {
  await world.serve();
  const approval_id = await (await world.connect()).ask("run_command", count);
  await world.decide(approval_id, "allow");
  await world.stop("SIGKILL");
  await world.serve();
  const client = await world.connect({ version: versions[0] });
  assert.equal(await counted(world), "");
  await client.call("run_command", { ...count, approval_id });
  assert.equal(await counted(world), "ran\n");
  assert.equal(await world.stop(), 0);
});

scenario("requests that nobody answers do not block the client", async (world) => {
  await world.serve();
  const client = await world.connect();
  for (let i = 0; i < 70; i++) await client.ask("run_command", { command: `echo ${i}` });
  assert.equal((await world.operator("GET", "/requests")).requests.length, 32);
  await client.call("list_files");
});

for (const version of versions) {
  scenario(`arena mcp serves ${version}, and the command line approves`, async (world) => {
    const client = await world.connect({ stdio: true, version });
    assert.equal((await client.call("get_task_briefing")).workspace, world.workspace);
    const [allowed, denied] = [await client.ask("run_command", count), await client.ask("run_command", count)];
    world.cli("approvals", "allow", allowed);
    world.cli("approvals", "deny", denied);
    await client.call("run_command", { ...count, approval_id: allowed });
    await client.refuses("run_command", { ...count, approval_id: denied }, /was not approved/);
    assert.equal(await counted(world), "ran\n");
  });
}

scenario("leaving the sandbox asks, whatever else is allowed", async (world) => {
  await world.write(world.home, { "policy.yaml": 'rules: [{effect: allow, commands: "touch *", network: true}]' });
  await world.serve({ ARENA_REQUIRE_APPROVAL: "false" });
  const client = await world.connect();
  assert.equal((await client.call("run_command", { command: "echo hi" })).output, "hi\n");
  await client.ask("read_file", { path: ".env" });
  const fetching = await client.call("run_command", { command: "true", network: true });
  assert.deepEqual([fetching.status, fetching.beyond_sandbox], ["approval_required", ["network"]]);

  const [command, outside] = ["touch ../outside", join(world.root, "outside")];
  if ((await client.call("get_task_briefing")).sandbox) {
    await client.call("run_command", { command });
    assert.ok(!existsSync(outside));
  }
  const leaving = { command, network: true, unsandboxed: true };
  const approval_id = await client.ask("run_command", leaving);
  assert.match((await world.request(approval_id)).approval.decision.reason, /outside the sandbox/);
  await world.decide(approval_id, "allow");
  await client.call("run_command", { ...leaving, approval_id });
  assert.ok(existsSync(outside));
});

scenario("a client approves for itself only if that is turned on, and is audited", async (world) => {
  await world.serve({ ARENA_ALLOW_SELF_APPROVAL: "true" });
  const client = await world.connect();
  const approval_id = await client.ask("run_command", count);
  await client.call("approve_request", { approval_id });
  await client.call("run_command", { ...count, approval_id });
  assert.equal((await world.audit()).find(({ name }) => name === "run_command").answeredBy, "self-approval:suite");
});

scenario("terminals, stopping, long results and bad input", async (world) => {
  const long = "汉字😀\n".repeat(30_000);
  await world.serve({ ARENA_REQUIRE_APPROVAL: "off" });
  const client = await world.connect();
  const terminal = await client.call("start_terminal", { command: 'read name; test -t 0 && echo "hello $name"' });
  await client.call("write_terminal", { command_id: terminal.command_id, command: "世界" });
  assert.match(await client.readAll(terminal), /hello 世界/);
  const { command_id } = await client.call("run_command", { command: "sleep 60", background: true });
  assert.equal((await client.call("stop_command", { command_id })).status, "stopped");

  const script = "export default () => '汉字😀\\n'.repeat(30000); export const descriptor = { description: 'Long.' };";
  await world.write(world.home, { "tools/long.js": script });
  await world.stop();
  await world.serve();
  const next = await world.connect();
  const first = await next.call("long");
  assert.ok(first.has_more && (await next.readAll(first)) === long);

  await next.refuses("get_command_output", { command_id: first.command_id, offset: 1 }, /inside a character/);
  await next.refuses("get_command_output", { command_id: first.command_id, offset: 1e9 }, /next_offset/);
  await next.refuses("get_command_output", { command_id }, /list_commands|id/);
  await next.refuses("read_file", { path: "../home/tools/long.js" }, /outside the workspace|Arena's home/);
  await next.refuses("read_file", { path: "../x" }, /outside the workspace/);
  await next.refuses("run_command", {}, /command/);
  await assert.rejects(next.callTool({ name: "bash", arguments: { command: "true" } }), /unknown tool/);
});

scenario("file tools leave the workspace only by the setting, and never for Arena's home", async (world) => {
  await world.write(world.root, { "notes.txt": "outside", "home/kept.txt": "secret" });
  await world.serve({ ARENA_RESTRICT_TO_WORKSPACE: "false" });
  const client = await world.connect();
  await client.call("edit_file", { path: "../notes.txt", old_text: "outside", new_text: "edited" });
  assert.match(JSON.stringify(await client.call("read_file", { path: join(world.root, "notes.txt") })), /edited/);
  await client.refuses("read_file", { path: "../home/kept.txt" }, /Arena's home/);
  await client.refuses("search_files", { path: "..", pattern: "secret" }, /outside the workspace/);
});

scenario("each workspace has its own todos and memories, and the operator chooses", async (world) => {
  const other = join(world.root, "other");
  await mkdir(other);
  await world.write(other, {
    ".agents/skills/release/SKILL.md": "---\nname: release\ndescription: Ship it.\n---\nTag.",
  });
  await world.serve({ ARENA_WORKSPACE_ROOTS: `${world.workspace}; "${other}";` });
  const client = await world.connect();
  await client.call("todo", { action: "create", items: ["here"] });
  await client.call("save_memory", { content: "only here", scope: "project" });
  await client.call("save_memory", { content: "everywhere", scope: "global" });
  const approval_id = await client.ask("run_command", count);
  await world.decide(approval_id, "allow");

  const path = `/workspaces/${encodeURIComponent(other)}`;
  await world.operator("PUT", `${path}/primary`);
  const { workspace, other_workspaces, todos, memories, skills } = await client.call("get_task_briefing");
  assert.deepEqual([workspace, other_workspaces, todos], [other, [world.workspace], []]);
  assert.ok(memories.includes("everywhere") && !memories.includes("only here") && skills.includes("Ship it."));
  assert.equal((await client.listPrompts()).prompts[0].name, "release");
  const { messages } = await client.getPrompt({ name: "release", arguments: { request: "Version 2" } });
  assert.match(messages[0].content.text, /Tag\..*Version 2/s);
  await client.refuses("run_command", { ...count, approval_id }, /is for the workspace/);
  await world.operator("DELETE", `${path}/trust`);
  await client.refuses("write_file", { path: "a", content: "" }, /trust/);

  const pinned = await world.connect({ url: `${world.url}/mcp?workspace=${encodeURIComponent(world.workspace)}` });
  assert.equal((await pinned.call("get_task_briefing")).todos[0].text, "here");
});
