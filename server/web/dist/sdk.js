// src/sdk/http.ts
var ArenaApiError = class extends Error {
  constructor(message, status, body) {
    super(message);
    this.status = status;
    this.body = body;
    this.code = textField(body, "code");
  }
  status;
  body;
  name = "ArenaApiError";
  /** The server's stable name for the failure, if it gave one. */
  code;
};
function textField(body, name) {
  const value = body?.[name];
  return typeof value === "string" && value !== "" ? value : void 0;
}
function hasStatus(error, status) {
  return error instanceof ArenaApiError && error.status === status;
}
function isFinal(error) {
  return error instanceof ArenaApiError && error.status < 500 && error.status !== 408 && error.status !== 429;
}
function withJson(method, body, signal) {
  return { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body), signal };
}
function withBearer(token, init) {
  const headers = new Headers(init.headers);
  headers.set("authorization", `Bearer ${token}`);
  return { ...init, headers };
}
async function accepted(response) {
  if (response.ok) return response;
  const text = await response.text();
  let body;
  try {
    body = JSON.parse(text || "{}");
  } catch {
    body = text;
  }
  const message = textField(body, "error") ?? textField(body, "message") ?? `Request failed (${response.status})`;
  throw new ArenaApiError(message, response.status, body);
}
async function readJson(response) {
  const text = await (await accepted(response)).text();
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw new ArenaApiError("The reply is not JSON; check that baseUrl is an Arena server", response.status, text);
  }
}
function sessionPath(id) {
  return `/api/chat/sessions/${encodeURIComponent(id)}`;
}
function realtimePath(id) {
  return `/ai-proxy/realtime/v1/sessions/${encodeURIComponent(id)}`;
}
function newId() {
  const hex = Array.from(crypto.getRandomValues(new Uint8Array(15)), (byte) => byte.toString(16).padStart(2, "0"));
  return hex.join("").replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-8$4-");
}

// src/sdk/async.ts
var Deferred = class {
  resolve;
  reject;
  promise = new Promise((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
  constructor() {
    this.promise.catch(() => {
    });
  }
};
function abortable(promise, signal) {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    if (signal.aborted) abort();
  });
}
async function pause(milliseconds, signal) {
  const elapsed = new Deferred();
  const timer = setTimeout(elapsed.resolve, milliseconds);
  await abortable(elapsed.promise, signal).catch(() => clearTimeout(timer));
}
function asError(reason) {
  return reason instanceof Error ? reason : new Error(String(reason));
}
var Listeners = class {
  #entries = /* @__PURE__ */ new Set();
  add(listener) {
    const entry = { listener };
    this.#entries.add(entry);
    return () => void this.#entries.delete(entry);
  }
  emit(value) {
    for (const entry of [...this.#entries]) {
      try {
        if (this.#entries.has(entry)) entry.listener(value);
      } catch (error) {
        console.error("An Arena listener failed:", error);
      }
    }
  }
};
var Shared = class {
  constructor(start) {
    this.start = start;
  }
  start;
  #running;
  hold() {
    if (!this.#running) {
      const stop = new AbortController();
      this.#running = { holders: 0, stop, value: this.start(stop.signal) };
    }
    const running = this.#running;
    running.holders++;
    let held = true;
    const release = () => {
      if (held && --running.holders === 0) {
        this.#running = void 0;
        running.stop.abort();
      }
      held = false;
    };
    return { value: running.value, release };
  }
};

// src/sdk/sse.ts
async function* readFrames(body) {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  let afterCarriageReturn = false;
  let id;
  let data = [];
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const text = decoder.decode(chunk.value, { stream: true });
      if (text === "") continue;
      const lines = (afterCarriageReturn && text[0] === "\n" ? text.slice(1) : text).split(/\r\n?|\n/);
      afterCarriageReturn = text.endsWith("\r");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("data:")) data.push(line.slice(line[5] === " " ? 6 : 5));
        else if (line.startsWith("id:")) id = line.slice(3).trim();
        else if (line === "") {
          if (data.length > 0) yield { id, data: data.join("\n") };
          id = void 0;
          data = [];
        }
      }
    }
  } finally {
    await reader.cancel().catch(() => {
    });
  }
}

// src/sdk/event-stream.ts
var reconnectDelayMs = 800;
var unreadLimit = 1e3;
var ArenaEventStream = class {
  /** Resolves on the first connection; rejects if the stream ends without one. */
  ready;
  /** Resolves when the stream has ended, for whatever reason. */
  closed;
  #session;
  #options;
  #movesSession;
  #stop = new AbortController();
  #connected = new Deferred();
  #cursor;
  #highestId = 0;
  #unread = [];
  #nextUnread = 0;
  #iterated = false;
  #arrival;
  #ended = false;
  #failure;
  /** With `background`, the stream leaves the session's `lastEventId` alone. */
  constructor(session, options, background = false) {
    this.#session = session;
    this.#options = options;
    this.#movesSession = !background;
    this.#cursor = options.lastEventId ?? session.lastEventId;
    this.ready = this.#connected.promise;
    const close = () => this.close();
    options.signal?.addEventListener("abort", close, { signal: this.#stop.signal });
    if (options.signal?.aborted) close();
    this.closed = Promise.resolve().then(() => this.#run());
  }
  close() {
    this.#stop.abort(new DOMException("operation cancelled", "AbortError"));
  }
  async *[Symbol.asyncIterator]() {
    this.#iterated = true;
    for (; ; ) {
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
  async #run() {
    const { signal } = this.#stop;
    const { reconnect = true, messages, onStateChange } = this.#options;
    let state = "connecting";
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
  #receive({ id, data }) {
    if (id) {
      if (Number(id) <= this.#highestId) return;
      this.#highestId = Number(id);
      this.#cursor = id;
      if (this.#movesSession) this.#session.lastEventId = id;
    }
    const event = JSON.parse(data);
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
  #dropOldest() {
    if (++this.#nextUnread * 2 < this.#unread.length) return;
    this.#unread = this.#unread.slice(this.#nextUnread);
    this.#nextUnread = 0;
  }
  #wake() {
    this.#arrival?.resolve();
    this.#arrival = void 0;
  }
  #notify(callback, value) {
    try {
      callback?.(value);
    } catch (reason) {
      if (this.#options.onError) this.#report(reason);
      else console.error("An Arena listener failed:", reason);
    }
  }
  #report(reason) {
    try {
      this.#options.onError?.(asError(reason));
    } catch (error) {
      console.error("An Arena listener failed:", error);
    }
  }
};

// src/sdk/feed.ts
var Feed = class {
  events = new Listeners();
  #session;
  #newestId = 0;
  /** One stream for every watcher and waiting call, since a browser allows six connections to a server. */
  background = new Shared((signal) => {
    const refused = new Deferred();
    const onError = (error) => isFinal(error) && refused.reject(error);
    const options = { lastEventId: String(this.#newestId), messages: false, signal, onError, onEvent: () => {
    } };
    return { ready: new ArenaEventStream(this.#session, options, true).ready, refused: refused.promise };
  });
  constructor(session) {
    this.#session = session;
  }
  publish(event) {
    this.#newestId = Math.max(this.#newestId, Number(event.eventId) || 0);
    this.events.emit(event);
  }
  /** Makes the next background stream start after this event. */
  startAfter(eventId) {
    this.#newestId = Number(eventId) || 0;
  }
  /** Posts a tool call and waits for its result, through any approval. */
  async call(path, name, params, options) {
    const { callId = newId(), signal } = options;
    const post = async () => {
      const response = await this.#session.request(path, withJson("POST", { name, params, callId }, signal));
      return { pending: response.status === 202, result: await readJson(response) };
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
};
async function persist(request, signal) {
  for (; ; ) {
    try {
      return await request();
    } catch (reason) {
      if (isFinal(reason) || signal?.aborted) throw reason;
      await pause(reconnectDelayMs, signal);
    }
  }
}

// src/sdk/turn.ts
async function* streamTurn(session, options) {
  const { signal, reconnect, reconnectDelayMs: reconnectDelayMs2, onInputRequired, cancelOnAbort = true } = options;
  const messageId = options.messageId || newId();
  const connection = { signal, reconnect, reconnectDelayMs: reconnectDelayMs2 };
  const seen = Number(session.lastEventId);
  let events = session.connect(connection);
  let stage = "connecting";
  let failure;
  const answer = async (request, ask) => {
    try {
      if (options.messageId) {
        const waiting = await session.getRequests(signal);
        if (!waiting.some(({ requestId }) => requestId === request.requestId)) return;
      }
      await session.respondToInput(request.requestId, await ask(request, session), signal);
    } catch (reason) {
      if (hasStatus(reason, 409) || signal?.aborted) return;
      failure = asError(reason);
      events.close();
    }
  };
  try {
    await events.ready;
    stage = "sending";
    const { afterEventId: lastEventId } = await session.send({ ...options, messageId });
    if (Number(lastEventId) < seen) {
      events.close();
      events = new ArenaEventStream(session, { ...connection, lastEventId }, true);
    }
    for await (const event of events) {
      if (event.type === "start" && event.messageId === messageId) stage = "running";
      if (stage !== "running") continue;
      if (event.type === "trigger:turn-complete") stage = "over";
      if (event.type === "data-user-input-request" && onInputRequired) void answer(event.data, onInputRequired);
      yield event;
      if (stage === "over") return;
    }
    if (failure) throw failure;
  } finally {
    events.close();
    const abandoned = failure || signal?.aborted && cancelOnAbort;
    if (abandoned && (stage === "sending" || stage === "running")) await session.cancel().catch(() => {
    });
  }
}
async function collectTurn(events) {
  const result = { status: "unknown", text: "", reasoning: "", messages: [], files: [], events: [] };
  const files = /* @__PURE__ */ new Map();
  const beforeStep = /* @__PURE__ */ new Map();
  for await (const event of events) {
    result.events.push(event);
    switch (event.type) {
      case "text-delta":
        result.text += event.delta;
        break;
      case "reasoning-delta":
        result.reasoning += event.delta;
        break;
      case "data-agent-status":
        if (event.data.phase === "model" && !beforeStep.has(event.data.step)) {
          beforeStep.set(event.data.step, { text: result.text, reasoning: result.reasoning });
        }
        break;
      case "data-step-reset":
        Object.assign(result, beforeStep.get(event.data.step));
        break;
      case "data-messages":
        result.messages = event.data.messages;
        break;
      case "data-workspace":
      case "data-present-file":
        files.set(event.data.path, event.data);
        break;
      case "error":
        result.error = event.errorText;
        break;
      case "trigger:turn-complete":
        result.status = event.status === "success" ? "success" : "error";
        if (event.error) result.error = event.error;
        if (event.code) result.code = event.code;
        break;
    }
  }
  return { ...result, files: [...files.values()] };
}

// src/sdk/json.ts
function isContainer(value) {
  return typeof value === "object" && value !== null;
}
function sameJson(a, b) {
  if (a === b) return true;
  if (Array.isArray(a) || Array.isArray(b)) {
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  }
  if (!isContainer(a) || !isContainer(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && sameJson(a[key], b[key]));
}
function applyPatch(document, patch) {
  const draft = new Draft(document);
  for (const operation of patch) {
    const { op, path } = operation;
    switch (op) {
      case "add":
      case "replace":
        draft.write(op, path, operation.value);
        break;
      case "remove":
        draft.write(op, path);
        break;
      case "copy":
        draft.write("add", path, structuredClone(draft.read(operation.from)));
        break;
      case "move": {
        const value = draft.read(operation.from);
        draft.write("remove", operation.from);
        draft.write("add", path, value);
        break;
      }
      case "test":
        if (!sameJson(draft.read(path), operation.value)) throw new Error(`The patch's test of ${path} failed`);
        break;
      default:
        throw new Error(`Unknown patch operation ${op}`);
    }
  }
  return draft.read("");
}
var Draft = class {
  // The document sits under the empty key, which is also the first segment of every pointer.
  #root;
  #copies = /* @__PURE__ */ new Set();
  constructor(document) {
    this.#root = { "": document };
  }
  read(pointer) {
    return segments(pointer).reduce(child, this.#root);
  }
  write(op, pointer, value) {
    const keys = segments(pointer);
    const last = keys.pop() ?? "";
    const parent = keys.reduce((container, key) => this.#writableChild(container, key), this.#root);
    if (op !== "add") child(parent, last);
    if (!Array.isArray(parent)) {
      if (op === "remove") delete parent[last];
      else put(parent, last, value);
      return;
    }
    const index = last === "-" ? parent.length : Number(last);
    if (!/^(-|0|[1-9]\d*)$/.test(last) || index > parent.length) throw new Error(`${pointer} is outside its array`);
    if (op === "remove") parent.splice(index, 1);
    else parent.splice(index, op === "add" ? 0 : 1, value);
  }
  #writableChild(parent, key) {
    const value = child(parent, key);
    if (!isContainer(value)) throw new Error(`The patch reaches into ${key}, which is no object or array`);
    if (this.#copies.has(value)) return value;
    const copy = Array.isArray(value) ? value.slice() : { ...value };
    this.#copies.add(copy);
    put(parent, key, copy);
    return copy;
  }
};
function segments(pointer) {
  return pointer.split("/").map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}
function child(parent, key) {
  if (!isContainer(parent) || !Object.hasOwn(parent, key)) throw new Error(`The patch names ${key}, which is missing`);
  return parent[key];
}
function put(parent, key, value) {
  Object.defineProperty(parent, key, { value, writable: true, enumerable: true, configurable: true });
}

// src/sdk/state-writer.ts
var spacingMs = 100;
var StateWriter = class {
  constructor(put2, onSettled) {
    this.put = put2;
    this.onSettled = onSettled;
  }
  put;
  onSettled;
  /** The state to show until the server's own copy has caught up with it. */
  draft;
  /** The revision of the last accepted write. */
  acceptedRevision = 0;
  #waiting;
  #baseRevision = 0;
  #unconfirmed = false;
  #draining = false;
  write(state, seenRevision) {
    if (!this.#unconfirmed) this.#baseRevision = seenRevision;
    this.#unconfirmed = true;
    this.draft = state;
    const done = this.#waiting?.done ?? new Deferred();
    this.#waiting = { state, done };
    if (!this.#draining) void this.#drain();
    return done.promise;
  }
  /** Drops the draft once the server's copy, now at this revision, includes it. */
  catchUp(revision) {
    if (!this.#unconfirmed && revision >= this.acceptedRevision) this.draft = void 0;
  }
  /** Fails the write that has not been sent, and forgets the draft. */
  abandon(reason) {
    this.#waiting?.done.reject(reason);
    this.#waiting = void 0;
    this.#unconfirmed = false;
    this.draft = void 0;
  }
  async #drain() {
    this.#draining = true;
    let accepted2;
    for (let next = this.#take(); next; next = this.#take()) {
      try {
        this.acceptedRevision = await this.put(next.state, this.#baseRevision);
        this.#baseRevision = this.acceptedRevision;
        this.#unconfirmed = this.#waiting !== void 0;
        accepted2 = next.state;
        next.done.resolve();
      } catch (reason) {
        this.abandon(reason);
        this.draft = accepted2;
        next.done.reject(reason);
      }
      this.onSettled();
      await pause(spacingMs);
    }
    this.#draining = false;
  }
  #take() {
    const next = this.#waiting;
    this.#waiting = void 0;
    return next;
  }
};

// src/sdk/widget-store.ts
var ArenaWidgetStore = class {
  #session;
  #path;
  #entries = /* @__PURE__ */ new Map();
  /** The last revision of each unmounted id, so that a replay cannot bring it back. */
  #unmountedAt = /* @__PURE__ */ new Map();
  /** Patches that wait for their widget to be fetched again. */
  #held = /* @__PURE__ */ new Map();
  #changes = new Listeners();
  #watching = new Shared((signal) => void this.#follow(signal));
  /** @internal */
  constructor(session) {
    this.#session = session;
    this.#path = `${sessionPath(session.id)}/widgets`;
    session.feed.events.add((event) => this.apply(event));
  }
  /** The widgets, in the order in which they were mounted. */
  list() {
    return Array.from(this.#entries.values(), (entry) => entry.shown);
  }
  get(id) {
    return this.#entries.get(id)?.shown;
  }
  /** Calls the listener after each change, until the returned function is called. */
  subscribe(listener) {
    return this.#changes.add(listener);
  }
  /** Takes in an event. Those that are old or not about widgets change nothing. */
  apply(event) {
    if (event.type === "data-widget-unmount") {
      const { widgetId, revision, reason } = event.data;
      if (revision > this.#revision(widgetId)) this.#remove(widgetId, reason, revision);
    } else if (event.type === "data-widget-mount") {
      const { widgetId, revision } = event.data;
      if (revision > this.#revision(widgetId)) this.#remove(widgetId, "remounted");
      this.#accept(event.data);
    } else if (event.type === "data-widget-update") {
      if ("patch" in event.data) this.#patch(event.data);
      else this.#accept(event.data);
    }
  }
  /** Fetches the mounted widgets once. */
  async load(signal) {
    await this.#load(signal);
    return this.list();
  }
  /** Loads the widgets and follows them, until the returned function is called. All watchers share one stream. */
  watch() {
    return this.#watching.hold().release;
  }
  /**
   * Replaces the widget's state. The store shows it at once; rapid writes merge into one request.
   * If someone else wrote first, the store takes the server's state and the promise rejects with status 409.
   */
  async setState(id, state) {
    if (!this.#entries.has(id)) await this.inspect(id);
    const entry = this.#entries.get(id);
    if (!entry) throw notMounted(id);
    const written = entry.writer.write(state, entry.shown.revision);
    this.#show(entry);
    return written;
  }
  /** Sets what the model is told with its next step. */
  async setContext(id, context) {
    await this.#json(id, "/context", withJson("PUT", { context }));
  }
  /** Runs a tool under the widget's grant and waits through any approval. */
  callTool(id, name, params = {}, options = {}) {
    return this.#session.feed.call(`${this.#path}/${encodeURIComponent(id)}/calls`, name, params, options);
  }
  /** An address for the frame of a widget that has a view. It holds no token of the session. */
  viewAddress(id, signal) {
    return this.#json(id, "/view", { method: "POST", signal });
  }
  async unmount(id) {
    const entry = this.#entries.get(id);
    await this.#json(id, "", { method: "DELETE" });
    if (entry && entry === this.#entries.get(id)) this.#remove(id, "closed", entry.shown.revision + 1);
  }
  /** Ends the widget's grant; it stays on show. */
  async revoke(id) {
    await this.#json(id, "/grant", { method: "DELETE" });
  }
  /** Lifts a suspension. */
  async resume(id) {
    await this.#json(id, "/resume", { method: "POST" });
  }
  /** The widget with its latest calls and what the model was told. */
  async inspect(id, signal) {
    const inspection = await this.#json(id, "", { signal });
    this.#accept(inspection.widget);
    return inspection;
  }
  async #json(id, route, init) {
    return readJson(await this.#session.request(`${this.#path}/${encodeURIComponent(id)}${route}`, init));
  }
  #revision(id) {
    return this.#entries.get(id)?.confirmed.revision ?? this.#unmountedAt.get(id) ?? -1;
  }
  #accept(widget) {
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
      () => this.#show(entry)
    );
    const entry = { confirmed, shown: confirmed, writer };
    this.#entries.set(widgetId, entry);
    this.#changes.emit({ type: "mount", widgetId, widget: confirmed });
  }
  #show(entry) {
    const { confirmed, writer, shown } = entry;
    if (this.#entries.get(confirmed.widgetId) !== entry) return;
    writer.catchUp(confirmed.revision);
    const state = writer.draft ?? confirmed.state;
    entry.shown = {
      ...confirmed,
      revision: Math.max(confirmed.revision, writer.acceptedRevision),
      state: sameJson(state, shown.state) ? shown.state : state
    };
    if (sameJson(entry.shown, shown)) entry.shown = shown;
    else this.#changes.emit({ type: "update", widgetId: confirmed.widgetId, widget: entry.shown });
  }
  #patch(update) {
    const { patch, ...fields } = update;
    const { widgetId, revision } = fields;
    if (revision <= this.#revision(widgetId)) return;
    const known = this.#entries.get(widgetId)?.confirmed;
    const document = known?.revision === revision - 1 ? patched(known, update) : void 0;
    if (known && document) this.#accept({ ...fields, ...document, text: fields.text ?? known.text });
    else if (this.#held.has(widgetId)) this.#held.get(widgetId)?.push(update);
    else void this.#refetch(widgetId);
  }
  async #refetch(id) {
    const held = [];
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
  #remove(id, reason, revision = this.#revision(id)) {
    const entry = this.#entries.get(id);
    this.#unmountedAt.set(id, revision);
    if (!entry) return;
    this.#entries.delete(id);
    entry.writer.abandon(notMounted(id));
    this.#changes.emit({ type: "unmount", widgetId: id, reason });
  }
  async #putState(id, state, revision) {
    try {
      return (await this.#json(id, "/state", withJson("PUT", { revision, state }))).revision;
    } catch (reason) {
      const current = hasStatus(reason, 409) && reason.body.widget;
      if (current) this.#accept(current);
      throw reason;
    }
  }
  async #load(signal) {
    const before = Array.from(this.#entries.values(), (entry) => entry.confirmed);
    const response = await this.#session.request(this.#path, { signal });
    const { widgets, lastEventId } = await readJson(response);
    const mounted = new Set(widgets.map((widget) => widget.widgetId));
    for (const { widgetId, revision } of before) {
      if (!mounted.has(widgetId) && this.#revision(widgetId) === revision) this.#remove(widgetId, "gone");
    }
    for (const widget of widgets) this.#accept(widget);
    return lastEventId;
  }
  async #follow(signal) {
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
};
function patched({ props, state }, { patch }) {
  try {
    return applyPatch({ props, state }, patch);
  } catch {
    return void 0;
  }
}
function notMounted(id) {
  return new ArenaApiError(`The widget ${id} is not mounted`, 404, {});
}

// src/sdk/session.ts
var ArenaSession = class {
  id;
  /** The last event seen; a new stream starts after it. */
  lastEventId = "0";
  widgets;
  /** @internal */
  feed;
  #client;
  #path;
  #credentials;
  #refreshing;
  constructor(client, { sessionId, token, expiresAt }) {
    this.id = sessionId;
    this.#client = client;
    this.#path = sessionPath(sessionId);
    this.#credentials = { sessionId, token, ...expiresAt && { expiresAt } };
    this.feed = new Feed(this);
    this.widgets = new ArenaWidgetStore(this);
  }
  get credentials() {
    return { ...this.#credentials };
  }
  setLastEventId(value) {
    this.lastEventId = value || "0";
  }
  /** Trades the token for a new one. Calls that overlap share one request. */
  refreshToken(signal) {
    this.#refreshing ??= this.#refresh().finally(() => {
      this.#refreshing = void 0;
    });
    return abortable(this.#refreshing, signal);
  }
  /** Fetches a path of the server with the session's token. After a 401 it refreshes and tries once more. */
  async request(pathname, init = {}) {
    const { token } = this.#credentials;
    const response = await this.#client.request(pathname, withBearer(token, init));
    if (response.status !== 401) return response;
    await response.body?.cancel().catch(() => {
    });
    if (token === this.#credentials.token) await this.refreshToken(init.signal ?? void 0);
    return this.#client.request(pathname, withBearer(this.#credentials.token, init));
  }
  async getHistory(signal) {
    const history = await this.#json("/messages", { signal });
    this.setLastEventId(history.lastEventId);
    return { ...history, lastEventId: this.lastEventId, activePrompt: history.activePrompt || null };
  }
  /** Stores a file in the workspace. The server refuses that during a turn, unless `duringTurn` is set. */
  async upload(input, signal, { duringTurn = false } = {}) {
    const data = "data" in input ? input.data : input;
    const body = data instanceof Blob ? data : new Blob([data]);
    const headers = {
      "content-type": input.type || body.type || "application/octet-stream",
      "x-file-name": encodeURIComponent(input.name ?? "upload.bin")
    };
    const reply = await this.#json(
      duringTurn ? "/uploads?duringTurn=true" : "/uploads",
      {
        method: "POST",
        headers,
        body,
        signal
      }
    );
    return reply.attachment;
  }
  /** Starts a turn and returns once the server has accepted the message. */
  async send(options) {
    const { signal } = options;
    const text = options.input?.trim();
    const attachments = await this.#attachments(options);
    const parts = [
      ...text ? [{ type: "text", text }] : [],
      ...attachments.map(({ path }) => ({ type: "file", path }))
    ];
    if (parts.length === 0) throw new Error("send requires input or at least one file");
    const id = options.messageId || newId();
    const payload = {
      chatId: this.id,
      trigger: "submit-message",
      messageId: id,
      message: { id, role: "user", parts },
      metadata: {
        originHost: globalThis.location?.host ?? "",
        timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
        submissionSource: "sdk",
        ...options.metadata
      }
    };
    const init = withJson("POST", { kind: "message", payload }, signal);
    init.headers = { ...init.headers, "x-trigger-source": "sdk", "x-part-id": newId() };
    const reply = await readJson(await this.request(`${realtimePath(this.id)}/in/append`, init));
    const { accepted: accepted2, sessionId, messageId, afterEventId } = reply;
    return { accepted: accepted2, sessionId, messageId, afterEventId, attachments: reply.attachments ?? attachments };
  }
  /** Has the model read a message before its next step. With no turn running, it starts one. */
  steer(options) {
    return this.#queue("steer", options);
  }
  /** Has the model read a message when the turn would end. With no turn running, it starts one. */
  followUp(options) {
    return this.#queue("followUp", options);
  }
  /** Gives a message a turn of its own, after those before it. */
  enqueue(options) {
    return this.#queue("turn", options);
  }
  /** Drops a waiting message, and says whether it was still waiting. */
  async dequeue(messageId, signal) {
    const route = `/queue/${encodeURIComponent(messageId)}`;
    return (await this.#json(route, { method: "DELETE", signal })).removed;
  }
  /** Drops the steering and follow-up messages that wait, and returns them. */
  async clearQueue(signal) {
    return (await this.#json("/queue", { method: "DELETE", signal })).removed;
  }
  /** Frees the messages that were paused when a turn did not succeed. */
  async resumeQueue(signal) {
    await this.#json("/resume-queue", { method: "POST", signal });
  }
  /** Starts a turn that takes up the latest one, which did not succeed. */
  continue({ messageId, signal } = {}) {
    return this.#json("/continue", withJson("POST", { messageId }, signal));
  }
  /** Has the model summarise the conversation for later requests. The history stays. */
  compact(instructions = "", signal) {
    return this.#json("/compact", withJson("POST", { instructions }, signal));
  }
  getStatus(signal) {
    return this.#json("/status", { signal });
  }
  /** Follows the session's events until closed, or until the server refuses the session for good. */
  connect(options = {}) {
    if (options.lastEventId !== void 0) this.setLastEventId(options.lastEventId);
    return new ArenaEventStream(this, options);
  }
  /** Sends a message and yields the events of its turn. */
  stream(options) {
    return streamTurn(this, options);
  }
  /** Sends a message and waits for the end of its turn. */
  run(options) {
    return collectTurn(this.stream(options));
  }
  /** Stops the running turn, and says whether there was one. */
  async cancel(signal) {
    return (await this.#json("/cancel", { method: "POST", signal })).cancelled;
  }
  /** The questions and approvals that are waiting now. */
  async getRequests(signal) {
    return (await this.#json("/requests", { signal })).requests;
  }
  async respondToInput(requestId, answers, signal) {
    await this.#json("/input-response", withJson("POST", { requestId, answers }, signal));
  }
  async approve(requestId, decision, signal) {
    await this.#json(`/approvals/${encodeURIComponent(requestId)}`, withJson("POST", { decision }, signal));
  }
  async getTools(signal) {
    return (await this.#json("/tools", { signal })).tools;
  }
  /** Runs a tool outside any turn and waits through any approval. A tool's failure is a result, not a rejection. */
  callTool(name, params = {}, options = {}) {
    return this.feed.call(`${this.#path}/calls`, name, params, options);
  }
  listFiles(path = "", signal) {
    return this.#json(`/files?${new URLSearchParams({ path })}`, { signal });
  }
  /** An address for a sandboxed frame: it needs no token, and the file's relative links work under it. */
  async previewUrl(path, signal) {
    const { url } = await this.#json("/previews", withJson("POST", { path }, signal));
    return url.startsWith("/") ? this.#client.resolveUrl(url) : url;
  }
  /** A file's address. It relies on the session's cookie; where that is not sent, use `download` or `previewUrl`. */
  workspaceUrl(filePath) {
    return this.#client.resolveUrl(this.#workspacePath(filePath));
  }
  async download(filePath, signal) {
    return (await accepted(await this.request(this.#workspacePath(filePath), { signal }))).blob();
  }
  /** Opens the raw event stream once. */
  async openEventResponse(signal, { lastEventId = this.lastEventId, messages } = {}) {
    const path = `${realtimePath(this.id)}/out${messages === false ? "?messages=false" : ""}`;
    const headers = { accept: "text/event-stream", "last-event-id": lastEventId };
    return accepted(await this.request(path, { headers, signal, cache: "no-store" }));
  }
  async #attachments({ attachments = [], files = [], signal }, duringTurn = false) {
    return [...attachments, ...await Promise.all(files.map((file) => this.upload(file, signal, { duringTurn })))];
  }
  async #queue(purpose, options) {
    const { input: text, messageId, signal } = options;
    const attachments = (await this.#attachments(options, true)).map(({ path }) => path);
    return this.#json("/queue", withJson("POST", { purpose, messageId, text, attachments }, signal));
  }
  async #refresh() {
    const init = withBearer(this.#credentials.token, withJson("POST", { sessionId: this.id }));
    const response = await this.#client.request("/api/chat/trigger-token", init);
    const { token, expiresAt } = await readJson(response);
    this.#credentials = { sessionId: this.id, token, expiresAt };
    this.#client.credentialsChanged(this.#credentials);
    return this.credentials;
  }
  async #json(route, init) {
    return readJson(await this.request(this.#path + route, init));
  }
  #workspacePath(filePath) {
    const segments2 = filePath.replace(/^\/home\/user(\/|$)/, "").split("/");
    return `${this.#path}/workspace/${segments2.map(encodeURIComponent).join("/")}`;
  }
};

// src/sdk/client.ts
function defaultArenaClientContext() {
  const now = /* @__PURE__ */ new Date();
  const wallClock = new Date(now.getTime() - now.getTimezoneOffset() * 6e4);
  return {
    currentDate: wallClock.toISOString().slice(0, 10),
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC"
  };
}
var ArenaClient = class {
  sessions = {
    create: (options) => this.createSession(options),
    resume: (credentials) => this.resumeSession(credentials),
    /** One page of sessions, newest first. */
    list: ({ limit, cursor, hidden, signal } = {}) => {
      const query = new URLSearchParams();
      if (limit !== void 0) query.set("limit", String(limit));
      if (cursor) query.set("cursor", cursor);
      return this.#json(`/api/${hidden ? "operator" : "chat"}/sessions?${query}`, { signal });
    },
    /** Joins a session with a further token; its earlier tokens keep working. */
    open: (id, signal) => this.#join(`${sessionPath(id)}/open`, { method: "POST", signal }),
    /** Joins the hidden session without a conversation, for calling tools directly. */
    playground: (signal) => this.#join("/api/playground", { method: "POST", signal }),
    rename: (id, title, signal) => this.#json(sessionPath(id), withJson("PATCH", { title }, signal)),
    delete: async (id, signal) => {
      await this.#json(sessionPath(id), { method: "DELETE", signal });
    }
  };
  #options;
  #baseUrl;
  constructor(options = {}) {
    this.#options = { ...options };
    this.#baseUrl = (options.baseUrl ?? "").replace(/\/+$/, "");
  }
  getConfig(signal) {
    return this.#json("/api/config", { signal });
  }
  createSession({ currentDate, timezone, location, signal } = {}) {
    const here = defaultArenaClientContext();
    const context = {
      currentDate: currentDate || here.currentDate,
      timezone: timezone || here.timezone,
      location: location ?? void 0
    };
    return this.#join("/api/chat/trigger-session", withJson("POST", context, signal));
  }
  resumeSession(credentials) {
    if (!credentials.sessionId || !credentials.token) throw new Error("Give resumeSession both a sessionId and token");
    this.credentialsChanged(credentials);
    return new ArenaSession(this, credentials);
  }
  /** Runs one turn in a new session. */
  async run(options, createOptions = {}) {
    const session = await this.createSession({ signal: options.signal, ...createOptions });
    return { ...await session.run(options), session };
  }
  /** Fetches a path of the server, with the API token unless `init` has a credential of its own. */
  async request(pathname, init = {}) {
    const { apiToken, credentials = "same-origin", fetch: send = fetch } = this.#options;
    const signed = apiToken && !new Headers(init.headers).has("authorization") ? withBearer(apiToken, init) : init;
    return send(this.resolveUrl(pathname), { ...signed, credentials: init.credentials ?? credentials });
  }
  resolveUrl(pathname) {
    return this.#baseUrl + pathname;
  }
  credentialsChanged(credentials) {
    this.#options.onCredentials?.({ ...credentials });
  }
  async #json(pathname, init) {
    return readJson(await this.request(pathname, init));
  }
  async #join(pathname, init) {
    const reply = await this.#json(pathname, init);
    return this.resumeSession({
      sessionId: reply.sessionId,
      token: reply.publicAccessToken,
      expiresAt: reply.expiresAt
    });
  }
};
export {
  ArenaApiError,
  ArenaClient,
  ArenaEventStream,
  ArenaSession,
  defaultArenaClientContext
};
