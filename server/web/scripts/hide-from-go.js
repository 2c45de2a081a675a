// Some npm packages ship Go files. A go.mod makes node_modules another module, which `go build ./...` passes over.
import { mkdirSync, writeFileSync } from "node:fs";

const folder = new URL("../node_modules/", import.meta.url);
mkdirSync(folder, { recursive: true });
writeFileSync(new URL("go.mod", folder), "module node_modules\n");
