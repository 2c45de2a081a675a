// The console's pages about what clients do, and how they get in.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { confirm, mcp, openConsole, post, region, token, visit } from "./console.js";
import { becomes, button, scenario, shows } from "./harness.js";
import { review } from "./review.js";

const local = (path) => fileURLToPath(new URL(path, import.meta.url));
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

scenario("the console loads on demand, and only for the operator", async (stage) => {
  await stage.serve();
  const page = await stage.open("/");
  const hasLoaded = () => page.evaluate(() => performance.getEntries().some(({ name }) => name.includes("/console-")));
  await page.getByRole("link", { name: "Tool playground" }).waitFor();
  await becomes(() => page.getByRole("link", { name: "Console" }).count(), 0);
  await page.goto(await stage.signInLink);
  await page.getByRole("link", { name: "Console" }).waitFor();
  assert.equal(await hasLoaded(), false);
  await page.getByRole("link", { name: "Console" }).press("Enter");
  await visit(page, "Settings");
  assert.equal(await hasLoaded(), true);
  await button(page, "Sign out").click();
  await shows(page, "arena serve --open");
  await review(page, "console-signed-out");
});

scenario("an approval shows the whole command and its reach", async (stage) => {
  const page = await openConsole(stage, "Approvals");
  const push = { command: `echo ${"long ".repeat(80)}<b>end</b>\u202e`, network: true, unsandboxed: true };
  const denied = await mcp(stage, "run_command", push);
  const request = region(page, "Approval needed: run_command");
  await shows(request, "long <b>end</b>U+202E");
  await shows(request, /Beyond the sandbox\s+The network\s+No sandbox at all/);
  await page.waitForFunction(() => document.title.startsWith("(1) "));
  await review(page, "console-approvals");
  await button(request, "Deny").click();
  await shows(page, "Nothing is waiting for you.");
  assert.equal((await mcp(stage, "run_command", { ...push, approval_id: denied.approval_id })).status, "error");

  await mcp(stage, "write_terminal", { ...push, command_id: "cmd_any" });
  const typing = region(page, "Approval needed: write_terminal");
  await shows(typing, /Beyond the sandbox\s+The network\s+No sandbox at all/);
  await button(typing, "Deny").click();
  await shows(page, "Nothing is waiting for you.");

  await visit(page, "Todos");
  await mcp(stage, "run_command", { command: "echo again" });
  await page.getByRole("link", { name: "1 waiting for you" }).click();
  await button(request, "Always allow").click();
  await shows(page, "Nothing is waiting for you.");
  assert.equal((await mcp(stage, "run_command", { command: "echo again" })).output, "again\n");
  await visit(page, "Policy");
  await button(page, "Check").click();
  await shows(region(page, "Try a call"), /default:(network|unsandboxed)/);
  await shows(region(page, "Always allowed"), "echo again");
  await review(page, "console-policy");
  await button(page, "Forget: run_command").click();
  await shows(page, "are listed here");
  assert.equal((await mcp(stage, "run_command", { command: "echo again" })).status, "approval_required");
});

scenario("a command is watched, stopped and audited", async (stage) => {
  const page = await openConsole(stage, "Commands", { env: { ARENA_REQUIRE_APPROVAL: "false" } });
  await mcp(stage, "run_command", { command: "echo broken; exit 3" });
  const command = String.raw`printf '\e[32m10%%\r构建 100%%\e[0m\n'; until [ -e go ]; do sleep 0.1; done; echo later; sleep 50`;
  await mcp(stage, "run_command", { command, background: true });
  const output = region(page, "The command's output");
  await shows(output, "构建 100%");
  await mcp(stage, "write_file", { path: "go", content: "" });
  await shows(output, "later");
  await becomes(() => output.textContent(), "构建 100%\nlater\n");
  await review(page, "console-commands");
  await button(page, "Stop").click();
  await shows(region(page, "All commands"), "Stopped");
  await page.getByRole("link", { name: "echo broken" }).click();
  await shows(output, "broken");

  await visit(page, "Overview");
  await shows(page, "Approval is off");
  await shows(page, "stop_command");
  await review(page, "console-overview");
  await visit(page, "Audit");
  await page.getByText("write_file").click();
  await shows(page, "default:approval-off");
  await review(page, "console-audit");
  await page.getByRole("textbox").fill("console");
  await page.keyboard.press("Enter");
  await page.getByText("write_file").waitFor({ state: "detached" });
  await becomes(() => page.locator("summary code").allTextContents(), ["stop_command"]);
});

scenario("each copy has the current token, or says that it failed", async (stage) => {
  const page = await openConsole(stage, "Connection");
  const copy = async (name) => {
    await button(page, `Copy: ${name}`).click();
    await shows(page.locator("li", { has: button(page, `Copy: ${name}`) }), /^Copied$/);
    return clipboard(page);
  };
  const status = async (bearer) => (await post(`${stage.url}/mcp`, "list_files", {}, bearer)).status;
  assert.equal(await copy("URL"), `${stage.url}/mcp`);
  assert.ok(!(await page.content()).includes(token));
  await button(page, "Show: Client JSON").click();
  await review(page, "console-connection");

  await button(page, "Rotate the token").click();
  await confirm(page, "Rotate the token");
  const second = await copy("Token");
  assert.deepEqual([await status(token), await status(second)], [200, 200]);
  await button(page, "Rotate the token").click();
  await page.getByLabel("End all earlier tokens at once").check();
  await confirm(page, "Rotate the token");
  assert.deepEqual([await status(token), await status(second)], [401, 401]);

  // Rotated behind the page's back, and copied before it polls.
  const rotated = await page.evaluate(async () => {
    Object.defineProperty(document, "hidden", { value: true });
    return (await (await fetch("/api/operator/tokens/gateway/rotate", { method: "POST" })).json()).token;
  });
  assert.equal(JSON.parse(await copy("Client JSON")).mcpServers.arena.headers.Authorization, `Bearer ${rotated}`);
  const prompt = await copy("Start-up prompt");
  assert.ok(prompt.startsWith("SECRET") && prompt.includes(`TOKEN = "${rotated}"`));

  await stage.stop();
  await button(page, "Copy: Token").click();
  await shows(page, "Nothing was copied.");
  assert.equal(await clipboard(page), prompt);
});

scenario("a tunnel is started, watched and stopped beside a foreign one", async (stage) => {
  const env = { ARENA_CLOUDFLARED: local("../../../server/internal/console/testdata/stand-in"), ARENA_GATEWAY_PORT: 0 };
  const page = await openConsole(stage, "Tunnel", { env });
  await symlink("/bin/sleep", join(stage.workspace, "cloudflared"));
  const foreign = spawn(join(stage.workspace, "cloudflared"), ["50"]);
  try {
    await shows(page, new RegExp(`did not start.*${foreign.pid}`));
    await button(page, "Start the tunnel").click();
    await shows(region(page, "Log"), "Registered tunnel connection");
    await review(page, "console-tunnel");
    await visit(page, "Connection");
    await shows(page, "https://some-words.trycloudflare.com/mcp");
    await visit(page, "Tunnel");
    await button(page, "Stop").click();

    await button(page, "Named").click();
    await page.getByLabel("Tunnel name").fill("unknown");
    await button(page, "Start the tunnel").click();
    await shows(page.getByRole("alert"), "neither the ID nor the name");
    await button(page, "Token").click();
    await page.getByLabel("Tunnel token").fill("eyJhIjoic3RhbmQtaW4iLCJ0IjoidGVzdCJ9");
    await review(page, "console-tunnel-token");
    await button(page, "Start the tunnel").click();
    await shows(region(page, "Log"), "'[redacted]'");
    await button(page, "Stop").click();
    await shows(page, "use the one that is kept");
    assert.deepEqual([foreign.exitCode, foreign.signalCode], [null, null]);
  } finally {
    foreign.kill();
  }
  await page.getByLabel("Public host").fill("https://MCP.example.com/");
  await page.keyboard.press("Enter");
  await shows(page, "Set here");
  await visit(page, "Connection");
  await shows(page, "https://mcp.example.com/mcp");
});

scenario("a setting says where it comes from, and outlasts a restart", async (stage) => {
  const page = await openConsole(stage, "Settings", { env: { ARENA_REQUIRE_APPROVAL: "true" } });
  const row = page.locator("li", { hasText: "ARENA_REQUIRE_APPROVAL" });
  await shows(row, "From the environment");
  await row.getByRole("checkbox").press("Space");
  await shows(row, "Set here");
  await page.getByLabel("Port of the").fill("eighty");
  await page.keyboard.press("Enter");
  await shows(page, "a number from 0 to 65535");
  await review(page, "console-settings");
  await stage.restart();
  assert.equal((await mcp(stage, "run_command", { command: "echo unasked" })).output, "unasked\n");
  await button(row, "Reset: Ask before commands").click();
  await shows(row, "From the environment");
  await becomes(() => row.getByRole("checkbox").isChecked(), true);
});

scenario("a project's MCP server is trusted, and its tools are listed", async (stage) => {
  const server = local("../../mcpservers/node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const config = JSON.stringify({ mcpServers: { everything: { command: process.execPath, args: [server] } } }, null, 2);
  const page = await openConsole(stage, "Tools and servers", { files: { ".mcp.json": config } });
  await region(page, "Awaiting your trust").getByText("mcp.json").click();
  await shows(page, "server-everything");
  await review(page, "console-trust");
  await button(page, "Trust this content").click();
  await shows(region(page, "MCP servers"), "Connected");
  await page.getByLabel("Filter tools").fill("everything echo");
  await page.locator("summary", { hasText: "echo" }).first().click();
  await shows(page, '"message"');
  await review(page, "console-tools");
});
