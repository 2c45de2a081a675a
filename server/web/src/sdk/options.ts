// What callers pass to the SDK, and what a turn gives back.
import type { ArenaFileNotice, ArenaServerEvent } from "./events.js";
import type { ArenaSession } from "./session.js";
import type {
  ArenaAnswer,
  ArenaAttachment,
  ArenaCredentials,
  ArenaInputRequest,
  ArenaLocation,
  ArenaMessage,
} from "./types.js";

export interface ArenaClientOptions {
  /** The server's address; by default the page's own. */
  baseUrl?: string;
  /** Opens the routes that create and list sessions. Requests inside a session never carry it. */
  apiToken?: string;
  fetch?: (input: RequestInfo | URL, init?: RequestInit) => Promise<Response>;
  credentials?: RequestCredentials;
  /** Called with each new token, so that it can be kept for `sessions.resume`. */
  onCredentials?: (credentials: ArenaCredentials) => void;
}

export interface ArenaCreateSessionOptions {
  currentDate?: string;
  timezone?: string;
  location?: ArenaLocation;
  signal?: AbortSignal;
}

export interface ArenaListOptions {
  limit?: number;
  cursor?: string;
  /** Also lists hidden sessions, such as those of `/query`. Only the operator may. */
  hidden?: boolean;
  signal?: AbortSignal;
}

export interface ArenaUpload {
  name: string;
  data: Blob | Uint8Array | ArrayBuffer;
  type?: string;
}

export type ArenaUploadInput = ArenaUpload | (Blob & { readonly name?: string });

export interface ArenaSendOptions {
  input?: string;
  /** Files to upload and attach. */
  files?: ArenaUploadInput[];
  /** Files that are uploaded already. */
  attachments?: ArenaAttachment[];
  messageId?: string;
  metadata?: Record<string, unknown>;
  signal?: AbortSignal;
}

export type ArenaQueueOptions = Omit<ArenaSendOptions, "metadata">;

export type ArenaConnectionState = "connecting" | "connected" | "reconnecting" | "closed";

export interface ArenaConnectOptions {
  /** Start after this event; by default after the session's `lastEventId`. "0" replays everything. */
  lastEventId?: string;
  /** False goes without `data-messages`, which repeats the whole history after each turn. */
  messages?: boolean;
  reconnect?: boolean;
  reconnectDelayMs?: number;
  signal?: AbortSignal;
  onEvent?: (event: ArenaServerEvent) => void;
  onStateChange?: (state: ArenaConnectionState) => void;
  onError?: (error: Error) => void;
}

export interface ArenaStreamOptions extends ArenaSendOptions {
  reconnect?: boolean;
  reconnectDelayMs?: number;
  /** Whether aborting `signal` also stops the turn on the server. True by default. */
  cancelOnAbort?: boolean;
  /** Answers questions and approvals. If it fails, the turn is cancelled. */
  onInputRequired?: (request: ArenaInputRequest, session: ArenaSession) => Promise<ArenaAnswer[]> | ArenaAnswer[];
}

export interface ArenaCallOptions {
  /** A call that is repeated under the same id runs once. */
  callId?: string;
  /** Stops the waiting, not the call. */
  signal?: AbortSignal;
  /** Called when the call has to wait for the user. */
  onPending?: (toolCallId: string) => void;
}

export interface ArenaTurnResult {
  /** "unknown" when the stream ended before the turn did. */
  status: "success" | "error" | "unknown";
  text: string;
  reasoning: string;
  messages: ArenaMessage[];
  files: ArenaFileNotice[];
  events: ArenaServerEvent[];
  error?: string;
  code?: string;
}

export interface ArenaRunResult extends ArenaTurnResult {
  session: ArenaSession;
}
