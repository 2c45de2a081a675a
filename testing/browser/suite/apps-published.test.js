// The example apps of the MCP Apps project, as they are published.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { chatWith, pathOf, serveViews, until, viewOf } from "./apps.js";
import { button, call, replied, say, scenario, send, shows } from "./harness.js";
import { review } from "./review.js";

/** Has the model call an app's tool, and approves that. `received` counts a tool's calls at the server. */
async function start(stage, name, tool) {
  const wire = join(stage.workspace, "..", "wire");
  const program = pathOf(`../../mcpservers/node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
  // Without --stdio, these servers listen on every interface.
  const args = ["--require", pathOf("../../mcpservers/wiretap.cjs"), program, "--stdio"];
  await serveViews(stage, { servers: { app: { command: process.execPath, args, env: { WIRE: wire } } } });
  const { session, page } = await chatWith(stage, `mcp_app_${tool}`);
  stage.model.script([call(`mcp_app_${tool}`, {})], [say("Here it is.")]);
  await send(page, "Show the app");
  await button(page, "Allow").waitFor();
  assert.deepEqual(await session.widgets.load(), [], "a view was mounted before the approval");
  await button(page, "Allow").click();
  await replied(page, "Here it is.");
  const received = async (called) => (await readFile(wire, "utf8")).split(`"name":"${called}"`).length - 1;
  return { session, page, view: viewOf(page), received };
}

scenario("the time app calls its tool once that is approved, and asks before it speaks for the user", async (stage) => {
  const { page, view, received } = await start(stage, "basic-vanillajs", "get-time");
  const time = view.locator("#server-time");
  const first = await time.filter({ hasText: /^\d{4}-/ }).textContent();

  await button(view, "Get Server Time").click();
  await shows(page, "call of get-time is waiting for your approval");
  assert.equal(await received("get-time"), 1);
  await button(page, "Allow").click();
  await time.filter({ hasText: /^\d{4}-/, hasNotText: first }).waitFor();

  stage.model.script([say("I hear you.")]);
  await button(view, "Send Message").click();
  await button(page.locator(".consent", { hasText: "This is message text." }), "Send").click();
  await replied(page, "I hear you.");
  assert.match(JSON.stringify(stage.model.requests.at(-1).at(-1)), /This is message text/);

  await page.reload();
  await shows(time, first);
  assert.equal(await received("get-time"), 2);
});

scenario("the budget app follows its sliders, and is back after a reload", async (stage) => {
  const { page, view, received } = await start(stage, "budget-allocator", "get-budget-data");
  const status = view.locator("#status-bar");
  const before = await status.filter({ hasText: /Allocated: \$[1-9]/ }).textContent();
  await view
    .getByRole("slider")
    .first()
    .click({ position: { x: 2, y: 2 } });
  await status.filter({ hasNotText: before }).waitFor();

  await page.reload();
  await shows(status, before);
  await review(page, "app");
  await button(page, "中文").click();
  await page.locator("arena-widget").getByRole("button", { name: "Close widget" }).waitFor({ state: "detached" });
  await shows(status, before);
  assert.equal(await received("get-budget-data"), 1);
});

scenario("the monitor polls while it is mounted, and never after", async (stage) => {
  const { session, page, view, received } = await start(stage, "system-monitor", "get-system-info");
  await shows(view.locator("#memory-percent"), /\d%/);
  await button(view, "Stop").click();
  await button(view, "Start").waitFor();
  await page.reload();
  await shows(view.locator("#memory-percent"), /\d%/);
  assert.equal(await received("get-system-info"), 1);

  // A hidden tab has closed its stream, so it hears of no unmount and its view goes on polling.
  const deaf = await stage.open(page.url());
  await shows(viewOf(deaf).locator("#memory-percent"), /\d%/);
  await deaf.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  const refusal = () => deaf.waitForResponse((reply) => reply.url().endsWith("/calls") && reply.status() === 404);
  await Promise.all([refusal(), button(page, "Close widget").click()]);
  await until(async () => (await page.locator("iframe").count()) === 0);

  const polls = await received("poll-system-stats");
  await refusal();
  // A later call that the server has answered comes after any poll that was sent.
  const onPending = async () => session.approve((await session.getRequests())[0].requestId, "allow");
  assert.ok((await session.callTool("mcp_app_get-system-info", {}, { onPending })).success);
  assert.equal(await received("poll-system-stats"), polls);
  assert.ok(polls >= 3, "the wiretap sees no polls");
});
