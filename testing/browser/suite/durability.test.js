// A reload, a second tab and a restart each show the same chat, and run nothing again.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { becomes, button, call, forever, gate, replied, saved, say, scenario, send, shows, widget } from "./harness.js";
import { askFor, column, orderForm, salesChart, salesCsv, salesTable, together } from "./samples.js";

const countRun = () => call("bash", { command: "echo ran >> runs.txt" });
const runs = async (stage, page) => readFile(join(stage.workspaceOf(await stage.sessionOf(page)), "runs.txt"), "utf8");

/** Leaves a turn in the middle of its last step, with three widgets that have been used. */
async function midTurn(stage, ...rest) {
  await stage.serve({ files: { "sales.csv": salesCsv } });
  stage.model.script([together(countRun(), salesTable, salesChart("line"), orderForm)], [say("First half."), ...rest]);
  const page = await stage.open();
  await send(page, "Report");
  await shows(page, "First half.");
  await saved(page, "state", () => button(widget(page, "sales"), "Stores").click());
  await saved(page, "state", () => page.getByRole("searchbox").fill("ary"));
  await saved(page, "state", () => page.getByLabel("Select row 2").check());
  await saved(page, "state", () => button(widget(page, "line"), "Online").click());
  await saved(page, "state", () => page.getByLabel("Item").fill("Tea"));
  return page;
}

async function assertSame(page, reply) {
  await shows(page, reply);
  await shows(page, "2 of 4 rows · 1 selected");
  await widget(page, "line").getByRole("button", { name: "Online", pressed: false }).waitFor();
  await becomes(() => column(widget(page, "sales"), 2), ["February", "January"]);
  await becomes(() => page.getByLabel("Item").inputValue(), "Tea");
  await becomes(() => page.locator(".prompt").allTextContents(), ["Report"]);
  await becomes(() => page.locator(".reply .markdown").allTextContents(), [reply]);
  await becomes(() => page.locator(".tool-name").allTextContents(), ["bash", ...Array(3).fill("show_widget")]);
  await becomes(() => page.locator(".reply > arena-widget").count(), 3);
}

scenario("a reload and a second tab in the middle of a turn", async (stage) => {
  const rest = gate();
  const first = await midTurn(stage, rest, say(" Second half."));
  await first.reload();
  await assertSame(first, "First half.");
  const second = await first.context().newPage();
  await second.goto(first.url());
  await assertSame(second, "First half.");
  rest.open();
  for (const page of [first, second]) await assertSame(page, "First half. Second half.");

  await second.getByRole("searchbox").fill("");
  await shows(first, /^4 rows · 1 selected/);
  await button(widget(first, "line"), "Close widget").click();
  await widget(second, "line").waitFor({ state: "detached" });
  assert.equal(await runs(stage, first), "ran\n");
  assert.equal(stage.model.requests.length, 2);
});

scenario("a server that is killed in the middle of a turn", async (stage) => {
  const page = await midTurn(stage, forever);
  await stage.stop("SIGKILL");
  await shows(page, "Connection lost");
  await stage.restart();
  await replied(page, "The reply was interrupted.");
  await assertSame(page, "First half.");
  await page.reload();
  await assertSame(page, "First half.");

  stage.model.script([say("Second half.")]);
  await button(page, "Continue").click();
  await replied(page, "Second half.");
  await saved(page, "state", () => page.getByRole("searchbox").fill("March"));
  assert.equal(await runs(stage, page), "ran\n");
});

scenario("an approval outlasts a restart, and one tab answers for all", async (stage) => {
  await stage.serve({ home: askFor("bash") });
  stage.model.script([countRun()], [say("It ran.")]);
  const first = await stage.open();
  await send(first, "Run it");
  await button(first, "Allow").waitFor();
  await stage.restart("SIGKILL");
  const second = await stage.open(first.url());
  await button(second, "Allow").click();
  for (const page of [first, second]) {
    await replied(page, "It ran.");
    await button(page, "Allow").waitFor({ state: "detached" });
  }
  assert.equal(await runs(stage, first), "ran\n");
});
