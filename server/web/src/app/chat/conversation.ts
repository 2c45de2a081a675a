import { computed, signal } from "@preact/signals";
import type { ArenaHistory, ArenaServerEvent, ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { announce } from "../state/announcer.js";
import { LiveSession } from "../state/live-session.js";
import { joinSession } from "../state/server.js";
import { refreshSessions } from "../state/session-list.js";
import { importedEvents } from "../transcript/imported.js";
import { replyText, type Transcript, type Turn, type Waiting } from "../transcript/model.js";
import { reduceQueue } from "../transcript/queue.js";
import { reduce } from "../transcript/reduce.js";

const changesStatus = new Set([
  "start",
  "data-user-input-request",
  "data-user-input-submitted",
  "data-user-input-withdrawn",
  "trigger:turn-complete",
]);
const announcedCharacters = 600;

/** Feeds a session's events to the reducer, and publishes the result once per frame. */
export class Conversation {
  /** Undefined until the replay has caught up. */
  readonly transcript = signal<Transcript | undefined>(undefined);
  readonly running = computed(() => this.transcript.value?.latest?.running ?? false);
  readonly queue = signal<Waiting[]>([]);
  readonly live: LiveSession;

  readonly #replayEnd: number;
  #state: Transcript;
  #queue: Waiting[] = [];
  #frame = 0;
  /** What to do for each widget whose context the running turn has not read, should it end that way. */
  readonly #unread = new Map<string, () => void>();

  static async open(id: string): Promise<Conversation> {
    const session = await joinSession(id);
    return new Conversation(session, await session.getHistory());
  }

  private constructor(session: ArenaSession, { messages, importedMessages = 0, lastEventId }: ArenaHistory) {
    this.#state = importedEvents(messages.slice(0, importedMessages)).reduce(reduce, { earlier: [] });
    this.#replayEnd = Number(lastEventId);
    if (this.#replayEnd === 0) this.transcript.value = this.#state;
    this.live = new LiveSession(session, (event) => this.#receive(event));
  }

  close(): void {
    cancelAnimationFrame(this.#frame);
    this.live.close();
  }

  /** Calls `prompt` unless a running turn goes on to read the widget's context, or fails. */
  unlessRead(widgetId: string, prompt: () => void): void {
    if (this.#state.latest?.running) this.#unread.set(widgetId, prompt);
    else prompt();
  }

  #receive(event: ArenaServerEvent): void {
    this.#state = reduce(this.#state, event);
    this.#queue = reduceQueue(this.#queue, event);
    if (event.type === "data-widget-context") this.#unread.delete(event.data.widgetId);
    if (event.type === "trigger:turn-complete") {
      const [prompt] = this.#unread.values(); // one turn reads them all
      this.#unread.clear();
      if (event.status === "success") prompt?.();
    }
    const id = Number(event.eventId);
    if (id < this.#replayEnd) return;
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.transcript.value = this.#state;
      this.queue.value = this.#queue;
    });
    if (changesStatus.has(event.type)) void refreshSessions();
    if (id === this.#replayEnd) return;
    if (event.type === "data-queue-add" && event.data.purpose !== "notice") announce(t().messageWaits);
    if (event.type === "start") announce(t().working);
    if (event.type === "trigger:turn-complete" && this.#state.latest) announce(ending(this.#state.latest));
  }
}

function ending(turn: Turn): string {
  if (turn.failure?.code === "cancelled") return t().stopped;
  if (turn.failure) return `${t().turnFailed} ${turn.failure.message}`;
  return `${t().replyFinished} ${replyText(turn).slice(0, announcedCharacters)}`;
}
