// The conversation as it is shown. Nothing here changes in place, so a view can skip whatever kept its identity.
import type { ArenaCompaction, ArenaQueueNotice } from "../../sdk/index.js";

export interface TextPart {
  kind: "text" | "reasoning";
  key: number;
  text: string;
}

export interface ToolPart {
  kind: "tool";
  key: number;
  callId: string;
  name: string;
  status: "preparing" | "queued" | "running" | "waiting" | "done" | "failed" | "stopped";
  /** The arguments so far, until `input` is known. */
  inputText: string;
  input?: unknown;
  output?: unknown;
  /** The diffs and live output that the tool shows by itself. */
  widgetIds: string[];
  files: string[];
}

interface WidgetPart {
  kind: "widget";
  key: number;
  widgetId: string;
  title: string;
  closed?: boolean;
}

interface FilePart {
  kind: "file";
  key: number;
  path: string;
}

/** A message of the user's that the model read in the middle of a turn. */
interface MessagePart extends Pick<Turn, "prompt" | "attachments"> {
  kind: "message";
  key: number;
}

export interface CompactionPart {
  kind: "compaction";
  key: number;
  /** Undefined while the summary is being written. */
  outcome?: ArenaCompaction;
}

export type Part = TextPart | ToolPart | WidgetPart | FilePart | MessagePart | CompactionPart;

export type Waiting = ArenaQueueNotice & { paused: boolean };

export interface Turn {
  prompt: string;
  attachments: Array<{ name: string; path: string }>;
  parts: Part[];
  running: boolean;
  failure?: { message: string; code?: string };
  /** The key of the next part. */
  nextKey: number;
  /** Parts with this key or a higher one belong to the current step. */
  stepKey: number;
}

/** The newest turn stands apart, so that a delta costs the same however long the conversation is. */
export interface Transcript {
  earlier: Turn[];
  latest?: Turn;
}

export function newTurn(prompt = "", attachments: Turn["attachments"] = []): Turn {
  return { prompt, attachments, parts: [], running: false, nextKey: 0, stepKey: 0 };
}

/** A field of a value whose shape a model or a tool chose. */
export function field(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>)[name] : undefined;
}

export function textField(value: unknown, ...names: string[]): string {
  return names.map((name) => field(value, name)).find((text) => typeof text === "string") ?? "";
}

export function replyText(turn: Turn): string {
  return turn.parts.flatMap((part) => (part.kind === "text" ? part.text : [])).join("\n\n");
}
