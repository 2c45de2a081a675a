// A client's whole job in a Git repository. How a person approves is left to the caller.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const languageServers = fileURLToPath(new URL("../../langservers/node_modules", import.meta.url));
const report = Array.from({ length: 80_000 }, (_, i) => `第${i}行：汉字、かな、한글と😀\n`).join("");

/** `approve(id, command)` allows the request of that id, which must show the command. */
export async function doTheJob(world, version, approve) {
  await world.write(world.workspace, {
    "AGENTS.md": "Prices are in cents.",
    "tsconfig.json": '{"compilerOptions": {"strict": true, "lib": ["es5"]}}',
    "src/price.ts": "export const price: number = 100;\n",
    "src/label.ts": 'import { price } from "./price";\nexport const label: string = String(price);\n',
    "report.txt": report,
  });
  const git = (...args) => execFileSync("git", args, { cwd: world.workspace, env: { PATH: process.env.PATH } });
  git("init", "-qb", "main");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Start");
  const PATH = join(languageServers, ".bin") + delimiter + process.env.PATH;
  await world.serve({ PATH, ARENA_SANDBOX_READ: languageServers });
  const client = await world.connect({ version });

  const briefing = await client.call("get_task_briefing");
  assert.deepEqual([briefing.workspace, briefing.shell, briefing.git.branch], [world.workspace, "bash", "main"]);
  assert.match(briefing.instructions, /Prices are in cents/);
  await client.call("todo", { action: "create", items: ["Simplify the label"] });

  const found = await client.call("search_files", { pattern: "String\\(price\\)" });
  assert.match(JSON.stringify(found), /src\/label\.ts/);
  const path = "src/label.ts";
  const { hash } = await client.call("read_file", { path });
  await client.call("edit_file", { path, old_text: "String(price)", new_text: "price", expected_hash: hash });
  assert.match(await readFile(join(world.workspace, path), "utf8"), /string = price;/);
  assert.match((await client.call("git_diff")).diff, /^\+export const label: string = price;$/m);

  const { diagnostics } = await client.call("lsp_diagnostics", { path });
  assert.deepEqual(
    diagnostics.map(({ line, code }) => [line, code]),
    [[2, "2322"]],
  );
  const mend = { path, old_text: "label: string", new_text: "label: number" };
  await client.refuses("edit_file", { ...mend, expected_hash: hash }, /changed.*read/is);
  await client.call("edit_file", mend);
  assert.deepEqual((await client.call("lsp_diagnostics", { path })).diagnostics, []);

  const command = "cat report.txt";
  const approval_id = await client.ask("run_command", { command });
  await approve(approval_id, command);
  const output = await client.readAll(await client.call("run_command", { command, approval_id }));
  assert.ok(Buffer.byteLength(report) > 3_000_000);
  assert.ok(output === report, "the pages are not the output");

  await client.call("report_progress", { message: "The label is a number." });
  const later = await (await world.connect({ version })).call("get_task_briefing");
  assert.deepEqual(
    [later.todos[0].text, later.progress[0].message, later.git.changes[0].path],
    ["Simplify the label", "The label is a number.", path],
  );
  const audited = (await world.audit()).find(({ name }) => name === "run_command");
  assert.deepEqual([audited.origin, audited.answeredBy], [{ kind: "gateway", id: "suite" }, "operator"]);
}
