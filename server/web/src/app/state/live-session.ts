import { signal } from "@preact/signals";
import type { ArenaEventStream, ArenaInputRequest, ArenaServerEvent, ArenaSession } from "../../sdk/index.js";
import { coalesce } from "./coalesce.js";

const changesRequests = new Set([
  "data-user-input-request",
  "data-user-input-submitted",
  "data-user-input-withdrawn",
  "data-call-complete",
  "trigger:turn-complete",
]);
const isActivity = new Set([
  "start",
  "data-widget-context",
  "tool-output-available",
  "data-call-complete",
  "trigger:turn-complete",
]);

/** A session followed from its first event over one stream, with what is waiting for the user. */
export class LiveSession {
  readonly lost = signal(false);
  /** Why the server refused the stream for good, if it did. */
  readonly refusal = signal<unknown>(undefined);
  /** The server says what is pending, so that a replay never offers an old approval. */
  readonly requests = signal<ArenaInputRequest[]>([]);
  readonly requestsError = signal<unknown>(undefined);
  /** Rises whenever the workspace or a widget's record may have changed. */
  readonly activity = signal(0);

  readonly #onEvent: ((event: ArenaServerEvent) => void) | undefined;
  #stream: ArenaEventStream | undefined;
  #cursor = "0";

  constructor(
    readonly session: ArenaSession,
    onEvent?: (event: ArenaServerEvent) => void,
  ) {
    this.#onEvent = onEvent;
    document.addEventListener("visibilitychange", this.#followWhileVisible);
    this.#followWhileVisible();
  }

  close(): void {
    document.removeEventListener("visibilitychange", this.#followWhileVisible);
    this.#disconnect();
  }

  readonly refreshRequests = coalesce(async () => {
    try {
      this.requests.value = await this.session.getRequests();
      this.requestsError.value = undefined;
    } catch (error) {
      this.requestsError.value = error;
    }
  });

  // All tabs share the browser's six connections to a server, so a hidden tab gives its own back.
  readonly #followWhileVisible = (): void => {
    this.#disconnect();
    if (document.hidden) return;
    let failure: unknown;
    const stream = this.session.connect({
      lastEventId: this.#cursor,
      messages: false,
      onEvent: (event) => this.#receive(event),
      onError: (error) => {
        failure = error;
      },
      onStateChange: (state) => {
        if (stream !== this.#stream || state === "connecting") return;
        this.lost.value = state === "reconnecting";
        if (state === "connected") void this.refreshRequests();
        if (state === "closed") this.refusal.value = failure;
      },
    });
    this.#stream = stream;
  };

  #disconnect(): void {
    this.#stream?.close();
    this.#stream = undefined;
  }

  #receive(event: ArenaServerEvent): void {
    this.#cursor = event.eventId ?? this.#cursor;
    // An approval that expires shows only as its call's result.
    const mayHaveExpired = event.type === "tool-output-available" && this.requests.peek().length > 0;
    if (changesRequests.has(event.type) || mayHaveExpired) void this.refreshRequests();
    if (isActivity.has(event.type)) this.activity.value++;
    this.#onEvent?.(event);
  }
}
