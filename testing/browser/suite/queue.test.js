// Writing while a turn runs, summaries, and sessions that began elsewhere.
import assert from "node:assert/strict";
import { until } from "./apps.js";
import { becomes, button, call, forever, gate, replied, say, scenario, send, shows } from "./harness.js";
import { review } from "./review.js";
import { news } from "./samples.js";

const queueOf = (page) => page.getByRole("region", { name: "Waiting messages" });
const box = (page) => page.getByRole("textbox", { name: "Message" });

/** Sends a message with a key, and waits until it is shown as waiting. */
async function queue(page, text, key) {
  await box(page).fill(text);
  await box(page).press(key);
  await shows(queueOf(page), text);
  await page.locator(".composer .actions").waitFor({ state: "detached" });
}

scenario("typing during a turn steers it or follows it up, and can be taken back", async (stage) => {
  await stage.serve();
  const rest = gate();
  stage.model.script([say("Planning."), rest, call("list_files", {})], [say("In French.")], [say("Tested.")]);
  const page = await stage.open();
  await send(page, "Write it");
  await shows(page, "Planning.");
  await queue(page, "Then test it", "Alt+Enter");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "mots.txt", mimeType: "text/plain", buffer: Buffer.from("thé") });
  await queue(page, "Use French", "Enter");
  await queue(page, "A slip", "Enter");
  await page.reload();
  await button(page, "Take back: A slip").click();
  await button(page, "Steer").waitFor();
  await becomes(() => box(page).inputValue(), "A slip");
  await review(page, "queue");

  rest.open();
  await replied(page, "Tested.");
  await queueOf(page).waitFor({ state: "detached" });
  const shown = await page.locator(".prompt p, .reply > .markdown").allTextContents();
  assert.deepEqual(shown, ["Write it", "Planning.", "Use French", "In French.", "Then test it", "Tested."]);
  assert.match(JSON.stringify(stage.model.requests[1].at(-1)), /Use French/);
  assert.match(JSON.stringify(stage.model.requests[1]), /mots\.txt/);
  assert.doesNotMatch(JSON.stringify(stage.model.requests), /A slip/);
});

scenario("a stopped turn pauses what waits, can be continued, and the chat summarised", async (stage) => {
  await stage.serve();
  stage.model.script(
    [say("Half"), forever],
    [say("The rest.")],
    [say("Also done.")],
    [say("A story was told.")],
    [say("Yes.")],
  );
  const page = await stage.open();
  await send(page, "Tell a story");
  await shows(page, "Half");
  await box(page).fill("And a poem");
  await button(page, "Follow up").click();
  await shows(queueOf(page), "After the reply");
  await button(page, "Stop").click();
  await shows(queueOf(page), "Paused");
  await review(page, "paused");
  await button(page, "Continue").click();
  await replied(page, "The rest.");
  await button(page, "Send waiting messages").click();
  await replied(page, "Also done.");
  assert.match(news(stage.model), /And a poem/);
  await becomes(() => page.locator(".prompt").allTextContents(), ["Tell a story", "And a poem"]);

  await page.getByRole("button", { name: "Summarise the conversation" }).click();
  await button(page, "Earlier messages were summarised for the model").click();
  await shows(page, "A story was told.");
  await send(page, "Remember?");
  await replied(page, "Yes.");
  assert.match(JSON.stringify(stage.model.requests.at(-1)), /A story was told/);
});

scenario("the SDK gives a message a turn of its own, and clears the others", async (stage) => {
  await stage.serve();
  stage.model.script([forever], [say("Second.")]);
  const session = await stage.client.sessions.create();
  const page = await stage.open(`/agent/${session.id}`);
  await session.send({ input: "One" });
  await session.enqueue({ input: "Two", files: [{ name: "a.txt", data: new Blob(["a"]) }] });
  await session.followUp({ input: "Dropped" });
  await shows(queueOf(page), "Dropped");
  const texts = (messages) => messages.map(({ text }) => text);
  assert.deepEqual(texts(await session.clearQueue()), ["Dropped"]);
  assert.deepEqual(texts((await session.getStatus()).queue), ["Two"]);
  await until(() => stage.model.requests.length === 1);
  await session.cancel();
  await replied(page, "Second.");
  await button(page, "Open a.txt").waitFor();
  await becomes(() => queueOf(page).count(), 0);
});

scenario("the operator watches sessions of the terminal and of /query", async (stage) => {
  await stage.serve();
  const rest = gate();
  stage.model.script([say("Asked once.")], [say("From the terminal"), rest, say(", live.")]);
  await (await fetch(`${stage.url}/query?q=One+question`)).text();
  const terminal = stage.run("-p", "Look around");
  const page = await stage.open(await stage.signInLink);
  await page.getByRole("link", { name: "Works in a real folder Look around" }).click();
  await shows(page, "From the terminal");
  rest.open();
  await replied(page, "From the terminal, live.");
  assert.equal(await terminal, 0);

  const hidden = page.getByRole("link", { name: "One question" });
  await becomes(() => hidden.count(), 0);
  await button(page, "Include hidden sessions").click();
  await hidden.click();
  await replied(page, "Asked once.");
});
