// A widget's life, and each type's behaviour.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { becomes, button, call, gate, replied, saved, say, scenario, send, shows, widget } from "./harness.js";
import * as samples from "./samples.js";

const { chatWith, column, news, salesTable, show } = samples;

scenario("a widget mounts, updates in place, calls a tool, tells the model and unmounts", async (stage) => {
  const page = await chatWith(stage, [salesTable], { home: samples.askFor("reload_widget") });
  const [table, session] = [widget(page, "sales"), await stage.sessionOf(page)];
  await saved(page, "context", () => table.getByLabel("Select row 3").check());
  const grid = await table.locator("table").elementHandle();

  stage.model.script([samples.replace("sales", "/title", "Spring sales")], [say("Renamed.")]);
  await send(page, "Rename it");
  await replied(page, "Renamed.");
  await shows(table, "Spring sales");
  assert.ok(await grid.evaluate((element) => element.isConnected), "the same table is still there");
  await becomes(() => page.locator("arena-widget").count(), 1);
  assert.match(JSON.stringify(stage.model.requests.at(-2).slice(-2)), /selectedRows.*March/);

  await writeFile(join(stage.workspaceOf(session), "sales.csv"), `${samples.salesCsv}May,1,2,3\n`);
  const approval = page.getByRole("region", { name: "Approval needed: reload_widget" });
  await button(table, "Reload from file").click();
  await shows(approval, "A widget · sales");
  await becomes(() => table.getByText("Approval needed").count(), 0, "it is drawn outside the widget");
  await button(approval, "Deny").click();
  await shows(table.getByRole("alert"), "was not approved");
  await approval.waitFor({ state: "detached" });
  assert.equal((await column(table, 2)).length, 4);
  await button(table, "Reload from file").click();
  await button(approval, "Allow").click();
  await shows(table, "5 rows");

  await button(table, "Inspect widget").click();
  const inspector = page.getByRole("complementary", { name: "Widget inspector" });
  await shows(inspector, /Revision \d+, step 1/);
  await button(inspector, "Revoke grant").click();
  await button(table, "Reload from file").waitFor({ state: "hidden" });
  await assert.rejects(session.widgets.callTool("sales", "reload_widget", { widgetId: "sales" }), { status: 403 });

  stage.model.script([call("unmount_widget", { widgetId: "sales" })], [say("Gone.")]);
  await send(page, "Remove it");
  await replied(page, "Gone.");
  await shows(page.getByRole("main"), /The widget .* was closed/);
  await becomes(() => page.locator("arena-widget").count(), 0);
  await assert.rejects(session.widgets.callTool("sales", "reload_widget", { widgetId: "sales" }), { status: 404 });
});

scenario("a table of 50,000 rows scrolls, sorts, filters and exports with few elements", async (stage) => {
  const lines = Array.from({ length: 50_000 }, (_, i) => `item ${i},${(i * 7) % 50_000}`);
  const page = await chatWith(stage, [salesTable], { files: { "sales.csv": `name,count\n${lines.join("\n")}` } });
  const table = widget(page, "sales");
  await shows(table, "50,000 rows");
  await table.locator(".grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  const last = await table.getByRole("cell", { name: "item 49999" }).boundingBox();
  const grid = await table.locator(".grid").boundingBox();
  assert.ok(Math.abs(last.y + last.height - grid.y - grid.height) < 2, "the last row is at the bottom");
  assert.ok((await table.locator("*").count()) < 250);

  await button(table, "count").click();
  assert.deepEqual((await column(table, 3)).slice(0, 3), ["0", "1", "2"]);
  await button(table, "count").click();
  assert.deepEqual((await column(table, 3)).slice(0, 2), ["49999", "49998"]);
  await table.getByLabel("Select the rows shown").click();
  await shows(table, "At most 5,000 rows");
  await table.getByRole("searchbox").fill("ITEM 12345");
  await shows(table, "2 of 50,000 rows");
  assert.equal(await exported(page, table), "\ufeffname,count\r\nitem 12345,36415\r\nitem 30335,12345\r\n");
});

scenario("an exported cell cannot become a formula", async (stage) => {
  const cells = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1", "a;=1", 'say "hi", then', -5];
  const props = { columns: [{ key: "a", label: "=head" }], rows: cells.map((a) => ({ a })) };
  const page = await chatWith(stage, [show("t", "table", props)]);
  const lines = [
    "\ufeff'=head",
    "'=1+1",
    "'+1+1",
    "'-1+1",
    "'@SUM(A1)",
    "' =1",
    `"a;'=1"`,
    '"say ""hi"", then"',
    "-5",
    "",
  ];
  assert.deepEqual((await exported(page, widget(page, "t"))).split("\r\n"), lines);
});

const exported = (page, table) => downloaded(page, button(table, "Export CSV"));

async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return (await buffer(await download.createReadStream())).toString();
}

scenario("a form is checked, and its values reach the model, also from the last step of a turn", async (stage) => {
  await stage.serve();
  const lastWords = gate();
  stage.model.script([samples.orderForm], [say("Fill it in."), lastWords], [say("Ordered.")], [say("Changed.")]);
  const page = await stage.open();
  await send(page, "I need stock");
  await shows(page, "Fill it in.");
  const form = widget(page, "order");
  await form.getByLabel("Item").fill("Tea");
  await form.getByLabel("Count").fill("0");
  await button(form, "Submit").click();
  await becomes(() => form.getByLabel("Count").getAttribute("aria-invalid"), "true");
  await form.getByLabel("Count").fill("3");
  await form.getByLabel("Speed").selectOption("express");
  await form.getByLabel("Friday").check();
  await button(form, "Add").click();
  await page.keyboard.type("green");
  await form.getByLabel("Gift wrap").check();
  await button(form, "Submit").click();
  await shows(form, "Submitted");
  lastWords.open();
  await replied(page, "Ordered.");
  const values = { item: "Tea", count: 3, speed: "express", days: ["Friday"], tags: ["green"], gift: true };
  for (const [name, value] of Object.entries(values)) {
    assert.ok(news(stage.model).includes(`"${name}":${JSON.stringify(value)}`), news(stage.model));
  }

  await form.getByLabel("Item").fill("Coffee");
  await form.getByLabel("Item").press("Enter");
  await replied(page, "Changed.");
  assert.match(news(stage.model), /"item":"Coffee"/);
});

scenario("progress and a chart follow their patches, a diff stays folded, and a file downloads", async (stage) => {
  const chart = show("chart", "chart", { kind: "bar", x: "x", series: [{ key: "y" }], rows: [{ x: "a", y: 1 }] });
  const edit = call("edit_file", { path: "sales.csv", old_text: "April", new_text: "May" });
  const page = await chatWith(stage, [
    samples.importProgress,
    chart,
    edit,
    show("file", "file", { path: "sales.csv" }),
  ]);
  const canvas = await page.locator("canvas").elementHandle();
  const picture = () => canvas.evaluate((element) => element.isConnected && element.toDataURL());
  const before = await picture();
  const patches = [samples.replace("import", "/value", 0.9), samples.replace("chart", "/rows/0/y", 750)];
  stage.model.script([samples.together(...patches)], [say("Patched.")]);
  await send(page, "Go on");
  await replied(page, "Patched.");
  await becomes(() => page.getByRole("progressbar").getAttribute("aria-valuenow"), "90");
  assert.ok(![false, before].includes(await picture()), "the same canvas has another picture");
  await becomes(() => column(widget(page, "chart"), 2), ["750"]);

  await saved(page, "state", () => page.locator(".tool summary").click());
  await page.reload();
  await page.locator(".tool details:not([open])").waitFor();
  assert.equal(
    await downloaded(page, button(widget(page, "file"), "Download")),
    samples.salesCsv.replace("April", "May"),
  );
});

scenario("the todo list follows its items, outlasts a reload and goes when cleared", async (stage) => {
  const page = await chatWith(stage, [call("todo", { action: "create", items: ["Read <b>it</b>", "Write"] })]);
  const list = widget(page, "todo-list");
  await shows(list, "0 / 2");
  await becomes(() => list.getByRole("listitem").allTextContents(), ["Read <b>it</b>", "Write"]);

  stage.model.script([call("todo", { action: "update", id: 1, status: "done" })], [say("Read.")]);
  await send(page, "Go on");
  await replied(page, "Read.");
  await shows(list, "1 / 2");
  await page.reload();
  await shows(list, "1 / 2");
  await becomes(() => list.getByRole("progressbar").getAttribute("aria-valuenow"), "50");
  await becomes(() => page.locator("arena-widget").count(), 1);

  stage.model.script([call("todo", { action: "clear" })], [say("Cleared.")]);
  await send(page, "Drop it");
  await list.waitFor({ state: "detached" });
});

scenario("a command's output shows while it runs", async (stage) => {
  await stage.serve();
  const command = String.raw`printf '\033[1mone\033[0m\n1%%\r99%%\n'; until [ -e go ]; do sleep 0.05; done; echo two`;
  stage.model.script([call("bash", { command })], [say("Built.")]);
  const page = await stage.open();
  await send(page, "Build");
  const log = page.locator("arena-widget .output");
  await log.getByText("99%").waitFor();
  await becomes(() => log.textContent(), "one\n99%\n");
  await writeFile(join(stage.workspaceOf(await stage.sessionOf(page)), "go"), "");
  await shows(page, "Exit code 0");
  await becomes(() => log.textContent(), "one\n99%\ntwo\n");
  await replied(page, "Built.");
});

scenario("a renderer that is missing, crashes or cannot load leaves text", async (stage) => {
  await stage.serve({ files: { "sales.csv": samples.salesCsv }, home: samples.gaugeTool });
  const calls = samples.together(call("gauge", {}), salesTable, samples.salesChart("bar"));
  stage.model.script([calls], [say("Three.")]);
  const page = await stage.open();
  await page.route("**/chart-*.js", (route) => route.abort());
  // The module that is loaded first defines the element, so its renderers are the ones that count.
  await page.evaluate(async () => {
    const { registerRenderer } = await import("/widgets.js");
    window.unregister = registerRenderer("table", () => JSON.parse("{"));
  });
  await send(page, "Show them");
  await replied(page, "Three.");
  await shows(widget(page, "tank"), "cannot draw a widget of the type “gauge”");
  await widget(page, "tank").getByText("Data", { exact: true }).click();
  await shows(widget(page, "tank"), '"level": 73');
  for (const id of ["sales", "bar"]) {
    await shows(widget(page, id), "could not be drawn");
    await shows(widget(page, id), "| March");
  }
  await page.evaluate(() => window.unregister());
  await shows(widget(page, "sales"), "4 rows");
});

scenario("a suspended widget says why, takes no change, and can be resumed or closed", async (stage) => {
  const page = await chatWith(stage, [salesTable]);
  const table = widget(page, "sales");
  const reason = await samples.suspend(await stage.sessionOf(page), "sales");
  assert.match(reason, /may not call list_files|calls a second/);
  await shows(table, `This widget is suspended. ${reason}`);
  await Promise.all([page.waitForResponse((reply) => reply.status() === 429), button(table, "Stores").click()]);
  await table.locator("[aria-sort]").waitFor({ state: "detached" });
  await button(table, "Resume").click();
  await table
    .getByRole("alert")
    .filter({ hasText: /suspended/ })
    .waitFor({ state: "hidden" });
  await saved(page, "state", () => button(table, "Stores").click());
  await becomes(() => column(table, 2), ["April", "February", "March", "January"]);
  await button(table, "Close widget").click();
  await shows(page, "The widget “Sales by month” was closed.");
});
