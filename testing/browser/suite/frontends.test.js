// The examples of docs/frontends.md, served from another origin than Arena's.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";
import { becomes, call, say, scenario, widget } from "./harness.js";

const run = promisify(execFile);
const web = resolve("../../server/web");
const manual = await readFile("../../docs/frontends.md", "utf8");

function example(language, stage) {
  const [, code] = new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "m").exec(manual);
  return code.replaceAll("http://127.0.0.1:3000", stage.url);
}

/** Starts Arena and a site that it allows, and returns the site's address and its files. */
async function serveBoth(stage, { allowed = true } = {}) {
  const files = new Map();
  const site = createServer((request, response) => {
    const type = request.url.endsWith(".js") ? "text/javascript" : "text/html";
    response.writeHead(files.has(request.url) ? 200 : 404, { "content-type": type }).end(files.get(request.url));
  });
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://localhost:${site.address().port}`;
  stage.origins.add(origin);
  await stage.serve({ env: allowed ? { ARENA_ALLOWED_ORIGINS: origin } : {} });
  return { origin, files };
}

async function ask(page, text) {
  await page.getByLabel("Message").fill(text);
  await page.getByRole("button", { name: "Send" }).click();
}

const show = (widgetId, widgetType, props) => [call("show_widget", { widgetId, widgetType, props })];
const cities = show("cities", "table", { columns: [{ key: "city" }], rows: [{ city: "Lagos" }, { city: "Lima" }] });

scenario("the plain HTML example streams a turn, and has its widget again after a reload", async (stage) => {
  const { origin, files } = await serveBoth(stage);
  files.set("/", example("html", stage));
  stage.model.script(cities, [say("Two cities.")]);
  const page = await stage.open(origin);
  await ask(page, "List cities");
  await page.getByText("Two cities.").waitFor();
  await widget(page, "cities").getByRole("cell", { name: "Lima" }).waitFor();
  await page.reload();
  await widget(page, "cities").getByRole("cell", { name: "Lima" }).waitFor();
  await becomes(() => page.locator("arena-widget").count(), 1);
});

scenario("the same page gets nothing from a server that does not allow its origin", async (stage) => {
  const { origin, files } = await serveBoth(stage, { allowed: false });
  files.set("/", example("html", stage));
  const page = await stage.open(origin);
  assert.ok(await page.getByRole("button", { name: "Send" }).isDisabled());
  assert.deepEqual((await stage.client.sessions.list()).sessions, []);
});

/** Returns a project that has the packed package, and this one's React. */
async function installPackage() {
  const project = await mkdtemp(join(tmpdir(), "arena-react-"));
  after(() => rm(project, { recursive: true }));
  const installed = join(project, "node_modules", "arena-web");
  await mkdir(installed, { recursive: true });
  await run(join(web, "node_modules/.bin/tsc"), ["-p", "tsconfig.types.json"], { cwd: web });
  const { stdout } = await run("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", project], {
    cwd: web,
  });
  await run("tar", ["-xzf", join(project, stdout.trim()), "-C", installed, "--strip-components=1"]);
  for (const name of ["react", "react-dom", "@types"]) {
    await symlink(join(web, "node_modules", name), join(project, "node_modules", name));
  }
  return project;
}

scenario("the React example type-checks against the packed package, and draws a type its own way", async (stage) => {
  const [{ origin, files }, cwd] = await Promise.all([serveBoth(stage), installPackage()]);
  await writeFile(join(cwd, "app.tsx"), example("tsx", stage));
  const tool = (name, args) =>
    run(join(web, "node_modules/.bin", name), args.split(" "), { cwd, maxBuffer: 1 << 26 }).catch((failure) =>
      assert.fail(failure.stdout + failure.stderr),
    );
  await tool("tsc", "app.tsx --strict --noEmit --jsx react-jsx --module esnext --target es2023");
  files.set("/app.js", (await tool("esbuild", "app.tsx --bundle --format=esm --jsx=automatic")).stdout);
  files.set("/", '<!doctype html><body><script type="module" src="/app.js"></script>');

  const progress = (title) => show("job", "progress", { title, value: 0.5 });
  stage.model.script(progress("the draft"), cities, progress("the proof"), [say("Nearly there.")]);
  const page = await stage.open(origin);
  await ask(page, "Go");
  await page.getByText("Nearly there.").waitFor();
  await widget(page, "job").getByRole("heading", { name: "Working on the proof" }).waitFor();
  await widget(page, "cities").getByRole("cell", { name: "Lagos" }).waitFor();
});
