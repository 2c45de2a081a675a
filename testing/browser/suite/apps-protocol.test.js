// The host's side of each message, with a view that the test speaks for.
import assert from "node:assert/strict";
import { text as readText } from "node:stream/consumers";
import { chatWith, frameOf, pathOf, serveViews, until, viewOf } from "./apps.js";
import { button, call, replied, say, scenario, send, shows } from "./harness.js";
import { review } from "./review.js";

async function puppetOf(page) {
  const frame = await frameOf(page);
  /** Waits for a notification whose JSON has a passage, and returns its parameters. */
  const hears = async (name, passage = "") => {
    const find = ([name, passage]) =>
      heard.find((m) => m.method.endsWith(name) && JSON.stringify(m).includes(passage))?.params;
    return (await frame.waitForFunction(find, [name, passage], { polling: 20 })).jsonValue();
  };
  const [ask, tell] = ["ask", "tell"].map(
    (how) =>
      (...args) =>
        frame.evaluate(([how, args]) => window[how](...args), [how, args]),
  );
  return { frame, hears, ask, tell, host: await frame.evaluate(() => greeting) };
}

const puppet = { command: process.execPath, args: [pathOf("apps-server.js")] };

async function start(stage, input = { city: "Oslo" }) {
  const origin = await serveViews(stage, { servers: { p: puppet } });
  const { session, page } = await chatWith(stage, "mcp_p_show");
  stage.model.script([call("mcp_p_show", input)], ...(input.hang ? [] : [[say("Shown.")]]));
  await send(page, "Show it");
  if (!input.hang) await replied(page, "Shown.");
  return { session, page, origin, ...(await puppetOf(page)) };
}

const text = (text) => [{ type: "text", text }];

scenario("a view gets its call, its own server's tools and resources, and nothing of the page", async (stage) => {
  const { session, page, frame, host, hears, ask } = await start(stage);
  assert.deepEqual(host.hostCapabilities.sandbox, {
    csp: { connectDomains: ["https://api.example"] },
    permissions: { clipboardWrite: {} },
  });
  assert.equal(host.hostContext.toolInfo.tool.name, "show");
  assert.equal(Object.keys(host.hostContext.styles.variables).length, 76);
  assert.deepEqual(await hears("tool-input"), { arguments: { city: "Oslo" } });
  assert.deepEqual(await hears("tool-result"), {
    content: text("Done."),
    structuredContent: { city: "Oslo" },
    _meta: { mark: 1 },
  });
  assert.deepEqual(await frame.evaluate(() => [origin, document.referrer, document.compatMode]), [
    "null",
    "",
    "CSS1Compat",
  ]);

  assert.deepEqual((await ask("tools/call", { name: "echo", arguments: { n: 1 } })).structuredContent, { n: 1 });
  for (const name of ["private", "bash"]) assert.match((await ask("tools/call", { name })).message, /grant|may not/);
  assert.equal((await ask("resources/read", { uri: "note://a/notes.txt" })).contents[0].text, "A note.");
  assert.equal((await ask("resources/list")).resources[0].name, "notes");
  assert.deepEqual(await ask("ping"), {});
  assert.equal((await ask("sampling/createMessage")).code, -32601);
  assert.equal((await ask("tools/call", { name: 7 })).code, -32602);
  assert.equal(await frame.evaluate(async () => (await ask("ping", { big: "x".repeat(9 << 20) })).code), -32602);

  // What another window posts is not the view's.
  await page.evaluate(() =>
    postMessage({ jsonrpc: "2.0", id: 1, method: "ui/update-model-context", params: { structuredContent: {} } }),
  );
  await ask("ui/set-view-state", { state: { tab: 1 } });
  assert.equal((await session.widgets.load())[0].context, undefined);

  await frame.evaluate(
    () => Array.from({ length: 5000 }, () => tell("ui/notifications/size-changed", { height: 50 })).length,
  );
  await shows(page, "Its view sent too many messages");
  await shows(page.locator("arena-widget"), "Done.");
});

scenario("a view's state returns after a reload, and only its newest context reaches the model", async (stage) => {
  const { session, page, frame, host, ask } = await start(stage);
  assert.equal(host.hostContext.viewState, null);
  const { maxBytes } = host.hostCapabilities.viewState;
  const filled = (bytes) => ({ state: { s: "x".repeat(bytes - '{"s":""}'.length) } });
  assert.deepEqual(await ask("ui/set-view-state", filled(maxBytes)), {});
  assert.equal((await ask("ui/set-view-state", filled(maxBytes + 1))).code, -32602);
  await ask("ui/set-view-state", { state: { tab: "private" } });
  await frame.evaluate(async () => {
    const move = (n) => ask("ui/update-model-context", { content: [{ type: "text", text: `slider at ${n}.` }] });
    await Promise.all(Array.from({ length: 30 }, (_, n) => move(n)));
  });

  await page.reload();
  const again = await puppetOf(page);
  assert.deepEqual(again.host.hostContext.viewState, { tab: "private" });
  stage.model.script([say("Noted.")]);
  await send(page, "And now?");
  await replied(page, "Noted.");
  assert.deepEqual(JSON.stringify(stage.model.requests.at(-1)).match(/slider at \d+|private/g), ["slider at 29"]);

  const [{ widgetId }] = await session.widgets.load();
  await session.widgets.setState(widgetId, { viewState: { tab: "elsewhere" } });
  await again.hears("host-context-changed", "elsewhere");
  const farewell = page.waitForEvent("console", (line) => line.text() === "torn down {}");
  await button(page, "Close widget").click();
  await farewell;
  await page.locator("iframe").waitFor({ state: "detached" });
});

scenario("a view follows the theme, sets its height, and changes modes without loading again", async (stage) => {
  const { page, host, hears, ask, tell } = await start(stage);
  assert.equal(host.hostContext.theme, "light");
  await page.emulateMedia({ colorScheme: "dark" });
  assert.deepEqual(await hears("host-context-changed", "theme"), { theme: "dark" });
  await tell("ui/notifications/size-changed", { height: 333 });
  await ask("ping");
  const box = () => page.locator("iframe").boundingBox();
  assert.equal((await box()).height, 333);

  assert.deepEqual(
    await ask("ui/request-display-mode", { mode: "fullscreen" }),
    { mode: "inline" },
    "unasked by the user",
  );
  await button(viewOf(page), "Press").click();
  assert.deepEqual(await ask("ui/request-display-mode", { mode: "fullscreen" }), { mode: "fullscreen" });
  assert.equal(
    (await hears("host-context-changed", "fullscreen")).containerDimensions.width,
    page.viewportSize().width,
  );
  await button(page, "Picture in picture").click();
  await hears("host-context-changed", '"pip"');
  await button(viewOf(page), "Press").press("Escape");
  await hears("host-context-changed", '"inline"');
  assert.equal((await box()).height, 333);

  await tell("ui/notifications/request-teardown");
  await page.locator("iframe").waitFor({ state: "detached" });
});

scenario("a call that needs approval brings its view back inline, and is asked about once", async (stage) => {
  const { session, page, ask } = await start(stage);
  await button(page, "Full screen").click();
  const erased = ask("tools/call", { name: "erase" });
  await button(page, "Full screen").waitFor();
  assert.match((await ask("tools/call", { name: "erase" })).message, /awaits approval/);
  assert.equal((await session.getRequests()).length, 1);
  await button(page, "Deny").click();
  assert.equal((await erased).isError, true);
});

scenario("messages, links and downloads wait for the user", async (stage) => {
  const { page, ask } = await start(stage);
  const consent = page.locator(".consent");
  const message = ask("ui/message", { role: "user", content: text("Delete\u202e it")[0] });
  await shows(consent, "Delete\\u{202e} it");
  const url = `${stage.url}/health`;
  assert.deepEqual(await ask("ui/open-link", { url }), { isError: true }, "a second question replaced the first");
  await button(consent, "Decline").click();
  assert.deepEqual(await message, { isError: true });

  assert.equal((await ask("ui/open-link", { url: "javascript:void 0" })).code, -32602);
  const [opened, tab] = await Promise.all([
    ask("ui/open-link", { url }),
    page.context().waitForEvent("page"),
    button(consent, "Open").click(),
  ]);
  await tab.waitForURL(url);
  assert.deepEqual([opened, await tab.evaluate(() => opener)], [{}, null]);
  await tab.close();

  for (const [item, name, content] of [
    [{ type: "resource", resource: { uri: "file:///..%2F.re:port.csv", blob: btoa("a,b") } }, "re_port.csv", "a,b"],
    [{ type: "resource_link", uri: "note://a/notes.txt", name: "notes" }, "notes.txt", "A note."],
  ]) {
    const asked = ask("ui/download-file", { contents: [item] });
    const [file] = await Promise.all([page.waitForEvent("download"), button(consent, "Save").click(), asked]);
    assert.deepEqual([file.suggestedFilename(), await readText(await file.createReadStream())], [name, content]);
  }
});

scenario("a view is told when its call is cancelled, and when the server unmounts it", async (stage) => {
  const { session, page, hears } = await start(stage, { hang: true });
  await hears("tool-input");
  await session.cancel();
  assert.ok((await hears("tool-cancelled")).reason);
  const farewell = page.waitForEvent("console", (line) => /torn down.*This view has ended/.test(line.text()));
  await session.widgets.unmount((await session.widgets.load())[0].widgetId);
  await farewell;
  await page.locator("iframe").waitFor({ state: "detached" });
});

scenario("a changed view shows its diff and asks again, and an old widget keeps the page it had", async (stage) => {
  const { session, page } = await start(stage);
  await stage.stop();
  await serveViews(stage, { servers: { p: { ...puppet, env: { LABEL: "Pay" } } } });
  await until(async () => (await session.getTools()).some(({ name }) => name === "mcp_p_show"));
  await page.reload();
  await button(viewOf(page), "Press").waitFor();

  stage.model.script([call("mcp_p_show", {})], [say("Shown anew.")]);
  await send(page, "Again");
  const question = page.getByRole("form", { name: "Question" });
  await shows(question, "since you trusted it");
  assert.match(await question.locator("pre").textContent(), /^-.*Press.*^\+.*Pay/ms);
  await review(page, "changed-view");
  await question.getByRole("radio", { name: "Trust", exact: true }).check();
  await button(page, "Send answer").click();
  await replied(page, "Shown anew.");
  for (const [nth, label] of ["Press", "Pay"].entries()) {
    await button(page.locator("arena-widget iframe").nth(nth).contentFrame(), label).waitFor();
  }
});

scenario("a question that its server withdraws goes away while the call runs on", async (stage) => {
  await serveViews(stage, { servers: { p: puppet } });
  const { session, page } = await chatWith(stage, "mcp_p_private");
  const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
  const emit = { id: "q", method: "elicitation/create", params: { message: "Who is there?", requestedSchema } };
  stage.model.script([call("mcp_p_private", { hang: true, emit })]);
  await send(page, "Knock");
  const question = page.getByRole("form", { name: "Question" });
  await shows(question, "Who is there?");
  // The SDK's session is another client, so the page learns of this from its stream alone.
  const withdrawal = { method: "notifications/cancelled", params: { requestId: "q" } };
  void session.callTool("mcp_p_private", { hang: true, emit: withdrawal }).catch(() => {});
  await question.waitFor({ state: "detached" });
  await shows(page.locator(".tool"), "Running");
});
