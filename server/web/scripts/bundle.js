// Bundles the SDK, the elements and the app in memory. The same sources always give the same bytes.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";

export const root = fileURLToPath(new URL("..", import.meta.url));

const target = ["es2022", "chrome123", "firefox128", "safari17.5"];
const read = (...path) => readFileSync(join(root, ...path), "utf8");

// The elements adopt their styles from text, which needs no <style> tag and so suits any style-src.
// So does the console, whose styles then load with it.
const elementStyles = {
  name: "element-styles",
  setup(bundler) {
    bundler.onLoad({ filter: /src[\\/](widgets|app[\\/]console)[\\/].*\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path), { loader: "css", minify: true, target });
      return { contents: code.trim(), loader: "text" };
    });
  },
};

const shared = {
  absWorkingDir: root,
  outdir: "dist",
  bundle: true,
  format: "esm",
  target,
  charset: "utf8",
  legalComments: "none",
  metafile: true,
  write: false,
  plugins: [elementStyles],
};
const split = { ...shared, minify: true, splitting: true };

/** Returns the content of every file of dist, by its slash-separated path. */
export async function bundle() {
  const hasApp = existsSync(join(root, "src/app/main.tsx"));
  const [app, ...libraries] = await Promise.all([
    hasApp &&
      build({
        ...split,
        entryPoints: { app: "src/app/main.tsx" },
        entryNames: "assets/[name]-[hash]",
        chunkNames: "assets/[name]-[hash]",
        assetNames: "assets/[name]-[hash]",
        loader: { ".svg": "dataurl" },
      }),
    build({ ...shared, entryPoints: { sdk: "src/sdk/index.ts" } }),
    build({ ...split, entryPoints: { widgets: "src/widgets/index.ts" }, chunkNames: "assets/widgets/[name]-[hash]" }),
  ]);
  const results = app ? [app, ...libraries] : libraries;
  const files = new Map();
  for (const { path, contents } of results.flatMap((result) => result.outputFiles)) {
    files.set(relative(join(root, "dist"), path).replaceAll(sep, "/"), Buffer.from(contents));
  }
  if (app) files.set("index.html", Buffer.from(page(app.metafile.outputs)));
  files.set("mcp-app.view", Buffer.from(await mcpApp()));
  files.set("licenses.txt", Buffer.from(licenses(results)));
  return files;
}

// Other MCP hosts get one page that can load nothing. Its libraries are among those of the elements.
async function mcpApp() {
  const { outputFiles } = await build({ ...shared, minify: true, entryPoints: ["src/mcp-app/main.ts"] });
  const head = '<!doctype html>\n<meta charset="utf-8">\n<title>Arena</title>\n<body style="margin: 0">';
  return `${head}\n<script type="module">${outputFiles[0].text}</script>\n`;
}

function page(outputs) {
  const entry = Object.keys(outputs).find((path) => outputs[path].entryPoint === "src/app/main.tsx");
  // A set visits what is added during the loop, so this collects the static imports at every depth.
  const eager = new Set([entry]);
  for (const path of eager) {
    for (const next of outputs[path].imports) if (next.kind === "import-statement") eager.add(next.path);
  }
  const url = (path) => path.slice("dist".length);
  const { cssBundle } = outputs[entry];
  const tags = [
    ...(cssBundle ? [`<link rel="stylesheet" href="${url(cssBundle)}">`] : []),
    `<script type="module" src="${url(entry)}"></script>`,
    ...[...eager].slice(1).map((path) => `<link rel="modulepreload" href="${url(path)}">`),
  ];
  const template = read("src/app/index.html");
  if (!template.includes("<!--assets-->")) throw new Error("src/app/index.html needs an <!--assets--> comment");
  return template.replace("<!--assets-->", () => tags.join("\n    "));
}

function licenses(results) {
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const sections = [...folders].sort().map((folder) => {
    const { name, version } = JSON.parse(read(folder, "package.json"));
    const names = readdirSync(join(root, folder)).filter((file) => /^licen[cs]e/i.test(file));
    if (names.length === 0) throw new Error(`${name} is bundled but has no licence file`);
    return [`${name} ${version}`, ...names.sort().map((file) => read(folder, file).trim())].join("\n\n");
  });
  const all = [`Arena\n\n${read("../../LICENSE").trim()}`, ...sections];
  return `${all.join(`\n\n${"-".repeat(80)}\n\n`).replaceAll("\r\n", "\n")}\n`;
}
