// Writes the bundles to dist, or to --out DIR. With --check it writes nothing and fails if they differ.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import { bundle, root } from "./bundle.js";

const { values } = parseArgs({ options: { out: { type: "string" }, check: { type: "boolean" } } });
const out = values.out ? resolve(process.env.INIT_CWD ?? ".", values.out) : join(root, "dist");

const files = await bundle();
const present = (existsSync(out) ? readdirSync(out, { recursive: true }) : [])
  .filter((path) => statSync(join(out, path)).isFile())
  .map((path) => path.replaceAll(sep, "/"));
const changed = [...files.keys()].filter(
  (path) => !present.includes(path) || !files.get(path).equals(readFileSync(join(out, path))),
);
// A folder given with --out may hold other things, so only hashed assets are removed from it.
const isOurs = (path) => !values.out || /^assets\/.*-[A-Z0-9]{8}\.\w+$/.test(path);
const leftOver = present.filter((path) => !files.has(path) && isOurs(path));

if (values.check) {
  const stale = [...changed, ...leftOver];
  if (stale.length > 0) {
    console.error(`The built files are stale; run "npm run build" and commit them:\n  ${stale.join("\n  ")}`);
    process.exitCode = 1;
  }
} else {
  for (const path of changed) {
    mkdirSync(dirname(join(out, path)), { recursive: true });
    writeFileSync(join(out, path), files.get(path));
  }
  for (const path of leftOver) rmSync(join(out, path));
}
