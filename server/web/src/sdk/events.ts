import type {
  ArenaAttachment,
  ArenaCompaction,
  ArenaInputRequest,
  ArenaMessage,
  ArenaOrigin,
  ArenaPatchOperation,
  ArenaQueuedMessage,
  ArenaToolError,
  ArenaWidget,
} from "./types.js";

export interface ArenaAgentStatus {
  phase: "model" | "model-complete" | "tool-running" | "waiting-for-input" | "tool-complete";
  label: string;
  step?: number;
  toolCallId?: string;
  toolName?: string;
}

export type ArenaFileNotice = { path: string; url: string; sourceTool: string };

/** An update whose `patch` applies to the document `{props, state}`. */
export interface ArenaWidgetPatch extends Omit<ArenaWidget, "props" | "state" | "text"> {
  patch: ArenaPatchOperation[];
  text?: string;
}

export interface ArenaQueueNotice extends Pick<ArenaQueuedMessage, "messageId" | "purpose" | "text"> {
  attachments: ArenaAttachment[];
}

/** The fields of each event, by its type. */
export interface ArenaEventMap {
  start: {
    messageId: string;
    prompt?: string;
    attachments?: ArenaAttachment[];
    purpose?: "steer" | "followUp" | "notice" | "continue";
  };
  "reasoning-start": { id: string };
  "reasoning-delta": { id: string; delta: string };
  "reasoning-end": { id: string };
  "text-start": { id: string };
  "text-delta": { id: string; delta: string };
  "text-end": { id: string };
  "tool-input-start": { toolCallId: string; toolName: string };
  "tool-input-delta": { toolCallId: string; toolName: string; inputTextDelta: string };
  "tool-input-available": { toolCallId: string; toolName: string; input: unknown };
  "tool-output-available": { toolCallId: string; output: unknown };
  "data-agent-status": { data: ArenaAgentStatus };
  /** Withdraws the text, reasoning and tool fragments sent since that step's `model` status. */
  "data-step-reset": { data: { step: number } };
  "data-workspace": { data: ArenaFileNotice };
  "data-present-file": { data: ArenaFileNotice };
  "data-user-input-request": { data: ArenaInputRequest };
  "data-user-input-submitted": {
    data: {
      requestId: string;
      toolCallId: string;
      answers: Array<{ questionId: string; selectedOptionId: string | null; customResponse: string | null }>;
    };
  };
  /** The tool has stopped waiting for the answer. */
  "data-user-input-withdrawn": { data: { requestId: string; toolCallId: string } };
  /** Ends a call made outside a turn, and closes any request of that call. */
  "data-call-complete": {
    data: { toolCallId: string; toolName: string; origin: ArenaOrigin; success: boolean; error?: ArenaToolError };
  };
  "data-widget-mount": { data: ArenaWidget };
  "data-widget-update": { data: ArenaWidget | ArenaWidgetPatch };
  "data-widget-unmount": { data: { widgetId: string; revision: number; reason: string } };
  "data-widget-context": { data: { widgetId: string; revision: number; messageId: string; step: number } };
  /** A message waits, until it is delivered or removed, or a turn starts with its id. */
  "data-queue-add": { data: ArenaQueueNotice };
  "data-queue-deliver": { data: ArenaQueueNotice };
  "data-queue-remove": { data: { messageIds: string[] } };
  "data-queue-resume": { data: Record<string, never> };
  "data-compaction-start": { data: Pick<ArenaCompaction, "reason"> };
  "data-compaction-end": { data: ArenaCompaction };
  "data-messages": { data: { messages: ArenaMessage[] } };
  error: { errorText: string };
  finish: { finishReason: "stop" | "error" };
  "trigger:turn-complete": { status: "success" | "error"; error?: string; code?: string };
}

/** An event, narrowed by its `type`. Types that a newer server adds pass through too. */
export type ArenaServerEvent<Type extends keyof ArenaEventMap = keyof ArenaEventMap> = {
  [T in Type]: { type: T; eventId?: string } & ArenaEventMap[T];
}[Type];
