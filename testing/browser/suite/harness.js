// What each scenario gets: the real server, a scripted model, and pages in Chromium.
import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";
import { arena, scenario as inWorld } from "../../interop/suite/world.js";

export { call, forever, gate, say, think } from "../../interop/suite/model.js";

const patience = 20_000;
export let browser;

before(async () => {
  browser = await chromium.launch({
    executablePath: process.env.ARENA_TEST_CHROMIUM,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-first-run",
    ],
  });
});
after(() => browser?.close());

async function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  }
}

class Stage {
  /** Uncaught errors and requests to other hosts. Any that are left at the end fail the scenario. */
  faults = [];
  /** The origins, beside the server's, that pages may load from. */
  origins = new Set();
  #world;
  #command;
  #contexts = [];

  constructor(world) {
    this.#world = world;
    /** `model.script(...replies)` adds replies, and `model.requests` has the messages of each request. */
    this.model = world.model;
    this.workspace = world.workspace;
  }

  get url() {
    return this.#world.url;
  }

  /** A promise of the link with which the server lets its operator in. */
  get signInLink() {
    return this.#world.signInLink;
  }

  /** Starts the server with these variables, `files` in its workspace and `home` in ARENA_HOME. Sets `client`. */
  async serve({ env = {}, files = {}, home = {} } = {}) {
    await writeFiles(this.workspace, files);
    await writeFiles(join(this.workspace, "..", "home"), home);
    this.#command = ["env", ...Object.entries(env).map((pair) => pair.join("=")), ...arena];
    this.client = await this.#world.serve(this.#command, { apiToken: env.ARENA_TOKEN });
  }

  /** Runs another arena command on the server's home and workspace, and returns its exit code. */
  run(...args) {
    return this.#world.run(arena, ...args);
  }

  stop(signal = "SIGTERM") {
    return this.#world.stop(signal);
  }

  /** Ends the server if it runs, and starts it again on the same port. */
  async restart(signal) {
    await this.stop(signal);
    await this.#world.serve(this.#command);
  }

  /** Opens a path of the server, or a URL, in a new profile with these options of Playwright's newContext. */
  async open(address = "/", options = {}) {
    const context = await browser.newContext({ locale: "en-US", reducedMotion: "reduce", ...options });
    this.#contexts.push(context);
    context.setDefaultTimeout(patience);
    context.on("weberror", (fault) => this.faults.push(fault.error().stack || fault.error().message));
    context.on("request", (request) => {
      const { protocol, origin } = new URL(request.url());
      const isKnown = origin === this.url || this.origins.has(origin) || !protocol.startsWith("http");
      if (!isKnown) this.faults.push(`a request to another host: ${request.url()}`);
    });
    const page = await context.newPage();
    await page.goto(new URL(address, this.url).href);
    return page;
  }

  /** The SDK's handle on the chat that a page shows. */
  sessionOf(page) {
    return this.client.sessions.open(new URL(page.url()).pathname.split("/").at(-1));
  }

  /** The folder of a chat's own copy of the workspace. */
  workspaceOf(session) {
    return join(this.#world.sessionDir(session), "workspace");
  }

  async close() {
    await Promise.all(this.#contexts.map((context) => context.close()));
  }
}

/** Declares a test. `play` gets a Stage, whose server it starts with `serve`. */
export function scenario(name, play) {
  inWorld(name, async (world) => {
    const stage = new Stage(world);
    try {
      await play(stage);
    } finally {
      await stage.close();
      assert.deepEqual(stage.faults, []);
    }
  });
}

/** Sends a message from the app's message box. */
export async function send(page, text) {
  await page.locator(".composer textarea").fill(text);
  await page.locator(".composer [type=submit]").click();
}

/** Waits for a turn that has ended with this text in its reply. */
export function replied(page, text) {
  return page.locator(".reply[aria-busy=false]", { hasText: text }).waitFor();
}

/** The element of one widget. Locators see through its shadow root. */
export const widget = (page, id) => page.locator(`arena-widget[data-widget-id="${id}"]`);

/** Waits for the server to accept the write to a widget's "state" or "context" that an action causes. */
export async function saved(page, lane, action) {
  await Promise.all([page.waitForResponse((reply) => reply.url().endsWith(`/${lane}`) && reply.ok()), action()]);
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });

/** Waits for text that a person can see, which that for screen readers is not. */
export const shows = (within, text) =>
  within.getByText(text).locator(":scope:not([aria-live], [aria-live] *)").filter({ visible: true }).first().waitFor();

/** Asserts what is read off a page, which draws each change some frames after it has come. */
export async function becomes(read, expected, message) {
  const deadline = Date.now() + patience;
  let actual = await read();
  while (!isDeepStrictEqual(actual, expected) && Date.now() < deadline) {
    await pause(25);
    actual = await read();
  }
  assert.deepEqual(actual, expected, message);
}
