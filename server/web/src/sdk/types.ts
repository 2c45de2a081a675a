// What the server sends and accepts. Times are ISO 8601 text.

export type ArenaObject = Record<string, unknown>;

export interface ArenaLocation {
  city?: string;
  region?: string;
  country?: string;
}

export interface ArenaClientContext {
  currentDate: string;
  timezone: string;
  location?: ArenaLocation;
}

export interface ArenaCredentials {
  sessionId: string;
  token: string;
  expiresAt?: string;
}

export interface ArenaConfigResponse {
  model: string;
  protocol: string;
  scripted: boolean;
  /** What to set, when there is no usable model. */
  setup?: string;
  /** Whether this caller needs an API token to create or list sessions. */
  tokenRequired: boolean;
  sandbox: boolean;
  /** Whether this caller may list and open every session. */
  operator?: boolean;
}

export interface ArenaSessionSummary {
  sessionId: string;
  title: string;
  status: "idle" | "running" | "waiting";
  createdAt: string;
  updatedAt: string;
  user?: string;
  /** Whether lists leave it out unless they are asked for such sessions. */
  hidden?: boolean;
  /** Whether it works in a folder of the machine, and not in a workspace of its own. */
  realFolder?: boolean;
}

export interface ArenaSessionPage {
  sessions: ArenaSessionSummary[];
  nextCursor?: string;
}

export interface ArenaToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export type ArenaMessage =
  | { role: "system"; content: string }
  | { role: "user"; content: string | Array<{ text: string } | { image: string }> }
  | {
      role: "assistant";
      content: string;
      reasoning_content: string;
      tool_calls?: ArenaToolCall[];
      usage?: ArenaObject & { prompt_tokens?: number; completion_tokens?: number; total_tokens?: number };
      reasoning_details?: ArenaObject[];
    }
  | { role: "tool"; tool_call_id: string; content: string };

export interface ArenaHistory {
  messages: ArenaMessage[];
  lastEventId: string;
  activePrompt: string | null;
  /** How many of the first messages were imported, and so have no events. */
  importedMessages?: number;
}

export interface ArenaAttachment {
  name: string;
  path: string;
  mimeType: string;
  size: number;
  url?: string;
}

export interface ArenaSendResult {
  accepted: boolean;
  sessionId: string;
  messageId: string;
  attachments: ArenaAttachment[];
  /** From `send`: a stream that starts after this event has the whole of the message's turn. */
  afterEventId?: string;
}

/** When the model reads a message: before its next step, when its turn would end, or in a turn of its own. */
export type ArenaPurpose = "steer" | "followUp" | "turn";

export interface ArenaQueuedMessage {
  messageId: string;
  /** A "notice" is from Arena, not from the user. */
  purpose: ArenaPurpose | "notice";
  text: string;
  queuedAt: string;
  /** Whether it waits for `resumeQueue`, because a turn did not succeed. */
  paused: boolean;
}

export interface ArenaSessionStatus {
  running: boolean;
  compacting: boolean;
  /** Whether there is a turn for `continue` to take up. */
  interrupted: boolean;
  queue: ArenaQueuedMessage[];
  /** The tokens of the whole session. */
  usage: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number; reasoning?: number };
  /** An estimate of the conversation as the model would get it. */
  contextTokens: number;
}

export interface ArenaCompaction {
  reason: "threshold" | "overflow" | "manual";
  summary?: string;
  tokensBefore?: number;
  error?: ArenaToolError;
}

export interface ArenaQuestion {
  id: string;
  question: string;
  options: Array<{ id: string; label: string; description?: string }>;
  allowCustomResponse?: boolean;
}

export interface ArenaAnswer {
  questionId: string;
  optionId?: string;
  customResponse?: string;
}

/** Who made a call: the model, a widget, a script, and so on. */
export interface ArenaOrigin {
  kind: string;
  id?: string;
}

/** A question or an approval that waits for the user. */
export interface ArenaInputRequest {
  requestId: string;
  toolCallId: string;
  questions: ArenaQuestion[];
  toolName: string;
  origin: ArenaOrigin;
  approval?: { params: unknown; rule: string; reason: string; expiresAt: string };
}

export type ArenaDecision = "allow" | "deny" | "always";

export interface ArenaTool {
  name: string;
  description: string;
  parameters: ArenaObject;
  source: string;
  hints: ArenaObject;
}

export interface ArenaToolError {
  code: string;
  message: string;
}

export type ArenaContent =
  | { type: "text"; data: { text: string; format?: "plain" | "markdown" | "html" } }
  | { type: "widget"; data: { widgetId: string; widgetType: string; props: ArenaObject; state?: ArenaObject } };

export interface ArenaToolResult {
  success: boolean;
  data?: unknown;
  error?: ArenaToolError;
  structuredContent: { type: "text" | "widget" | "mixed"; content: ArenaContent[] };
  files?: ArenaObject[];
  callId: string;
  /** The id that events and widgets know the call by. */
  toolCallId: string;
}

export interface ArenaFileEntry {
  name: string;
  path: string;
  kind: "file" | "directory";
  size: number;
  modifiedAt: string;
}

export interface ArenaFileList {
  path: string;
  entries: ArenaFileEntry[];
  truncated: boolean;
}

export interface ArenaPreview {
  url: string;
  expiresAt: string;
}

export interface ArenaGrant {
  tools: Array<{ name: string; alias?: string; arguments?: ArenaObject }>;
  expiresAt?: string;
  revoked?: boolean;
}

/** The domains that a view may use, by what for. */
export interface ArenaViewDomains {
  connectDomains?: string[];
  resourceDomains?: string[];
  frameDomains?: string[];
  baseUriDomains?: string[];
}

/** What a widget's own page of HTML declares. */
export interface ArenaView extends ArenaViewDomains {
  hash: string;
  permissions?: string[];
  displayModes?: string[];
  prefersBorder?: boolean;
}

/** Where a sandboxed frame can load a widget's view, for a short while. */
export interface ArenaViewAddress {
  url: string;
  expiresAt: string;
  /** Whether it is the view of an MCP server's tool, whose props are that tool's call. */
  app: boolean;
  /** Those of the declared domains that its policy allows. */
  csp: ArenaViewDomains;
}

/** A mounted widget. It is never changed in place: a part that did not change keeps its identity. */
export interface ArenaWidget<Props = ArenaObject, State = ArenaObject> {
  widgetId: string;
  widgetType: string;
  revision: number;
  props: Props;
  state: State;
  toolCallId?: string;
  /** How the widget reads when it is not drawn, in Markdown. */
  text: string;
  /** Set on a diff or an output that a tool shows by itself. */
  automatic?: boolean;
  /** Set if the widget is drawn by a page of its own. */
  view?: ArenaView;
  grant: ArenaGrant;
  /** Why the server has suspended the widget, if it has. */
  suspended?: string;
  /** What the widget tells the model. */
  context?: unknown;
}

export interface ArenaWidgetInspection {
  widget: ArenaWidget;
  calls: Array<{
    time: string;
    name: string;
    params: unknown;
    outcome: string;
    rule: string;
    answeredBy?: string;
    durationMs: number;
  }>;
  told: Array<{ time: string; messageId: string; step: number; revision: number; context: unknown }>;
}

/** One operation of a JSON Patch (RFC 6902). */
export type ArenaPatchOperation =
  | { op: "add" | "replace" | "test"; path: string; value: unknown }
  | { op: "remove"; path: string }
  | { op: "move" | "copy"; path: string; from: string };
