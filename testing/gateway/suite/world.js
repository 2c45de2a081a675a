// What each scenario gets: a home, a workspace, the real server and the official client.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export const arena = process.env.ARENA_TEST_BINARY;
export const token = "token-of-the-test";
export const versions = ["2025-11-25", "2026-07-28"];
const timeout = 100_000;

/** The official client, with shorthands. */
class Connection extends Client {
  /** Returns the data of a call that must succeed. */
  async call(name, args = {}) {
    const result = await this.callTool({ name, arguments: args });
    assert.ok(!result.isError, `${name}: ${result.content[0]?.text}`);
    return result.structuredContent;
  }

  async refuses(name, args, words) {
    const result = await this.callTool({ name, arguments: args });
    assert.match(result.content[0].text, words);
    assert.equal(result.isError, true);
  }

  /** Returns the id under which a call waits for approval. */
  async ask(name, args) {
    const reply = await this.call(name, args);
    assert.equal(reply.status, "approval_required");
    return reply.approval_id;
  }

  /** Joins a first page with all that follow it. */
  async readAll(first) {
    let [page, text] = [first, first.output];
    while (page.has_more || page.status === "running") {
      const { command_id, next_offset } = page;
      page = await this.call("get_command_output", { command_id, offset: next_offset, limit: 250_000, wait: 10 });
      text += page.output;
    }
    return text;
  }

  async toolNames() {
    return (await this.listTools()).tools.map(({ name }) => name);
  }
}

class World {
  #clients = [];
  #server;
  #exited;
  #operatorToken;
  stderr = "";

  constructor(root) {
    [this.root, this.home, this.workspace] = [root, join(root, "home"), join(root, "项目 one")];
    this.env = { PATH: process.env.PATH, ARENA_HOME: this.home, ARENA_GATEWAY_TOKEN: token };
  }

  async write(folder, files) {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), content);
    }
  }

  /** Runs a command of arena's, and returns its output. */
  cli(...args) {
    return execFileSync(arena, args, { cwd: this.workspace, env: this.env, encoding: "utf8", stdio: "pipe", timeout });
  }

  async serve(env = {}) {
    this.#operatorToken ??= this.cli("token", "rotate", "operator").trim();
    this.#server = spawn(arena, ["serve", "--port", "0"], {
      cwd: this.workspace,
      env: { ...this.env, ...env },
      timeout,
    });
    this.#server.stderr.on("data", (text) => {
      this.stderr += text;
    });
    this.#exited = once(this.#server, "close");
    const [line] = await Promise.race([once(createInterface(this.#server.stdout), "line"), this.#exited]);
    [, this.url] = /listening on (http:\S+)$/.exec(line) ?? assert.fail(`no server: ${this.stderr}`);
  }

  /** Returns the match of a line that the server prints to stderr, such as its sign-in link. */
  async said(pattern) {
    while (!pattern.test(this.stderr)) await once(this.#server.stderr, "data");
    return pattern.exec(this.stderr);
  }

  async stop(signal = "SIGTERM") {
    this.#server?.kill(signal);
    return (await this.#exited)?.[0];
  }

  /** Connects over HTTP, or with `stdio` to an arena mcp of its own. */
  async connect({ version = versions[1], url = `${this.url}/mcp`, stdio = false, capabilities = {} } = {}) {
    const mode = version === versions[0] ? "legacy" : { pin: version };
    const client = new Connection({ name: "suite", version: "1" }, { capabilities, versionNegotiation: { mode } });
    this.#clients.push(client);
    const headers = { Authorization: `Bearer ${token}` };
    await client.connect(
      stdio
        ? new StdioClientTransport({ command: arena, args: ["mcp"], cwd: this.workspace, env: this.env })
        : new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
    );
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    return client;
  }

  async operator(method, path, body) {
    const headers = { Authorization: `Bearer ${this.#operatorToken}`, "Content-Type": "application/json" };
    const reply = await fetch(`${this.url}/api/operator${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    assert.ok(reply.ok, text);
    return text && JSON.parse(text);
  }

  /** The request as the approver sees it. */
  async request(id) {
    return (await this.operator("GET", "/requests")).requests.find(({ requestId }) => requestId === id);
  }

  async decide(id, decision) {
    const { sessionId } = await this.request(id);
    await this.operator("POST", `/sessions/${sessionId}/requests/${id}`, { decision });
  }

  async audit() {
    return (await this.operator("GET", "/audit?limit=100")).entries;
  }

  async close() {
    await Promise.all(this.#clients.map((client) => client.close()));
    await this.stop();
  }
}

export function scenario(name, play) {
  test(name, { timeout }, async () => {
    const world = new World(await realpath(await mkdtemp(join(tmpdir(), "arena-gateway-"))));
    try {
      await mkdir(world.workspace);
      await play(world);
    } finally {
      await world.close();
      await rm(world.root, { recursive: true, force: true });
    }
  });
}
