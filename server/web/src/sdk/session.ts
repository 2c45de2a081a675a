import { abortable } from "./async.js";
import type { ArenaClient } from "./client.js";
import { ArenaEventStream } from "./event-stream.js";
import type { ArenaServerEvent } from "./events.js";
import { Feed } from "./feed.js";
import { accepted, newId, readJson, realtimePath, sessionPath, withBearer, withJson } from "./http.js";
import type {
  ArenaCallOptions,
  ArenaConnectOptions,
  ArenaQueueOptions,
  ArenaSendOptions,
  ArenaStreamOptions,
  ArenaTurnResult,
  ArenaUploadInput,
} from "./options.js";
import { collectTurn, streamTurn } from "./turn.js";
import type {
  ArenaAnswer,
  ArenaAttachment,
  ArenaCompaction,
  ArenaCredentials,
  ArenaDecision,
  ArenaFileList,
  ArenaHistory,
  ArenaInputRequest,
  ArenaObject,
  ArenaPreview,
  ArenaPurpose,
  ArenaQueuedMessage,
  ArenaSendResult,
  ArenaSessionStatus,
  ArenaTool,
  ArenaToolResult,
} from "./types.js";
import { ArenaWidgetStore } from "./widget-store.js";

/** A conversation and its workspace. */
export class ArenaSession {
  readonly id: string;
  /** The last event seen; a new stream starts after it. */
  lastEventId = "0";
  readonly widgets: ArenaWidgetStore;
  /** @internal */
  readonly feed: Feed;

  readonly #client: ArenaClient;
  readonly #path: string;
  #credentials: ArenaCredentials;
  #refreshing: Promise<ArenaCredentials> | undefined;

  constructor(client: ArenaClient, { sessionId, token, expiresAt }: ArenaCredentials) {
    this.id = sessionId;
    this.#client = client;
    this.#path = sessionPath(sessionId);
    this.#credentials = { sessionId, token, ...(expiresAt && { expiresAt }) };
    this.feed = new Feed(this);
    this.widgets = new ArenaWidgetStore(this);
  }

  get credentials(): ArenaCredentials {
    return { ...this.#credentials };
  }

  setLastEventId(value: string): void {
    this.lastEventId = value || "0";
  }

  /** Trades the token for a new one. Calls that overlap share one request. */
  refreshToken(signal?: AbortSignal): Promise<ArenaCredentials> {
    // The request itself is never aborted: its reply is the only copy of the new token.
    this.#refreshing ??= this.#refresh().finally(() => {
      this.#refreshing = undefined;
    });
    return abortable(this.#refreshing, signal);
  }

  /** Fetches a path of the server with the session's token. After a 401 it refreshes and tries once more. */
  async request(pathname: string, init: RequestInit = {}): Promise<Response> {
    const { token } = this.#credentials;
    const response = await this.#client.request(pathname, withBearer(token, init));
    if (response.status !== 401) return response;
    await response.body?.cancel().catch(() => {});
    if (token === this.#credentials.token) await this.refreshToken(init.signal ?? undefined);
    return this.#client.request(pathname, withBearer(this.#credentials.token, init));
  }

  async getHistory(signal?: AbortSignal): Promise<ArenaHistory> {
    const history = await this.#json<ArenaHistory>("/messages", { signal });
    this.setLastEventId(history.lastEventId);
    return { ...history, lastEventId: this.lastEventId, activePrompt: history.activePrompt || null };
  }

  /** Stores a file in the workspace. The server refuses that during a turn, unless `duringTurn` is set. */
  async upload(input: ArenaUploadInput, signal?: AbortSignal, { duringTurn = false } = {}): Promise<ArenaAttachment> {
    const data = "data" in input ? input.data : input;
    const body = data instanceof Blob ? data : new Blob([data as BlobPart]);
    const headers = {
      "content-type": input.type || body.type || "application/octet-stream",
      "x-file-name": encodeURIComponent(input.name ?? "upload.bin"),
    };
    const reply = await this.#json<{ attachment: ArenaAttachment }>(
      duringTurn ? "/uploads?duringTurn=true" : "/uploads",
      {
        method: "POST",
        headers,
        body,
        signal,
      },
    );
    return reply.attachment;
  }

  /** Starts a turn and returns once the server has accepted the message. */
  async send(options: ArenaSendOptions): Promise<ArenaSendResult> {
    const { signal } = options;
    const text = options.input?.trim();
    const attachments = await this.#attachments(options);
    const parts = [
      ...(text ? [{ type: "text", text }] : []),
      ...attachments.map(({ path }) => ({ type: "file", path })),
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
        ...options.metadata,
      },
    };
    const init = withJson("POST", { kind: "message", payload }, signal);
    init.headers = { ...init.headers, "x-trigger-source": "sdk", "x-part-id": newId() };
    const reply = await readJson<ArenaSendResult>(await this.request(`${realtimePath(this.id)}/in/append`, init));
    const { accepted, sessionId, messageId, afterEventId } = reply;
    return { accepted, sessionId, messageId, afterEventId, attachments: reply.attachments ?? attachments };
  }

  /** Has the model read a message before its next step. With no turn running, it starts one. */
  steer(options: ArenaQueueOptions): Promise<ArenaSendResult> {
    return this.#queue("steer", options);
  }

  /** Has the model read a message when the turn would end. With no turn running, it starts one. */
  followUp(options: ArenaQueueOptions): Promise<ArenaSendResult> {
    return this.#queue("followUp", options);
  }

  /** Gives a message a turn of its own, after those before it. */
  enqueue(options: ArenaQueueOptions): Promise<ArenaSendResult> {
    return this.#queue("turn", options);
  }

  /** Drops a waiting message, and says whether it was still waiting. */
  async dequeue(messageId: string, signal?: AbortSignal): Promise<boolean> {
    const route = `/queue/${encodeURIComponent(messageId)}`;
    return (await this.#json<{ removed: boolean }>(route, { method: "DELETE", signal })).removed;
  }

  /** Drops the steering and follow-up messages that wait, and returns them. */
  async clearQueue(signal?: AbortSignal): Promise<ArenaQueuedMessage[]> {
    return (await this.#json<{ removed: ArenaQueuedMessage[] }>("/queue", { method: "DELETE", signal })).removed;
  }

  /** Frees the messages that were paused when a turn did not succeed. */
  async resumeQueue(signal?: AbortSignal): Promise<void> {
    await this.#json("/resume-queue", { method: "POST", signal });
  }

  /** Starts a turn that takes up the latest one, which did not succeed. */
  continue({ messageId, signal }: Pick<ArenaSendOptions, "messageId" | "signal"> = {}): Promise<ArenaSendResult> {
    return this.#json("/continue", withJson("POST", { messageId }, signal));
  }

  /** Has the model summarise the conversation for later requests. The history stays. */
  compact(instructions = "", signal?: AbortSignal): Promise<ArenaCompaction> {
    return this.#json("/compact", withJson("POST", { instructions }, signal));
  }

  getStatus(signal?: AbortSignal): Promise<ArenaSessionStatus> {
    return this.#json("/status", { signal });
  }

  /** Follows the session's events until closed, or until the server refuses the session for good. */
  connect(options: ArenaConnectOptions = {}): ArenaEventStream {
    if (options.lastEventId !== undefined) this.setLastEventId(options.lastEventId);
    return new ArenaEventStream(this, options);
  }

  /** Sends a message and yields the events of its turn. */
  stream(options: ArenaStreamOptions): AsyncGenerator<ArenaServerEvent> {
    return streamTurn(this, options);
  }

  /** Sends a message and waits for the end of its turn. */
  run(options: ArenaStreamOptions): Promise<ArenaTurnResult> {
    return collectTurn(this.stream(options));
  }

  /** Stops the running turn, and says whether there was one. */
  async cancel(signal?: AbortSignal): Promise<boolean> {
    return (await this.#json<{ cancelled: boolean }>("/cancel", { method: "POST", signal })).cancelled;
  }

  /** The questions and approvals that are waiting now. */
  async getRequests(signal?: AbortSignal): Promise<ArenaInputRequest[]> {
    return (await this.#json<{ requests: ArenaInputRequest[] }>("/requests", { signal })).requests;
  }

  async respondToInput(requestId: string, answers: ArenaAnswer[], signal?: AbortSignal): Promise<void> {
    await this.#json("/input-response", withJson("POST", { requestId, answers }, signal));
  }

  async approve(requestId: string, decision: ArenaDecision, signal?: AbortSignal): Promise<void> {
    await this.#json(`/approvals/${encodeURIComponent(requestId)}`, withJson("POST", { decision }, signal));
  }

  async getTools(signal?: AbortSignal): Promise<ArenaTool[]> {
    return (await this.#json<{ tools: ArenaTool[] }>("/tools", { signal })).tools;
  }

  /** Runs a tool outside any turn and waits through any approval. A tool's failure is a result, not a rejection. */
  callTool(name: string, params: ArenaObject = {}, options: ArenaCallOptions = {}): Promise<ArenaToolResult> {
    return this.feed.call(`${this.#path}/calls`, name, params, options);
  }

  listFiles(path = "", signal?: AbortSignal): Promise<ArenaFileList> {
    return this.#json(`/files?${new URLSearchParams({ path })}`, { signal });
  }

  /** An address for a sandboxed frame: it needs no token, and the file's relative links work under it. */
  async previewUrl(path: string, signal?: AbortSignal): Promise<string> {
    const { url } = await this.#json<ArenaPreview>("/previews", withJson("POST", { path }, signal));
    return url.startsWith("/") ? this.#client.resolveUrl(url) : url;
  }

  /** A file's address. It relies on the session's cookie; where that is not sent, use `download` or `previewUrl`. */
  workspaceUrl(filePath: string): string {
    return this.#client.resolveUrl(this.#workspacePath(filePath));
  }

  async download(filePath: string, signal?: AbortSignal): Promise<Blob> {
    return (await accepted(await this.request(this.#workspacePath(filePath), { signal }))).blob();
  }

  /** Opens the raw event stream once. */
  async openEventResponse(
    signal: AbortSignal,
    { lastEventId = this.lastEventId, messages }: Pick<ArenaConnectOptions, "lastEventId" | "messages"> = {},
  ): Promise<Response> {
    const path = `${realtimePath(this.id)}/out${messages === false ? "?messages=false" : ""}`;
    const headers = { accept: "text/event-stream", "last-event-id": lastEventId };
    // Without no-store, a browser's cache makes a second stream of the same address wait for the first.
    return accepted(await this.request(path, { headers, signal, cache: "no-store" }));
  }

  async #attachments(
    { attachments = [], files = [], signal }: ArenaQueueOptions,
    duringTurn = false,
  ): Promise<ArenaAttachment[]> {
    return [...attachments, ...(await Promise.all(files.map((file) => this.upload(file, signal, { duringTurn }))))];
  }

  async #queue(purpose: ArenaPurpose, options: ArenaQueueOptions): Promise<ArenaSendResult> {
    const { input: text, messageId, signal } = options;
    const attachments = (await this.#attachments(options, true)).map(({ path }) => path);
    return this.#json("/queue", withJson("POST", { purpose, messageId, text, attachments }, signal));
  }

  async #refresh(): Promise<ArenaCredentials> {
    const init = withBearer(this.#credentials.token, withJson("POST", { sessionId: this.id }));
    const response = await this.#client.request("/api/chat/trigger-token", init);
    const { token, expiresAt } = await readJson<ArenaCredentials>(response);
    this.#credentials = { sessionId: this.id, token, expiresAt };
    this.#client.credentialsChanged(this.#credentials);
    return this.credentials;
  }

  async #json<T>(route: string, init: RequestInit): Promise<T> {
    return readJson(await this.request(this.#path + route, init));
  }

  #workspacePath(filePath: string): string {
    const segments = filePath.replace(/^\/home\/user(\/|$)/, "").split("/");
    return `${this.#path}/workspace/${segments.map(encodeURIComponent).join("/")}`;
  }
}
