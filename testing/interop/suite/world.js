// What each scenario gets: a home, a workspace, a model, and a server to kill and restart.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { startModel } from "./model.js";
import { npmPackage, sdk } from "./sdk.js";

const timeout = 60_000;

assert.ok(process.env.ARENA_TEST_BINARY, "set ARENA_TEST_BINARY to the path of the arena command");
export const arena = [process.env.ARENA_TEST_BINARY];
export const npmArena = [process.execPath, fileURLToPath(new URL("dist/cli.js", npmPackage))];

class World {
  #root;
  #server;
  #exited;
  #port = "0";
  #offerLink;

  constructor(root, model) {
    this.#root = root;
    this.model = model;
    this.workspace = join(root, "workspace");
  }

  sessionDir(session) {
    return join(this.#root, "home", "tenants", "local", "sessions", session.id);
  }

  #spawn([program, ...first], args) {
    const child = spawn(program, [...first, ...args, "--workspace", this.workspace], {
      timeout,
      stdio: ["ignore", "pipe", "pipe"],
      env: {
        PATH: process.env.PATH,
        ARENA_HOME: join(this.#root, "home"),
        ARENA_MODEL: "openai/scripted",
        ARENA_API_BASE: this.model.url,
        ARENA_API_KEY: "key-of-the-test",
      },
    });
    createInterface(child.stderr).on("line", (line) => {
      const [, link] = /sign in as the operator.* (http\S+)$/.exec(line) ?? [];
      if (link) this.#offerLink(link);
      else console.error(line);
    });
    return child;
  }

  /** Starts a server, on the port of the one before, and returns a client for it. */
  async serve(command = arena, clientOptions = {}) {
    this.signInLink = new Promise((resolve) => {
      this.#offerLink = resolve;
    });
    this.#server = this.#spawn(command, ["serve", "--port", this.#port]);
    this.#exited = once(this.#server, "exit");
    const [line] = await Promise.race([once(createInterface(this.#server.stdout), "line"), this.#exited]);
    [, this.url, this.#port] = /listening on (http:\S+:(\d+))$/.exec(line) ?? assert.fail(`no server: ${line}`);
    return new sdk.ArenaClient({ baseUrl: this.url, ...clientOptions });
  }

  /** Ends the server, and returns its exit code. */
  async stop(signal) {
    this.#server?.kill(signal);
    return (await this.#exited)?.[0];
  }

  async crashAndRestart() {
    await this.stop("SIGKILL");
    return this.serve();
  }

  /** Runs a command to its end, and returns its exit code. */
  async run(command, ...args) {
    const child = this.#spawn(command, args);
    child.stdout.resume();
    return (await once(child, "exit"))[0];
  }
}

export function scenario(name, play) {
  test(name, { timeout }, async (t) => {
    const root = await mkdtemp(join(tmpdir(), "arena-interop-"));
    const world = new World(root, await startModel());
    t.after(async () => {
      await world.stop("SIGKILL");
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
      world.model.close();
    });
    await play(world, t.signal);
  });
}

/** Reads a stream up to and including the next event of a type. */
export async function readUntil(stream, type) {
  const iterator = stream[Symbol.asyncIterator]();
  const events = [];
  while (events.at(-1)?.type !== type) {
    const { value, done } = await iterator.next();
    assert.ok(!done, `the stream ended before ${type}`);
    events.push(value);
  }
  return events;
}

export const turnComplete = "trigger:turn-complete";
export const ofType = (events, type) => events.filter((event) => event.type === type);
export const textOf = (events) => ofType(events, "text-delta").reduce((text, event) => text + event.delta, "");
export const bearer = (session) => ({ headers: { authorization: `Bearer ${session.credentials.token}` } });
export const downloadText = async (session, path) => (await session.download(path)).text();

export const styleQuestion = {
  id: "style",
  question: "Which style?",
  options: [
    { id: "plain", label: "Plain" },
    { id: "bold", label: "Bold" },
  ],
};
