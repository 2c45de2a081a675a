// What the AG-UI and AI SDK suites share.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { call } from "./model.js";

export const showTable = (rows) =>
  call("show_widget", { widgetId: "t", widgetType: "table", props: { columns: [{ key: "n" }], rows } });
export const addRow = (n) =>
  call("patch_widget", { widgetId: "t", patch: [{ op: "add", path: "/rows/-", value: { n } }] });
export const unmountTable = () => call("unmount_widget", { widgetId: "t" });

/** The network needs approval, whether or not the machine has a sandbox. */
export const guarded = { command: "echo ran >> runs.txt; cat runs.txt", network: true };
export const plain = { answers: [{ questionId: "style", optionId: "plain" }] };
export const cityParameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
export const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** Makes calls those of one reply. */
export const together = (...calls) =>
  calls.map(({ tool_calls: [one] }, index) => ({ tool_calls: [{ ...one, index }] }));

/** Returns the results that the model had in its last request. */
export const resultsSeen = (world) =>
  world.model.requests
    .at(-1)
    .filter(({ role }) => role === "tool")
    .map(({ content }) => JSON.parse(content));

/** Opens the server's only session as the web app does. */
export async function watch(client) {
  const { sessions } = await client.sessions.list();
  assert.equal(sessions.length, 1);
  return client.sessions.open(sessions[0].sessionId);
}

/** Runs the first JavaScript example of a page of the manual, and returns what it printed. */
export async function runExample(page, world) {
  const [, code] = /^```js\n([\s\S]*?)^```/m.exec(await readFile(`../../docs/${page}`, "utf8"));
  const args = ["--input-type=module", "-e", code.replaceAll("http://127.0.0.1:3000", world.url)];
  return (await promisify(execFile)(process.execPath, args)).stdout;
}
