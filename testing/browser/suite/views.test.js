// Visits every view in each look.
import assert from "node:assert/strict";
import { styleQuestion } from "../../interop/suite/world.js";
import { button, call, replied, saved, say, scenario, send, shows, think, widget } from "./harness.js";
import { review } from "./review.js";
import * as samples from "./samples.js";

const desktop = { width: 1200, height: 900 };

const files = {
  "sales.csv": samples.salesCsv,
  "notes.md": "# Plan\n\nShip in May.\nTell the stores.\n",
  "site/index.html": "<!doctype html><title>Report</title><h1>Spring report</h1><p>Online sales grew.</p>",
};

scenario("a chat with a table and a chart, and the inspector", async (stage) => {
  await stage.serve({ files });
  stage.model.script(
    [think("A chart shows this best."), samples.together(samples.salesTable, samples.salesChart("bar"))],
    [say("**Online** passed the stores in March, and is still growing.")],
  );
  const page = await stage.open("/", { viewport: { width: 1360, height: 1090 } });
  await shows(page, "What shall we work on?");
  await review(page, "welcome");
  await send(page, "How did sales go this spring?");
  await replied(page, "passed the stores");
  await widget(page, "bar").locator("canvas").waitFor();
  await review(page, "chat");
  await button(widget(page, "sales"), "Reload from file").click();
  await saved(page, "context", () => page.getByLabel("Select row 3").check());
  await button(widget(page, "sales"), "Inspect widget").click();
  await shows(page, '"selectedCount"');
  await review(page, "inspector");
});

scenario("an approval and a question", async (stage) => {
  await stage.serve({ files, home: samples.askFor("bash") });
  stage.model.script(
    [say("Like this query:\n\n```sql\nSELECT count(*) FROM sales;\n```"), call("bash", { command: "wc -l sales.csv" })],
    [call("ask_user", { questions: [styleQuestion] })],
    [say("Bold it is.")],
  );
  const page = await stage.open("/", { viewport: desktop });
  await send(page, "Count the rows");
  await button(page, "Allow").waitFor();
  await review(page, "approval");
  await button(page, "Allow").click();
  await page.getByRole("radio", { name: "Bold" }).check();
  await review(page, "question");
  await button(page, "Send answer").click();
  await replied(page, "Bold it is.");
  assert.match(samples.news(stage.model), /"selectedOptionId":"bold"/);
});

scenario("the file tree and the viewer", async (stage) => {
  const page = await samples.chatWith(stage, [call("present_file", { path: "notes.md" })], { files });
  await button(page, "Files").click();
  await button(page, "site").click();
  await button(page, "index.html").waitFor();
  await review(page, "files");
  await button(page, "index.html").click();
  await shows(page.frameLocator(".viewer iframe"), "Spring report");
  await review(page, "viewer");
});

scenario("the five kinds of chart", async (stage) => {
  await stage.serve({ files });
  stage.model.script([samples.together(...samples.chartKinds.map(samples.salesChart))], [say("Five charts.")]);
  const page = await stage.open("/", { viewport: { ...desktop, height: 2500 } });
  await send(page, "Chart it");
  await replied(page, "Five charts.");
  for (const kind of samples.chartKinds) {
    const canvas = await widget(page, kind).locator("canvas").elementHandle();
    // Some pixel has the green of the first series.
    await page.waitForFunction((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((red, i) => i % 4 === 0 && red < 40 && data[i + 1] > 150);
    }, canvas);
  }
  await review(page, "charts");
});

scenario("the other widgets", async (stage) => {
  await stage.serve({ files, home: samples.gaugeTool });
  const calls = [
    samples.orderForm,
    samples.importProgress,
    samples.show("notes", "file", { path: "notes.md" }),
    call("edit_file", { path: "notes.md", old_text: "May", new_text: "June" }),
    call("bash", { command: "echo building; sleep 0.7; echo failed >&2; exit 2" }),
    call("gauge", {}),
    samples.salesTable,
  ];
  stage.model.script([samples.together(...calls)], [say("All shown.")]);
  const page = await stage.open("/", { viewport: { ...desktop, height: 2500 } });
  await send(page, "Show them");
  await replied(page, "All shown.");
  await samples.suspend(await stage.sessionOf(page), "sales");
  await button(widget(page, "order"), "Add").click();
  await button(widget(page, "order"), "Submit").click();
  for (const text of [
    "Checking rows",
    "text/markdown",
    "+Ship in June.",
    "Exit code 2",
    "cannot draw",
    "is suspended",
  ]) {
    await shows(page.locator("arena-widget"), text);
  }
  const order = await page
    .locator(".reply > :is(.tool, arena-widget)")
    .evaluateAll((all) => all.map((one) => one.dataset.widgetId ?? "card"));
  assert.deepEqual(order.slice(0, 4), ["card", "order", "card", "import"], "each widget follows its own call");
  await review(page, "widgets");
});

scenario("set-up and the playground, with no model", async (stage) => {
  await stage.serve({ files, env: samples.noModel });
  const page = await stage.open("/", { viewport: desktop });
  await page.getByRole("heading", { name: "Connect a model" }).waitFor();
  await review(page, "setup");
  await page.getByRole("link", { name: "Run tools without a model" }).click();
  await page.getByLabel("Tool", { exact: true }).selectOption("read_file");
  await page.getByRole("textbox", { name: "path" }).fill("notes.md");
  await button(page, "Run").click();
  await shows(page.getByRole("region", { name: "Result" }), "Ship in May.");
  await review(page, "playground");
});
