// The SDK under test, and a count of the calls of its public methods.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { mock } from "node:test";
import { pathToFileURL } from "node:url";

assert.ok(process.env.ARENA_TEST_SDK, "set ARENA_TEST_SDK to the path of the SDK's module");
export const sdk = await import(pathToFileURL(process.env.ARENA_TEST_SDK));
export const npmPackage = new URL("../node_modules/@qwen-code/arena-agent/", import.meta.url);

// The npm package's declarations say what is public, whichever SDK is under test.
const declarations = readFileSync(new URL("dist/sdk.d.ts", npmPackage), "utf8");
const spies = new Map();

for (const name of ["ArenaClient", "ArenaSession", "ArenaEventStream"]) {
  const [body] = declarations.match(new RegExp(`^export declare class ${name} [^]*?^}`, "m"));
  const methods = [...body.matchAll(/^ {4}(get )?(?!constructor)(\w+|\[Symbol\.(\w+)\])\(/gm)];
  assert.ok(methods.length > 0, `found no method of ${name}`);
  for (const [, getter, method, symbol] of methods) {
    const key = symbol ? Symbol[symbol] : method;
    spies.set(`${name}.${method}`, mock.method(sdk[name].prototype, key, { getter: Boolean(getter) }));
  }
}

export function uncalledMethods() {
  return [...spies].filter(([, spy]) => spy.mock.callCount() === 0).map(([name]) => name);
}
