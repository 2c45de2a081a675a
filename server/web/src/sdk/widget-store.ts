import { abortable, asError, Listeners, pause, Shared } from "./async.js";
import { reconnectDelayMs } from "./event-stream.js";
import type { ArenaServerEvent, ArenaWidgetPatch } from "./events.js";
import { ArenaApiError, hasStatus, isFinal, readJson, sessionPath, withJson } from "./http.js";
import { applyPatch, sameJson } from "./json.js";
import type { ArenaCallOptions } from "./options.js";
import type { ArenaSession } from "./session.js";
import { StateWriter } from "./state-writer.js";
import type { ArenaObject, ArenaToolResult, ArenaViewAddress, ArenaWidget, ArenaWidgetInspection } from "./types.js";

export type ArenaWidgetChange =
  | { type: "mount" | "update"; widgetId: string; widget: ArenaWidget }
  | { type: "unmount"; widgetId: string; reason: string }
  /** The store could not load or follow the server. Without a `widgetId` it concerns the whole session. */
  | { type: "error"; widgetId?: string; error: Error };

interface Entry {
  /** The server's copy, to which patches apply. */
  confirmed: ArenaWidget;
  /** What callers see: the server's copy with our unconfirmed state on top. */
  shown: ArenaWidget;
  writer: StateWriter;
}

/** A session's mounted widgets. Every stream of the session keeps it current. */
export class ArenaWidgetStore {
  readonly #session: ArenaSession;
  readonly #path: string;
  readonly #entries = new Map<string, Entry>();
  /** The last revision of each unmounted id, so that a replay cannot bring it back. */
  readonly #unmountedAt = new Map<string, number>();
  /** Patches that wait for their widget to be fetched again. */
  readonly #held = new Map<string, ArenaWidgetPatch[]>();
  readonly #changes = new Listeners<ArenaWidgetChange>();
  readonly #watching = new Shared((signal) => void this.#follow(signal));

  /** @internal */
  constructor(session: ArenaSession) {
    this.#session = session;
    this.#path = `${sessionPath(session.id)}/widgets`;
    session.feed.events.add((event) => this.apply(event));
  }

  /** The widgets, in the order in which they were mounted. */
  list(): ArenaWidget[] {
    return Array.from(this.#entries.values(), (entry) => entry.shown);
  }

  get(id: string): ArenaWidget | undefined {
    return this.#entries.get(id)?.shown;
  }

  /** Calls the listener after each change, until the returned function is called. */
  subscribe(listener: (change: ArenaWidgetChange) => void): () => void {
    return this.#changes.add(listener);
  }

  /** Takes in an event. Those that are old or not about widgets change nothing. */
  apply(event: ArenaServerEvent): void {
    if (event.type === "data-widget-unmount") {
      const { widgetId, revision, reason } = event.data;
      if (revision > this.#revision(widgetId)) this.#remove(widgetId, reason, revision);
    } else if (event.type === "data-widget-mount") {
      const { widgetId, revision } = event.data;
      // A newer mount is a new instance under a new grant, even if we missed the old one's end.
      if (revision > this.#revision(widgetId)) this.#remove(widgetId, "remounted");
      this.#accept(event.data);
    } else if (event.type === "data-widget-update") {
      if ("patch" in event.data) this.#patch(event.data);
      else this.#accept(event.data);
    }
  }

  /** Fetches the mounted widgets once. */
  async load(signal?: AbortSignal): Promise<ArenaWidget[]> {
    await this.#load(signal);
    return this.list();
  }

  /** Loads the widgets and follows them, until the returned function is called. All watchers share one stream. */
  watch(): () => void {
    return this.#watching.hold().release;
  }

  /**
   * Replaces the widget's state. The store shows it at once; rapid writes merge into one request.
   * If someone else wrote first, the store takes the server's state and the promise rejects with status 409.
   */
  async setState(id: string, state: ArenaObject): Promise<void> {
    if (!this.#entries.has(id)) await this.inspect(id);
    const entry = this.#entries.get(id);
    if (!entry) throw notMounted(id);
    const written = entry.writer.write(state, entry.shown.revision);
    this.#show(entry);
    return written;
  }

  /** Sets what the model is told with its next step. */
  async setContext(id: string, context: unknown): Promise<void> {
    await this.#json(id, "/context", withJson("PUT", { context }));
  }

  /** Runs a tool under the widget's grant and waits through any approval. */
  callTool(
    id: string,
    name: string,
    params: ArenaObject = {},
    options: ArenaCallOptions = {},
  ): Promise<ArenaToolResult> {
    return this.#session.feed.call(`${this.#path}/${encodeURIComponent(id)}/calls`, name, params, options);
  }

  /** An address for the frame of a widget that has a view. It holds no token of the session. */
  viewAddress(id: string, signal?: AbortSignal): Promise<ArenaViewAddress> {
    return this.#json(id, "/view", { method: "POST", signal });
  }

  async unmount(id: string): Promise<void> {
    const entry = this.#entries.get(id);
    await this.#json(id, "", { method: "DELETE" });
    if (entry && entry === this.#entries.get(id)) this.#remove(id, "closed", entry.shown.revision + 1);
  }

  /** Ends the widget's grant; it stays on show. */
  async revoke(id: string): Promise<void> {
    await this.#json(id, "/grant", { method: "DELETE" });
  }

  /** Lifts a suspension. */
  async resume(id: string): Promise<void> {
    await this.#json(id, "/resume", { method: "POST" });
  }

  /** The widget with its latest calls and what the model was told. */
  async inspect(id: string, signal?: AbortSignal): Promise<ArenaWidgetInspection> {
    const inspection = await this.#json<ArenaWidgetInspection>(id, "", { signal });
    this.#accept(inspection.widget);
    return inspection;
  }

  async #json<T>(id: string, route: string, init: RequestInit): Promise<T> {
    return readJson(await this.#session.request(`${this.#path}/${encodeURIComponent(id)}${route}`, init));
  }

  #revision(id: string): number {
    return this.#entries.get(id)?.confirmed.revision ?? this.#unmountedAt.get(id) ?? -1;
  }

  #accept(widget: ArenaWidget): void {
    const { widgetId, revision } = widget;
    if (revision <= this.#revision(widgetId)) return;
    const confirmed = { ...widget, props: widget.props ?? {}, state: widget.state ?? {} };
    const known = this.#entries.get(widgetId);
    if (known) {
      if (sameJson(known.confirmed.props, confirmed.props)) confirmed.props = known.confirmed.props;
      known.confirmed = confirmed;
      this.#show(known);
      return;
    }
    const writer = new StateWriter(
      (state, base) => this.#putState(widgetId, state, base),
      () => this.#show(entry),
    );
    const entry: Entry = { confirmed, shown: confirmed, writer };
    this.#entries.set(widgetId, entry);
    this.#changes.emit({ type: "mount", widgetId, widget: confirmed });
  }

  #show(entry: Entry): void {
    const { confirmed, writer, shown } = entry;
    if (this.#entries.get(confirmed.widgetId) !== entry) return;
    writer.catchUp(confirmed.revision);
    const state = writer.draft ?? confirmed.state;
    entry.shown = {
      ...confirmed,
      revision: Math.max(confirmed.revision, writer.acceptedRevision),
      state: sameJson(state, shown.state) ? shown.state : state,
    };
    if (sameJson(entry.shown, shown)) entry.shown = shown;
    else this.#changes.emit({ type: "update", widgetId: confirmed.widgetId, widget: entry.shown });
  }

  #patch(update: ArenaWidgetPatch): void {
    const { patch, ...fields } = update;
    const { widgetId, revision } = fields;
    if (revision <= this.#revision(widgetId)) return;
    const known = this.#entries.get(widgetId)?.confirmed;
    const document = known?.revision === revision - 1 ? patched(known, update) : undefined;
    if (known && document) this.#accept({ ...fields, ...document, text: fields.text ?? known.text });
    else if (this.#held.has(widgetId)) this.#held.get(widgetId)?.push(update);
    else void this.#refetch(widgetId);
  }

  async #refetch(id: string): Promise<void> {
    const held: ArenaWidgetPatch[] = [];
    const before = this.#revision(id);
    this.#held.set(id, held);
    try {
      await this.inspect(id);
    } catch (reason) {
      held.length = 0;
      if (!hasStatus(reason, 404)) this.#changes.emit({ type: "error", widgetId: id, error: asError(reason) });
      else if (this.#revision(id) === before) this.#remove(id, "gone");
    }
    this.#held.delete(id);
    for (const update of held) this.#patch(update);
  }

  #remove(id: string, reason: string, revision = this.#revision(id)): void {
    const entry = this.#entries.get(id);
    this.#unmountedAt.set(id, revision);
    if (!entry) return;
    this.#entries.delete(id);
    entry.writer.abandon(notMounted(id));
    this.#changes.emit({ type: "unmount", widgetId: id, reason });
  }

  async #putState(id: string, state: ArenaObject, revision: number): Promise<number> {
    try {
      return (await this.#json<{ revision: number }>(id, "/state", withJson("PUT", { revision, state }))).revision;
    } catch (reason) {
      const current = hasStatus(reason, 409) && (reason.body as { widget?: ArenaWidget }).widget;
      if (current) this.#accept(current);
      throw reason;
    }
  }

  async #load(signal?: AbortSignal): Promise<string> {
    const before = Array.from(this.#entries.values(), (entry) => entry.confirmed);
    const response = await this.#session.request(this.#path, { signal });
    const { widgets, lastEventId } = await readJson<{ widgets: ArenaWidget[]; lastEventId: string }>(response);
    const mounted = new Set(widgets.map((widget) => widget.widgetId));
    for (const { widgetId, revision } of before) {
      // One that changed during the request may be newer than the reply.
      if (!mounted.has(widgetId) && this.#revision(widgetId) === revision) this.#remove(widgetId, "gone");
    }
    for (const widget of widgets) this.#accept(widget);
    return lastEventId;
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const { feed } = this.#session;
    while (!signal.aborted) {
      try {
        feed.startAfter(await this.#load(signal));
        const { value: stream, release } = feed.background.hold();
        await abortable(stream.refused, signal).finally(release);
      } catch (reason) {
        if (signal.aborted) return;
        this.#changes.emit({ type: "error", error: asError(reason) });
        if (isFinal(reason)) return;
        await pause(reconnectDelayMs, signal);
      }
    }
  }
}

function patched({ props, state }: ArenaWidget, { patch }: ArenaWidgetPatch) {
  try {
    return applyPatch({ props, state }, patch);
  } catch {
    return undefined; // Our copy differs from the server's, which a refetch mends.
  }
}

function notMounted(id: string): ArenaApiError {
  return new ArenaApiError(`The widget ${id} is not mounted`, 404, {});
}
