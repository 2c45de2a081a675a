import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { becomes, button, call, forever, replied, say, scenario, send, shows, widget } from "./harness.js";
import { askFor, chatWith, news, noModel, salesCsv } from "./samples.js";

scenario("a reply can be stopped, and the chat goes on", async (stage) => {
  await stage.serve();
  stage.model.script([say("Once upon a time"), forever], [say("The end.")]);
  const page = await stage.open();
  await send(page, "Tell a story");
  await page.getByText("Once upon a time").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await replied(page, "Stopped");
  await send(page, "Finish it");
  await replied(page, "The end.");
  await becomes(() => page.locator(".prompt").allInnerTexts(), ["Tell a story", "Finish it"]);
});

scenario("picked and dropped files reach the workspace and the model", async (stage) => {
  await stage.serve();
  stage.model.script([call("read_file", { path: "uploads/notes.txt" })], [say("Read it.")]);
  const page = await stage.open();
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Buy tea") });
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["a,b"], "销售 1.csv"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await button(page, "Remove 销售 1.csv").waitFor();
  await send(page, "Look at these");
  await replied(page, "Read it.");
  assert.match(JSON.stringify(stage.model.requests[0].slice(1)), /notes\.txt.*销售/);
  assert.match(news(stage.model), /Buy tea/);
  await page.locator(".prompt").getByText("销售").click();
  await shows(page.locator(".viewer"), "a,b");
});

scenario("with no model, the playground runs a tool under the policy and shows its widget", async (stage) => {
  await stage.serve({ env: noModel, files: { "sales.csv": salesCsv }, home: askFor("show_widget") });
  const page = await stage.open("/?page=playground");
  await page.getByLabel("Tool", { exact: true }).selectOption("show_widget");
  await page.getByRole("textbox", { name: "widgetId" }).fill("sales");
  await page.getByRole("combobox", { name: "widgetType" }).selectOption("table");
  await page.getByRole("textbox", { name: "props" }).fill('{"source": {"path": "sales.csv"}}');
  await button(page, "中文").click(); // What was typed outlasts a change of language.
  await button(page, "运行").click();
  await button(page, "允许").click();
  await shows(widget(page, "sales"), "4 行");
});

scenario("a server with a token asks for it", async (stage) => {
  const token = "the-token-of-this-test-and-no-other";
  await stage.serve({ env: { ARENA_TOKEN: token } });
  stage.model.script([say("Welcome.")]);
  const page = await stage.open();
  await page.getByRole("textbox", { name: "API token" }).fill("wrong");
  await button(page, "Sign in").click();
  await shows(page, "not this server's token");
  await page.getByRole("textbox", { name: "API token" }).fill(token);
  await button(page, "Sign in").click();
  await send(page, "Hello");
  await replied(page, "Welcome.");
});

scenario("the first load is under 200 KB on the wire, without the charts", async (stage) => {
  await stage.serve();
  const page = await stage.open();
  await shows(page, "What shall we work on?");
  await page.waitForLoadState("networkidle");
  const loads = await page.evaluate(() =>
    ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type)).map((entry) => entry.toJSON()),
  );
  const bytes = loads.reduce((sum, { transferSize }) => sum + transferSize, 0);
  console.log(`first load: ${bytes} bytes in ${loads.length} requests`);
  assert.ok(loads.some(({ name, transferSize }) => /app-.*\.js/.test(name) && transferSize > 0));
  assert.ok(bytes < 200_000);
  assert.deepEqual(
    loads.filter(({ name }) => /chart|highlight|widgets/.test(name)),
    [],
  );
});

/** Has Chromium record a moment of sound or of moving picture, and returns the bytes. */
async function record(kind) {
  const canvas = document.createElement("canvas");
  const painting = setInterval(() => canvas.getContext("2d").fillRect(0, 0, 300 * Math.random(), 150), 20);
  const sound = new AudioContext().createMediaStreamDestination();
  const tone = sound.context.createOscillator();
  tone.connect(sound);
  tone.start();
  const recorder = new MediaRecorder(kind === "audio" ? sound.stream : canvas.captureStream());
  const pieces = [];
  recorder.ondataavailable = ({ data }) => data.size && pieces.push(data) === 2 && recorder.stop();
  recorder.start(50);
  await new Promise((resolve) => recorder.addEventListener("stop", resolve));
  clearInterval(painting);
  return [...new Uint8Array(await new Blob(pieces).arrayBuffer())];
}

scenario("the viewer shows images, audio, video, PDF and text, and offers the rest for download", async (stage) => {
  const page = await chatWith(stage, [call("list_files", {})], { files: { "blob.bin": "\0\x01" } });
  const folder = stage.workspaceOf(await stage.sessionOf(page));
  await writeFile(join(folder, "shot.png"), await page.screenshot());
  await writeFile(join(folder, "page.pdf"), await page.pdf());
  await writeFile(join(folder, "tone.opus"), Buffer.from(await page.evaluate(record, "audio")));
  await writeFile(join(folder, "clip.webm"), Buffer.from(await page.evaluate(record, "video")));
  await button(page, "Files").click();
  const view = async (name, isShown) => {
    await Promise.all([isShown(), button(page, name).click()]);
    await button(page, "Back").click();
  };
  const has = (tag, property) => () =>
    page.waitForFunction(
      ([tag, property]) => document.querySelector(`.viewer ${tag}`)?.[property] > 0,
      [tag, property],
    );
  await view("shot.png", has("img", "naturalWidth"));
  await view("tone.opus", has("audio", "readyState"));
  await view("clip.webm", has("video", "videoWidth"));
  await view("sales.csv", () => shows(page.locator(".viewer"), "January,18200"));
  await view("blob.bin", () => shows(page, "Download it instead"));
  const isFramedPdf = (reply) =>
    reply.request().isNavigationRequest() && reply.headers()["content-type"] === "application/pdf";
  await view("page.pdf", () => page.waitForResponse(isFramedPdf));
});
