import type { ArenaServerEvent, ArenaWidget } from "../../sdk/index.js";
import { field, type Part, type TextPart, type ToolPart, type Turn, textField } from "./model.js";

/** Returns the turn after an event, or the same turn if the event does not show. */
export function reduceTurn(turn: Turn, event: ArenaServerEvent): Turn {
  switch (event.type) {
    case "text-delta":
      return addText(turn, "text", event.delta);
    case "reasoning-delta":
      return addText(turn, "reasoning", event.delta);
    case "tool-input-start":
      return withTool(turn, event);
    case "tool-input-delta":
      return changeTool(turn, event.toolCallId, (tool) => ({ inputText: tool.inputText + event.inputTextDelta }));
    case "tool-input-available":
      return changeTool(withTool(turn, event), event.toolCallId, () => ({
        name: event.toolName,
        input: event.input,
        inputText: "",
        status: "queued",
      }));
    case "tool-output-available":
      return changeTool(turn, event.toolCallId, () => ({ output: event.output, status: outcome(event.output) }));
    case "data-agent-status": {
      const { phase, toolCallId } = event.data;
      if (phase === "model") return { ...turn, stepKey: turn.nextKey };
      if (phase === "tool-running") return changeTool(turn, toolCallId, () => ({ status: "running" }));
      if (phase === "waiting-for-input") return changeTool(turn, toolCallId, () => ({ status: "waiting" }));
      return turn;
    }
    case "data-user-input-submitted":
    case "data-user-input-withdrawn":
      return changeTool(turn, event.data.toolCallId, ({ status }) => ({
        status: status === "waiting" ? "running" : status,
      }));
    case "data-step-reset":
      return { ...turn, parts: turn.parts.filter((part) => part.key < turn.stepKey || !isStreamed(part)) };
    case "data-workspace": {
      const { path, sourceTool } = event.data;
      const tools = turn.parts.filter((part) => part.kind === "tool");
      const source = tools.findLast((tool) => isFinished(tool) && tool.name === sourceTool);
      return changeTool(turn, source?.callId, ({ files }) => ({ files: [...new Set([...files, path])] }));
    }
    case "data-present-file":
      return add(turn, { kind: "file", key: turn.nextKey, path: event.data.path });
    case "data-widget-mount":
      return mount(turn, event.data);
    case "data-queue-deliver": {
      const { purpose, text: prompt, attachments } = event.data;
      return purpose === "notice" ? turn : add(turn, { kind: "message", key: turn.nextKey, prompt, attachments });
    }
    case "data-compaction-start":
      return add(turn, { kind: "compaction", key: turn.nextKey });
    case "data-compaction-end": {
      const part = turn.parts.findLast((part) => part.kind === "compaction");
      return part ? replace(turn, { ...part, outcome: event.data }) : turn;
    }
    case "error":
      return { ...turn, failure: { message: event.errorText } };
    case "trigger:turn-complete":
      return end(turn, event);
    default:
      return turn;
  }
}

/** Marks a widget as closed. Returns the same turn if it does not show that widget. */
export function closeWidget(turn: Turn, id: string): Turn {
  const part = turn.parts.find((part) =>
    part.kind === "widget" ? part.widgetId === id && !part.closed : part.kind === "tool" && part.widgetIds.includes(id),
  );
  if (part?.kind === "widget") return replace(turn, { ...part, closed: true });
  if (part?.kind === "tool") return replace(turn, { ...part, widgetIds: part.widgetIds.filter((own) => own !== id) });
  return turn;
}

const add = (turn: Turn, part: Part): Turn => ({ ...turn, parts: [...turn.parts, part], nextKey: turn.nextKey + 1 });

const replace = (turn: Turn, next: Part): Turn => ({
  ...turn,
  parts: turn.parts.map((part) => (part.key === next.key ? next : part)),
});

const isStreamed = ({ kind }: Part) => kind === "text" || kind === "reasoning" || kind === "tool";

const isFinished = ({ status }: ToolPart) => status === "done" || status === "failed";

const findTool = (turn: Turn, callId: string | undefined) =>
  turn.parts.findLast((part): part is ToolPart => part.kind === "tool" && part.callId === callId);

function addText(turn: Turn, kind: TextPart["kind"], text: string): Turn {
  if (!text) return turn;
  const open = turn.parts.findLast((part): part is TextPart => part.kind === kind && part.key >= turn.stepKey);
  return open ? replace(turn, { ...open, text: open.text + text }) : add(turn, { kind, key: turn.nextKey, text });
}

// Some providers use the same call id in every step, so only this step's parts count.
function withTool(turn: Turn, { toolCallId: callId, toolName: name }: { toolCallId: string; toolName: string }): Turn {
  if ((findTool(turn, callId)?.key ?? -1) >= turn.stepKey) return turn;
  const key = turn.nextKey;
  return add(turn, { kind: "tool", key, callId, name, status: "preparing", inputText: "", widgetIds: [], files: [] });
}

function changeTool(turn: Turn, callId: string | undefined, change: (tool: ToolPart) => Partial<ToolPart>): Turn {
  const tool = findTool(turn, callId);
  return tool ? replace(turn, { ...tool, ...change(tool) }) : turn;
}

function outcome(output: unknown): ToolPart["status"] {
  if (field(output, "interrupted") === true) return "stopped";
  return field(output, "status") === "error" ? "failed" : "done";
}

function mount(turn: Turn, { widgetId, widgetType, props, automatic, toolCallId }: ArenaWidget): Turn {
  const tool = findTool(turn, toolCallId);
  if (tool && automatic) return replace(turn, { ...tool, widgetIds: [...tool.widgetIds, widgetId] });
  const part: Part = { kind: "widget", key: turn.nextKey, widgetId, title: textField(props, "title") || widgetType };
  // A step's cards all exist before its first call runs, so a widget goes ahead of those that follow its own.
  const nextCard = tool ? turn.parts.findIndex(({ kind, key }) => kind === "tool" && key > tool.key) : -1;
  const added = add(turn, part);
  return nextCard < 0 ? added : { ...added, parts: turn.parts.toSpliced(nextCard, 0, part) };
}

function end(turn: Turn, { status, error, code }: ArenaServerEvent<"trigger:turn-complete">): Turn {
  return {
    ...turn,
    running: false,
    failure: status === "error" ? { message: error ?? turn.failure?.message ?? "", code } : undefined,
    parts: turn.parts.map((part) =>
      part.kind === "tool" && !isFinished(part) ? { ...part, status: "stopped" } : part,
    ),
  };
}
