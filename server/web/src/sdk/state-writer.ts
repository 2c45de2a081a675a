import { Deferred, pause } from "./async.js";
import type { ArenaObject } from "./types.js";

/** Half of the server's budget of 20 writes a second, which leaves room for context writes. */
const spacingMs = 100;

/** Sends one instance's state writes one at a time. Writes that are made meanwhile merge into the newest. */
export class StateWriter {
  /** The state to show until the server's own copy has caught up with it. */
  draft: ArenaObject | undefined;
  /** The revision of the last accepted write. */
  acceptedRevision = 0;

  #waiting: { state: ArenaObject; done: Deferred } | undefined;
  #baseRevision = 0;
  #unconfirmed = false;
  #draining = false;

  constructor(
    private readonly put: (state: ArenaObject, revision: number) => Promise<number>,
    private readonly onSettled: () => void,
  ) {}

  write(state: ArenaObject, seenRevision: number): Promise<void> {
    // While a draft hides other writers' changes, the user has not seen them, so they must still conflict.
    if (!this.#unconfirmed) this.#baseRevision = seenRevision;
    this.#unconfirmed = true;
    this.draft = state;
    const done = this.#waiting?.done ?? new Deferred();
    this.#waiting = { state, done };
    if (!this.#draining) void this.#drain();
    return done.promise;
  }

  /** Drops the draft once the server's copy, now at this revision, includes it. */
  catchUp(revision: number): void {
    if (!this.#unconfirmed && revision >= this.acceptedRevision) this.draft = undefined;
  }

  /** Fails the write that has not been sent, and forgets the draft. */
  abandon(reason: unknown): void {
    this.#waiting?.done.reject(reason);
    this.#waiting = undefined;
    this.#unconfirmed = false;
    this.draft = undefined;
  }

  async #drain(): Promise<void> {
    this.#draining = true;
    let accepted: ArenaObject | undefined;
    for (let next = this.#take(); next; next = this.#take()) {
      try {
        this.acceptedRevision = await this.put(next.state, this.#baseRevision);
        this.#baseRevision = this.acceptedRevision;
        this.#unconfirmed = this.#waiting !== undefined;
        accepted = next.state;
        next.done.resolve();
      } catch (reason) {
        this.abandon(reason);
        this.draft = accepted;
        next.done.reject(reason);
      }
      this.onSettled();
      await pause(spacingMs);
    }
    this.#draining = false;
  }

  #take() {
    const next = this.#waiting;
    this.#waiting = undefined;
    return next;
  }
}
