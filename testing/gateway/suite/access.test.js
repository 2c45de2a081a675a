import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { scenario, token } from "./world.js";

const bearer = { Authorization: `Bearer ${token}` };
const briefing = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "get_task_briefing" } };

// Unlike fetch, this can set Host.
async function send(url, headers = {}, body = undefined) {
  const usual = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  const sent = request(url, { method: body ? "POST" : "GET", headers: { ...usual, ...headers } });
  const [reply] = await once(sent.end(JSON.stringify(body)), "response");
  return { status: reply.statusCode, text: await text(reply) };
}

scenario("the token, the origin and the host are checked on both listeners", async (world) => {
  await world.serve({ ARENA_GATEWAY_PORT: "0", ARENA_GATEWAY_PUBLIC_HOST: "https://mcp.example.com/mcp" });
  const [, further] = await world.said(/also connect at (http:\/\/127\.0\.0\.1:\d+)/);
  for (const origin of [world.url, further]) {
    for (const [status, headers] of [
      [200, bearer],
      [401, {}],
      [401, { Authorization: "Bearer wrong" }],
      [403, { ...bearer, Origin: "https://other.example" }],
      [403, { ...bearer, Host: "other.example" }],
      [200, { ...bearer, Host: "mcp.example.com" }],
    ]) {
      assert.equal((await send(`${origin}/mcp`, headers, briefing)).status, status, JSON.stringify(headers));
    }
    assert.equal((await send(`${origin}/healthz`)).status, 200);
  }
  const plain = JSON.parse((await send(`${further}/mcp`, bearer, briefing)).text);
  assert.equal(plain.result.structuredContent.workspace, world.workspace);
  assert.equal((await send(`${further}/mcp`, bearer, { padding: "x".repeat(5 << 20) })).status, 413);
  for (const path of ["/", "/api/config", "/api/operator/requests"]) {
    assert.equal((await send(further + path, bearer)).status, 404);
    assert.equal((await send(world.url + path, { Host: "mcp.example.com" })).status, 403);
  }
});

scenario("ARENA_LOCAL_AUTH makes local requests need a token", async (world) => {
  await world.serve({ ARENA_LOCAL_AUTH: "true" });
  const refused = await send(`${world.url}/query`, {}, { prompt: "hello" });
  assert.equal(refused.status, 401);
  assert.match(refused.text, /ARENA_LOCAL_AUTH/);
  await world.operator("GET", "/requests");
});

scenario("a taken port and a bad setting are named", async (world) => {
  const other = createServer().listen(0, "127.0.0.1");
  await once(other, "listening");
  for (const [env, words] of [
    [{ ARENA_GATEWAY_PORT: other.address().port }, /already in use.*ARENA_GATEWAY_PORT/],
    [{ ARENA_REQUIRE_APPROVAL: "maybe" }, /ARENA_REQUIRE_APPROVAL: it must be true or false/],
    [{ ARENA_SHELL: "fish" }, /ARENA_SHELL.*not a supported shell/],
    [{ ARENA_WORKSPACE_ROOTS: ".;absent" }, /ARENA_WORKSPACE_ROOTS.*entry 2/],
  ]) {
    await assert.rejects(world.serve(env), words);
  }
  other.close();
});
