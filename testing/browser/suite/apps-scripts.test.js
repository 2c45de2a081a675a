// The views of script tools, and how a view fails.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { chatWith, frameOf, serveViews, viewOf } from "./apps.js";
import { button, call, replied, say, scenario, send, shows, widget } from "./harness.js";

const tool = (view, viewOptions = {}) => `
  export const descriptor = {
    description: "Shows a count.",
    hints: { readOnly: true },
    parameters: { type: "object", properties: { count: { type: "integer" } } },
    widgets: [{ name: "counter", tools: ["counter"], ...${JSON.stringify({ view, viewOptions })} }],
  };
  export default async ({ count }) => arena.result({ data: { count }, content: arena.widget("c", "counter", { count }) });`;

async function start(stage, source, env) {
  await serveViews(stage, { home: { "tools/counter.js": source }, env });
  const { session, page } = await chatWith(stage, "counter");
  stage.model.script([call("counter", { count: 1 })], [say("Shown.")]);
  await send(page, "Count");
  await replied(page, "Shown.");
  return { session, page };
}

/** A server on loopback that answers anyone with a page, and keeps the paths that it was asked for. */
async function listen(stage, page = "reached") {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    response
      .writeHead(200, { "access-control-allow-origin": "*", "content-type": "text/html", connection: "close" })
      .end(page);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  stage.origins.add(origin);
  return { origin, paths };
}

const counter = `<form><button></button></form><script>
  const button = document.querySelector("button");
  arena.onProps(({ count }, state) => (button.textContent = count + " after " + (state?.clicks ?? 0)));
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    await arena.setState({ clicks: (arena.state?.clicks ?? 0) + 1 });
    await arena.setContext(await arena.callTool("counter", { count: arena.props.count + 1 }));
    button.disabled = true;
  };
</script>`;

scenario("a script's view calls its tool, and works in the app and in a host's page", async (stage) => {
  const host = await listen(stage, '<html lang="zh"><arena-widgets></arena-widgets>');
  const { session, page } = await start(stage, tool(counter, { displayModes: ["fullscreen"] }), {
    ARENA_ALLOWED_ORIGINS: host.origin,
  });
  await button(viewOf(page), "1 after 0").click();
  await viewOf(page).locator("button:disabled", { hasText: "2 after 1" }).waitFor();
  const [{ state, context }] = await session.widgets.load();
  assert.deepEqual({ state, context }, { state: { clicks: 1 }, context: { count: 2 } });

  await page.reload();
  await button(viewOf(page), "2 after 1").waitFor();

  const embedded = await stage.open(host.origin);
  await embedded.evaluate(
    async ([baseUrl, credentials]) => {
      const [{ ArenaClient }] = await Promise.all([import(`${baseUrl}/sdk.js`), import(`${baseUrl}/widgets.js`)]);
      document.querySelector("arena-widgets").session = new ArenaClient({ baseUrl }).sessions.resume(credentials);
    },
    [stage.url, session.credentials],
  );
  await button(embedded, "全屏").click();
  await button(viewOf(embedded), "2 after 1").click();
  await shows(viewOf(page), /^3 after/);
});

scenario("a view reaches only the addresses that it declared, and the user sees what was blocked", async (stage) => {
  const [declared, other] = [await listen(stage), await listen(stage)];
  const { page } = await start(stage, tool("<p>Ready</p>", { connectDomains: [declared.origin, "*"] }));
  const frame = await frameOf(page);
  const get = (url) => frame.evaluate((url) => fetch(url).then((reply) => reply.text(), String), url);
  assert.equal(await get(declared.origin), "reached");
  assert.match(await get(other.origin), /TypeError/);
  await shows(widget(page, "c"), `The view was kept from ${other.origin}`);
  await shows(widget(page, "c"), "[counter widget c]");

  await frame.evaluate((url) => void setTimeout(() => location.assign(url)), other.origin);
  await shows(widget(page, "c"), "Its view left its page.");
  assert.deepEqual(other.paths, []);
});

scenario("a view that never shakes hands gives way to its text, with the likely cause", async (stage) => {
  const library = await listen(stage);
  const silence = `<script>addEventListener("DOMContentLoaded", (e) => e.stopImmediatePropagation(), true)</script>`;
  const { page } = await start(stage, tool(`<script src="${library.origin}/lib.js"></script>${silence}`));
  await shows(
    widget(page, "c"),
    `did not complete the handshake within 10 seconds. The view was kept from ${library.origin}`,
  );
  await shows(widget(page, "c"), "[counter widget c]");
  assert.deepEqual([await page.locator("iframe").count(), library.paths], [0, []]);
});

scenario("a view origin that leads elsewhere is named", async (stage) => {
  const { origin } = await listen(stage);
  const { page } = await start(stage, tool(counter), { ARENA_VIEW_ORIGIN: origin });
  await shows(widget(page, "c"), `could not be loaded from ${origin}`);
});
