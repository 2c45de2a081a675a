// Another host, made of the official bridge, draws what the gateway serves.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, afterEach, before } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "../../browser/node_modules/playwright-core/index.mjs";
import { scenario } from "./world.js";

const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const published = (name) => ({
  command: process.execPath,
  args: [path(`../../mcpservers/node_modules/@modelcontextprotocol/${name}/dist/index.js`), "--stdio"],
});
let browser;

before(async () => {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  browser = await chromium.launch({ executablePath: process.env.ARENA_TEST_CHROMIUM, args });
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
after(() => browser?.close());

/** Calls a tool and shows its view under the protocol's default CSP. `nextCall` waits for one by the view. */
async function show(client, name, args = {}) {
  const { tools } = await client.listTools();
  const uri = tools.find((tool) => tool.name === name)._meta?.ui.resourceUri;
  assert.ok(uri, `${name} has no view; for the built-in one, build server/web`);
  const [{ text: html }] = (await client.readResource({ uri })).contents;
  const result = await client.callTool({ name, arguments: args });
  const page = await browser.newPage();
  const waiting = {};
  await page.exposeFunction("tell", (kind, params) => waiting[kind]?.(params));
  await page.exposeFunction("callTool", async (params) => {
    assert.ok(tools.some((tool) => tool.name === params.name));
    const reply = await client.callTool(params);
    waiting.call?.({ name: params.name, reply });
    return reply;
  });
  await page.addScriptTag({ path: process.env.ARENA_TEST_BRIDGE });
  await page.evaluate(
    async ({ html, args, result }) => {
      const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
      const frame = Object.assign(document.createElement("iframe"), { width: 800, height: 600 });
      frame.sandbox = "allow-scripts allow-forms";
      document.body.append(frame);
      const bridge = new apps.AppBridge(
        null,
        { name: "other", version: "1" },
        { serverTools: {}, message: {}, updateModelContext: {} },
      );
      bridge.oncalltool = callTool;
      bridge.onmessage = (params) => tell("message", params).then(() => ({}));
      bridge.onupdatemodelcontext = (params) => tell("context", params).then(() => ({}));
      bridge.oninitialized = () => bridge.sendToolInput({ arguments: args }).then(() => bridge.sendToolResult(result));
      await bridge.connect(new apps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
      frame.srcdoc = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${policy}">${html}`;
    },
    { html, args, result },
  );
  const next = (kind) => () => new Promise((resolve) => Object.assign(waiting, { [kind]: resolve }));
  return {
    uri,
    view: page.frameLocator("iframe"),
    nextCall: next("call"),
    nextMessage: next("message"),
    nextContext: next("context"),
  };
}

scenario("upstream apps call their own server's tools", async (world) => {
  const clock = published("server-basic-vanillajs");
  const mcpServers = { east: clock, "west.2": clock, monitor: published("server-system-monitor") };
  await world.write(world.home, { "mcp.json": JSON.stringify({ mcpServers }) });
  Object.assign(world.env, { ARENA_REQUIRE_APPROVAL: "false", ARENA_MCP_WAIT: "60s" });
  const client = await world.connect({ capabilities, stdio: true });
  await assert.rejects(client.callTool({ name: "get-time" }), /several servers/);

  const west = await show(client, "mcp_west.2_get-time");
  assert.equal(west.uri, "ui://west~2E2/get-time/mcp-app.html");
  const [asked] = await Promise.all([west.nextCall(), west.view.getByRole("button", { name: /time/i }).click()]);
  assert.equal(asked.name, "mcp_west.2_get-time");
  await west.view.getByText(asked.reply.structuredContent.time).waitFor();

  const poll = (await client.listTools()).tools.find(({ name }) => name === "mcp_monitor_poll-system-stats");
  assert.equal(poll.annotations.destructiveHint, true, "its server has not said otherwise");
  await client.refuses("mcp_monitor_poll-system-stats", {}, /serves a view/);
  const polled = await (await show(client, "mcp_monitor_get-system-info")).nextCall();
  assert.deepEqual([polled.name, polled.reply.isError ?? false], ["mcp_monitor_poll-system-stats", false]);
});

scenario("a script's view and the built-in widgets render", async (world) => {
  const source = (name) => readFile(path(`../../../executor/script/testdata/${name}`), "utf8");
  await world.write(world.home, {
    "tools/counter.ts": (await source("counter.ts")).replace("data: { count }", "data: { stored: true }"),
    "tools/counter.html": await source("counter.html"),
  });
  await world.write(world.workspace, { "sales.csv": "region,total\n北方,12\nSouth,30\n" });
  await world.serve();
  const client = await world.connect({ capabilities });
  const counter = await show(client, "counter", { count: 41 });
  const clicked = [counter.nextCall(), counter.nextContext(), counter.view.getByRole("button", { name: "41" }).click()];
  assert.deepEqual((await Promise.all(clicked))[0].reply.structuredContent, { stored: true });

  const widget = (widgetType, props) => show(client, "show_widget", { widgetId: widgetType, widgetType, props });
  await (await widget("table", { source: { path: "sales.csv" } })).view.getByText("北方").waitFor();
  const chart = { kind: "bar", x: "region", series: [{ key: "total" }], source: { path: "sales.csv" } };
  await (await widget("chart", chart)).view.locator("canvas").waitFor();
  const form = await widget("form", { schema: { type: "object", properties: { city: { type: "string" } } } });
  await form.view.getByRole("textbox").fill("Oslo");
  const [told] = await Promise.all([form.nextMessage(), form.view.getByRole("button", { name: "Submit" }).click()]);
  assert.match(told.content[0].text, /"city":"Oslo"/);
});
