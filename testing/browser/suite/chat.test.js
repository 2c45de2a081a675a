import assert from "node:assert/strict";
import { forever, replied, say, scenario, send } from "./harness.js";

scenario("a reply can be stopped, and the chat goes on", async (stage) => {
  await stage.serve();
  stage.model.script([say("Once upon a time"), forever], [say("The end.")]);
  const page = await stage.open();
  await send(page, "Tell a story");
  await page.getByText("Once upon a time").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await replied(page, "Stopped");
  await stage.restart();
  await send(page, "Finish it");
  await replied(page, "The end.");
  assert.deepEqual(await page.locator(".prompt").allInnerTexts(), ["Tell a story", "Finish it"]);
});
