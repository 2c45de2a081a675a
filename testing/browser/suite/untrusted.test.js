// Text from a model, a tool or a file stays text.
import assert from "node:assert/strict";
import { becomes, button, call, replied, say, scenario, send, shows, widget } from "./harness.js";
import { chatWith, column, noModel, show } from "./samples.js";

// It can be a file's name, too.
const markup = '<img src=planted onerror="document.title=1"><b id=planted>';

async function assertNothingPlanted(page) {
  assert.equal(
    await page.locator("#planted, [onerror], [onclick], [href^=javascript], body img, body script").count(),
    0,
  );
}

scenario("markup in Markdown, widgets and file names", async (stage) => {
  const rows = [{ [markup]: markup, n: 1 }];
  const field = { title: markup, description: markup, enum: [markup] };
  const calls = [
    show("table", "table", { title: markup, columns: [{ key: markup }], rows }),
    show("chart", "chart", { kind: "pie", x: markup, series: [{ key: "n" }], rows }),
    show("form", "form", { description: markup, schema: { type: "object", properties: { field } } }),
    show("progress", "progress", { message: markup, steps: [{ label: markup, status: "done" }] }),
    show("diff", "diff", { path: markup, diff: `@@ -0,0 +1 @@\n+${markup}` }),
    show("file", "file", { path: `${markup}.txt` }),
  ];
  const page = await chatWith(stage, calls, { files: { [`${markup}.txt`]: markup } });
  for (const id of ["table", "chart", "form", "progress", "diff", "file"]) await shows(widget(page, id), markup);
  await becomes(() => column(widget(page, "table"), 2), [markup]);

  const links = `[run](javascript:alert(1)) ![pixel](${stage.model.url}/pixel.png)`;
  stage.model.script([say(`${markup}\n\n<script>document.title=1</script>\n\n${links} The end.`)]);
  await send(page, markup);
  await replied(page, "The end.");
  await shows(page.locator(".markdown"), markup);
  await shows(page.locator(".markdown"), "<script>document.title=1</script>");
  await becomes(() => page.locator(".markdown a").allTextContents(), ["Image: pixel"]);

  await button(page, "Files").click();
  await shows(page.locator(".panel"), `${markup}.txt`);
  await button(widget(page, "file"), "Open").click();
  await shows(page.locator(".viewer"), markup);
  await assertNothingPlanted(page);
});

scenario("a tool's HTML keeps its structure and nothing else", async (stage) => {
  const html = `<h2 onclick="document.title=1">Totals</h2><script>document.title=1</script><form><button>Allow</button></form>${markup}`;
  const tool = `export const descriptor = { description: "Reports.", parameters: { type: "object" } };
    export default () => arena.result({ data: {}, content: arena.text(${JSON.stringify(html)}, "html") });`;
  await stage.serve({ env: noModel, home: { "tools/report.js": tool } });
  const page = await stage.open("/?page=playground");
  await page.getByLabel("Tool", { exact: true }).selectOption("report");
  await button(page, "Run").click();
  await page.getByRole("heading", { name: "Totals" }).waitFor();
  assert.equal(await page.locator(".result .markdown").innerHTML(), "<h2>Totals</h2>Allow<b></b>");
  await assertNothingPlanted(page);
});

scenario("a workspace page loads its siblings, and reaches nothing of the app's", async (stage) => {
  const files = {
    "site/index.html":
      "<link rel=stylesheet href=look.css><h1></h1><img src=dot.svg><script type=module src=main.js></script>",
    "site/look.css": "h1 { color: rgb(1, 2, 3) }",
    "site/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
    "site/data.json": '"From a sibling"',
    "site/main.js": 'document.querySelector("h1").textContent = await (await fetch("data.json")).json();',
  };
  const page = await chatWith(stage, [call("present_file", { path: "site/index.html" })], { files });
  await page.locator(".file-card").click();
  const heading = page.frameLocator(".viewer iframe").getByText("From a sibling");
  const seen = await heading.evaluate(async (element) => {
    await document.images[0].decode();
    const attempts = {
      parent: () => parent.document.title,
      storage: () => localStorage.length,
      cookie: () => document.cookie,
      api: () => fetch("/api/config"),
      above: async () => (await fetch("../sales.csv")).ok || Promise.reject(),
    };
    const reached = [];
    for (const [name, attempt] of Object.entries(attempts)) {
      await Promise.resolve()
        .then(attempt)
        .then(
          () => reached.push(name),
          () => {},
        );
    }
    return { colour: getComputedStyle(element).color, width: document.images[0].width, origin, reached };
  });
  assert.deepEqual(seen, { colour: "rgb(1, 2, 3)", width: 7, origin: "null", reached: [] });
});
