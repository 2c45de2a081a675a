import { asError, Deferred, pause } from "./async.js";
import type { ArenaServerEvent } from "./events.js";
import { isFinal } from "./http.js";
import type { ArenaConnectOptions } from "./options.js";
import type { ArenaSession } from "./session.js";
import { type Frame, readFrames } from "./sse.js";

export const reconnectDelayMs = 800;

/** How many events wait for a first `for await` on a stream that is read through `onEvent`. */
const unreadLimit = 1000;

/** A session's events, across reconnections. Read it with `for await` or through `onEvent`. */
export class ArenaEventStream implements AsyncIterable<ArenaServerEvent> {
  /** Resolves on the first connection; rejects if the stream ends without one. */
  readonly ready: Promise<void>;
  /** Resolves when the stream has ended, for whatever reason. */
  readonly closed: Promise<void>;

  readonly #session: ArenaSession;
  readonly #options: ArenaConnectOptions;
  readonly #movesSession: boolean;
  readonly #stop = new AbortController();
  readonly #connected = new Deferred();
  #cursor: string;
  #highestId = 0;
  #unread: ArenaServerEvent[] = [];
  #nextUnread = 0;
  #iterated = false;
  #arrival: Deferred | undefined;
  #ended = false;
  #failure: Error | undefined;

  /** With `background`, the stream leaves the session's `lastEventId` alone. */
  constructor(session: ArenaSession, options: ArenaConnectOptions, background = false) {
    this.#session = session;
    this.#options = options;
    this.#movesSession = !background;
    this.#cursor = options.lastEventId ?? session.lastEventId;
    this.ready = this.#connected.promise;
    const close = () => this.close();
    options.signal?.addEventListener("abort", close, { signal: this.#stop.signal });
    if (options.signal?.aborted) close();
    // Callbacks start once the caller has the stream in hand.
    this.closed = Promise.resolve().then(() => this.#run());
  }

  close(): void {
    this.#stop.abort(new DOMException("operation cancelled", "AbortError"));
  }

  async *[Symbol.asyncIterator](): AsyncIterator<ArenaServerEvent> {
    this.#iterated = true;
    for (;;) {
      const event = this.#unread[this.#nextUnread];
      if (event) {
        this.#dropOldest();
        yield event;
      } else if (this.#failure) {
        throw this.#failure;
      } else if (this.#ended) {
        return;
      } else {
        this.#arrival ??= new Deferred();
        await this.#arrival.promise;
      }
    }
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    const { reconnect = true, messages, onStateChange } = this.#options;
    let state: "connecting" | "reconnecting" = "connecting";
    while (!signal.aborted) {
      this.#notify(onStateChange, state);
      try {
        const { body } = await this.#session.openEventResponse(signal, { lastEventId: this.#cursor, messages });
        if (!body) throw new Error("The event stream has no body; the fetch in use must support streaming");
        state = "reconnecting";
        this.#connected.resolve();
        this.#notify(onStateChange, "connected");
        for await (const frame of readFrames(body)) {
          if (signal.aborted) break;
          this.#receive(frame);
        }
      } catch (reason) {
        if (signal.aborted) break;
        this.#report(reason);
        if (!reconnect || isFinal(reason)) this.#failure = asError(reason);
      }
      if (!reconnect || this.#failure) break;
      await pause(this.#options.reconnectDelayMs ?? reconnectDelayMs, signal);
    }
    this.close();
    this.#ended = true;
    this.#connected.reject(this.#failure ?? signal.reason);
    this.#wake();
    this.#notify(onStateChange, "closed");
  }

  #receive({ id, data }: Frame): void {
    if (id) {
      if (Number(id) <= this.#highestId) return;
      this.#highestId = Number(id);
      this.#cursor = id;
      if (this.#movesSession) this.#session.lastEventId = id;
    }
    const event: ArenaServerEvent = JSON.parse(data);
    if (id) event.eventId = id;
    this.#session.feed.publish(event);
    this.#unread.push(event);
    if (this.#options.onEvent && !this.#iterated && this.#unread.length - this.#nextUnread > unreadLimit) {
      this.#dropOldest();
    }
    this.#wake();
    this.#notify(this.#options.onEvent, event);
  }

  // Array.shift would make a long replay quadratic.
  #dropOldest(): void {
    if (++this.#nextUnread * 2 < this.#unread.length) return;
    this.#unread = this.#unread.slice(this.#nextUnread);
    this.#nextUnread = 0;
  }

  #wake(): void {
    this.#arrival?.resolve();
    this.#arrival = undefined;
  }

  #notify<T>(callback: ((value: T) => void) | undefined, value: T): void {
    try {
      callback?.(value);
    } catch (reason) {
      if (this.#options.onError) this.#report(reason);
      else console.error("An Arena listener failed:", reason);
    }
  }

  #report(reason: unknown): void {
    try {
      this.#options.onError?.(asError(reason));
    } catch (error) {
      console.error("An Arena listener failed:", error);
    }
  }
}
