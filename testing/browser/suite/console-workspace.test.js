// The console's pages about one workspace.
import assert from "node:assert/strict";
import { mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { commitAll, confirm, mcp, openConsole, region, visit } from "./console.js";
import { becomes, button, scenario, shows } from "./harness.js";
import { review } from "./review.js";

const link = (page, name) => page.getByRole("link", { name, exact: true });
const brief = (stage) => mcp(stage, "get_task_briefing");

scenario("a file keeps its form when edited, and a stale save loses nothing", async (stage) => {
  const files = { "src/你好 #1.txt": "\ufeffone\r\ntwo\r\nthree\r\nodd\nend", "README.md": "# Shop\n" };
  const page = await openConsole(stage, "Files", { files });
  const path = join(stage.workspace, "src/你好 #1.txt");
  await link(page, "src").waitFor();
  await review(page, "console-files");
  await link(page, "src").click();
  await link(page, "你好 #1.txt").click();
  const editor = page.getByRole("textbox");
  await editor.fill("one\n二\nmore\nthree\nodd\nend");
  await page.keyboard.press("Control+s");
  await shows(page, /^Saved$/);
  assert.equal(await readFile(path, "utf8"), "\ufeffone\r\n二\r\nmore\r\nthree\r\nodd\nend");

  await editor.fill("mine\n");
  await visit(page, "Overview");
  await writeFile(path, "theirs\n");
  await page.goBack();
  await button(page, "Save").click();
  await shows(page, "Nothing was saved");
  assert.deepEqual([await readFile(path, "utf8"), await editor.inputValue()], ["theirs\n", "mine\n"]);
  await page.getByText("The file as it is now").click();
  await shows(page, "theirs");
  await review(page, "console-editor");
  await button(page, "Replace it with my text").click();
  await shows(page, /^Saved$/);
  assert.equal(await readFile(path, "utf8"), "\ufeffmine\r\n");
});

scenario("files are created, guarded and compared", async (stage) => {
  const files = { "price.js": "export const price = 1;\n", ".env": "# secret", "old.txt": Buffer.from([0x63, 0xe9]) };
  const page = await openConsole(stage, "Files", { files });
  commitAll(stage.workspace);
  await button(page, "New file").click();
  await page.getByLabel("Name").fill("price.js");
  await button(page, "Create").click();
  await shows(page, "already has that name");
  await page.getByLabel("Name").fill("docs/new.md");
  await confirm(page, "Create");
  for (const text of ["first", "second"]) {
    await page.getByRole("textbox").fill(text);
    await button(page, "Save").click();
    await shows(page, /^Saved$/);
    assert.equal(await readFile(join(stage.workspace, "docs/new.md"), "utf8"), text);
  }

  await link(page, "workspace").click();
  await link(page, "old.txt").click();
  await shows(page, "would lose part of the file");
  assert.equal(await page.getByRole("textbox").isEditable(), false);
  await link(page, "workspace").click();
  await link(page, ".env").click();
  await button(region(page, "Approval needed: read_file"), "Allow").click();
  await becomes(() => page.getByRole("textbox").inputValue(), "# secret");

  await mcp(stage, "write_file", { path: "price.js", content: "export const price = 2;\n" });
  await visit(page, "Git");
  await shows(page, "On main");
  await becomes(() => page.locator(".added").textContent(), "+export const price = 2;\n");
  await review(page, "console-git");
  await button(page, "Staged").click();
  await shows(region(page, "Diff"), "No changes.");
  await page.getByText("Begin").click();
  await shows(page, "+export const price = 1;");
  await shows(page, "may hold secrets: .env");
});

scenario("workspaces are added, trusted, chosen and removed", async (stage) => {
  const page = await openConsole(stage, "Workspaces");
  const other = join(await realpath(stage.workspace), "..", "other");
  await button(page, "Add a workspace").click();
  await page.getByLabel("Folder", { exact: true }).fill(`"${other}"`);
  await button(page, "Add").click();
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await mkdir(other);
  await writeFile(join(other, "kept.txt"), "kept");
  await confirm(page, "Add");
  await shows(page, "Not trusted");
  await review(page, "console-workspaces");
  await button(page, "Make default: other").click();
  await button(page, "Make default: workspace").waitFor();
  assert.equal((await brief(stage)).code, "denied");
  await button(page, "Trust: other").click();
  await confirm(page, "Trust");
  assert.equal((await brief(stage)).workspace, other);
  await button(page, "Revoke trust: other").click();
  await confirm(page, "Revoke trust");
  assert.equal((await brief(stage)).code, "denied");

  await button(page, "Make default: workspace").click();
  await visit(page, "Files");
  await page.getByRole("combobox").selectOption({ label: "other" });
  await shows(page, "kept.txt");
  await visit(page, "Workspaces");
  await button(page, "Remove: other").click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await page.getByText(other).waitFor({ state: "detached" });
  assert.equal(await readFile(join(other, "kept.txt"), "utf8"), "kept");
});

scenario("todos and memories are shared with the client", async (stage) => {
  const page = await openConsole(stage, "Todos");
  for (const text of ["Find the rounding bug", "Write a test for it"]) {
    await page.getByLabel("New todo").fill(text);
    await page.keyboard.press("Enter");
    await button(page, `Delete: ${text}`).waitFor();
  }
  await button(page.getByRole("group", { name: "Find the rounding bug" }), "Done").click();
  await mcp(stage, "report_progress", { message: "Prices were rounded twice." });
  await shows(page, "rounded twice");
  await page.locator(".done").waitFor();
  await review(page, "console-todos");
  assert.equal((await brief(stage)).todos.map(({ status }) => status).join(), "done,pending");

  await mcp(stage, "save_memory", {
    scope: "project",
    title: "Money",
    content: "Prices are whole cents.",
    tags: ["billing"],
  });
  await visit(page, "Memory");
  await button(page, "Add a memory").click();
  await page.getByLabel("Content").fill("回答要简短");
  await page.getByLabel("Every workspace").check();
  await confirm(page, "Save");
  await button(page, "Edit: Money").click();
  await page.getByLabel("Content").fill("Prices are whole pence.");
  await confirm(page, "Save");
  await shows(page, "whole pence");
  await review(page, "console-memory");
  assert.match((await brief(stage)).memories, /whole pence[\s\S]*回答要简短/);
  await page.getByLabel("Words to look for").fill("简短");
  await page.keyboard.press("Enter");
  await button(page, "Edit: Money").waitFor({ state: "detached" });
  await button(page, "Delete: 回答要简短").click();
  await confirm(page, "Delete");
  await shows(page, "Nothing matches.");
});

scenario("an imported skill is used only after its review", async (stage) => {
  const skill = (name, body) => `---\nname: ${name}\ndescription: How to ${name} this project\n---\n${body}\n`;
  const files = {
    "linked/SKILL.md": skill("release", "Tag it.\u200b"),
    "copied/SKILL.md": skill("profile", "Measure first."),
    "cloned/SKILL.md": skill("deploy", "Ask first."),
  };
  const page = await openConsole(stage, "Skills", { files });
  commitAll(join(stage.workspace, "cloned"));
  for (const [method, label, location] of [
    ["Link", "Folder", join(stage.workspace, "linked")],
    ["Copy", "Folder", join(stage.workspace, "copied")],
    ["Git", "Git URL", `file://${join(stage.workspace, "cloned")}`],
  ]) {
    await button(page, "Import skills").click();
    await button(page, method).click();
    await page.getByLabel(label, { exact: true }).fill(location);
    await confirm(page, "Import");
    await shows(page, location);
  }
  assert.equal((await brief(stage)).skills, "");
  await link(page, "Review release").click();
  await shows(page, "Tag it.U+200B");
  await review(page, "console-skill-review");
  await button(page, "Approve this skill").click();
  await shows(region(page, "In use here"), "release");
  assert.match((await brief(stage)).skills, /How to release/);
  await review(page, "console-skills");
  await writeFile(join(stage.workspace, "linked/SKILL.md"), skill("release", "Force-push it."));
  await shows(page, /^Changed$/);
  assert.equal((await brief(stage)).skills, "");
});
