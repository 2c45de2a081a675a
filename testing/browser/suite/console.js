// What the console's scenarios share.
import { execFileSync } from "node:child_process";
import { button } from "./harness.js";

export const token = "token-of-the-test";

/** Starts a server, and returns a signed-in page at a section of its console. */
export async function openConsole(stage, section, { env, ...rest } = {}) {
  await stage.serve({ env: { ARENA_GATEWAY_TOKEN: token, ...env }, ...rest });
  const page = await stage.open(await stage.signInLink, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("link", { name: "Console" }).click();
  await visit(page, section);
  return page;
}

export async function visit(page, section) {
  await page.locator(".console-links").getByRole("link", { name: section }).click();
  await page.getByRole("heading", { level: 1, name: section }).waitFor();
}

export function post(url, name, args = {}, bearer = token) {
  return fetch(url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${bearer}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
}

/** Calls a tool as an MCP client, and returns its data. */
export async function mcp(stage, name, args) {
  return (await (await post(`${stage.url}/mcp`, name, args)).json()).result.structuredContent;
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Confirms the open dialog, and waits for it to close. */
export async function confirm(page, name) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export function commitAll(folder) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: folder });
  git("init", "-qb", "main");
  git("add", ".");
  git("commit", "-qm", "Begin");
}
