import type { ArenaSession } from "../sdk/index.js";

// The elements must be importable where there is no DOM.
const BaseElement: typeof HTMLElement = globalThis.HTMLElement ?? class {};

/** An element that follows a session's widgets while it is in a page. */
export abstract class SessionElement extends BaseElement {
  #session: ArenaSession | undefined;
  #following: AbortController | undefined;

  get session(): ArenaSession | undefined {
    return this.#session;
  }

  set session(session: ArenaSession | undefined) {
    if (session === this.#session) return;
    this.#session = session;
    this.restart();
  }

  connectedCallback(): void {
    this.restart();
  }

  disconnectedCallback(): void {
    this.restart();
  }

  protected restart(): void {
    this.#following?.abort();
    this.clear();
    if (!this.isConnected || !this.#session) return;
    this.#following = new AbortController();
    this.follow(this.#session, this.#following.signal);
  }

  /** Removes all that is drawn. */
  protected abstract clear(): void;

  /** Draws, and keeps that current until the signal aborts. */
  protected abstract follow(session: ArenaSession, signal: AbortSignal): void;
}
