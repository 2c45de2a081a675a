import { abortable, Deferred, Listeners, pause, Shared } from "./async.js";
import { ArenaEventStream, reconnectDelayMs } from "./event-stream.js";
import type { ArenaServerEvent } from "./events.js";
import { isFinal, newId, readJson, withJson } from "./http.js";
import type { ArenaCallOptions } from "./options.js";
import type { ArenaSession } from "./session.js";
import type { ArenaObject, ArenaToolResult } from "./types.js";

interface Background {
  ready: Promise<void>;
  /** Rejects when the server refuses the stream for good. */
  refused: Promise<never>;
}

/** The events of all of a session's streams, for the SDK's own use. */
export class Feed {
  readonly events = new Listeners<ArenaServerEvent>();
  readonly #session: ArenaSession;
  #newestId = 0;

  /** One stream for every watcher and waiting call, since a browser allows six connections to a server. */
  readonly background = new Shared<Background>((signal) => {
    const refused = new Deferred<never>();
    const onError = (error: Error) => isFinal(error) && refused.reject(error);
    const options = { lastEventId: String(this.#newestId), messages: false, signal, onError, onEvent: () => {} };
    return { ready: new ArenaEventStream(this.#session, options, true).ready, refused: refused.promise };
  });

  constructor(session: ArenaSession) {
    this.#session = session;
  }

  publish(event: ArenaServerEvent): void {
    this.#newestId = Math.max(this.#newestId, Number(event.eventId) || 0);
    this.events.emit(event);
  }

  /** Makes the next background stream start after this event. */
  startAfter(eventId: string): void {
    this.#newestId = Number(eventId) || 0;
  }

  /** Posts a tool call and waits for its result, through any approval. */
  async call(path: string, name: string, params: ArenaObject, options: ArenaCallOptions): Promise<ArenaToolResult> {
    const { callId = newId(), signal } = options;
    const post = async () => {
      const response = await this.#session.request(path, withJson("POST", { name, params, callId }, signal));
      return { pending: response.status === 202, result: await readJson<ArenaToolResult>(response) };
    };
    let reply = await post();
    if (!reply.pending) return reply.result;

    const { toolCallId } = reply.result;
    let completed = new Deferred();
    const unsubscribe = this.events.add((event) => {
      if (event.type === "data-call-complete" && event.data.toolCallId === toolCallId) completed.resolve();
    });
    const { value: stream, release } = this.background.hold();
    try {
      options.onPending?.(toolCallId);
      await abortable(stream.ready, signal);
      // The call may have ended before anyone listened, so ask before each wait.
      for (reply = await persist(post, signal); reply.pending; reply = await persist(post, signal)) {
        await abortable(Promise.race([completed.promise, stream.refused]), signal);
        completed = new Deferred();
      }
      return reply.result;
    } finally {
      unsubscribe();
      release();
    }
  }
}

/** Repeats a request until the server answers it, since a waiting call outlives a restart. */
async function persist<T>(request: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  for (;;) {
    try {
      return await request();
    } catch (reason) {
      if (isFinal(reason) || signal?.aborted) throw reason;
      await pause(reconnectDelayMs, signal);
    }
  }
}
