// The unmodified DaemonClient of @qwen-code/sdk, against the binary.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import "./daemon-turns.js";
import "./daemon-sessions.js";
import { call, say } from "./model.js";
import { scenario } from "./world.js";

scenario("the example of the manual", async (world) => {
  await world.serve();
  world.model.script([call("write_file", { path: "hello.txt", content: "Hello" })], [say("Written.")]);
  const [, code] = /^```js\n([\s\S]*?)^```/m.exec(await readFile("../../docs/daemon.md", "utf8"));
  const program = code.replace("http://127.0.0.1:4170", world.url);
  assert.notEqual(program, code);
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", program], {
    timeout: 30_000,
  });
  assert.match(stdout, /^Allowing write_file: hello\.txt\nWritten\./);
  assert.equal(await readFile(`${world.workspace}/hello.txt`, "utf8"), "Hello");
});
