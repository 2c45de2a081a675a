// What the scenarios about views share.
import { fileURLToPath } from "node:url";

export const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Serves with these MCP servers and files of ARENA_HOME, lets pages load views, and returns their origin. */
export async function serveViews(stage, { servers = {}, home = {}, env } = {}) {
  await stage.serve({ env, home: { ...home, "mcp.json": JSON.stringify({ mcpServers: servers }) } });
  const policy = (await fetch(stage.url, { method: "HEAD" })).headers.get("content-security-policy");
  const [, origin] = /frame-src [^;]* (http[^;]+);/.exec(policy);
  stage.origins.add(origin);
  return origin;
}

/** Repeats a check of something that has no event, until it passes or the scenario's time is up. */
export async function until(check) {
  for (let tries = 0; !(await check()); tries++) {
    if (tries === 600) throw new Error(`this never held: ${check}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** Opens a new chat once it has a tool, since MCP servers connect in the background. */
export async function chatWith(stage, tool, options) {
  const session = await stage.client.sessions.create();
  await until(async () => (await session.getTools()).some(({ name }) => name === tool));
  return { session, page: await stage.open(`/agent/${session.id}`, options) };
}

export const viewOf = (page) => page.frameLocator("arena-widget iframe");

/** The view's frame, to run code in. */
export async function frameOf(page) {
  await viewOf(page).locator("body > *").first().waitFor();
  return (await page.locator("arena-widget iframe").elementHandle()).contentFrame();
}
