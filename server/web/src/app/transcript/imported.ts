import type { ArenaMessage, ArenaServerEvent } from "../../sdk/index.js";

const noticeTag = "<arena-system-message>";
const uploadsFolder = "/home/user/uploads/";

/** The events that imported messages would have had, so that one reducer draws both kinds of history. */
export function importedEvents(messages: ArenaMessage[]): ArenaServerEvent[] {
  const end: ArenaServerEvent = { type: "trigger:turn-complete", status: "success" };
  const events = messages
    .flatMap(eventsOf)
    .flatMap((event, index) => (event.type === "start" && index > 0 ? [end, event] : [event]));
  return events.length > 0 ? [...events, end] : [];
}

function eventsOf(message: ArenaMessage): ArenaServerEvent[] {
  switch (message.role) {
    case "user":
      return startOf(message.content);
    case "assistant":
      return [
        { type: "data-agent-status", data: { phase: "model", label: "" } },
        { type: "reasoning-delta", id: "", delta: message.reasoning_content },
        { type: "text-delta", id: "", delta: message.content },
        ...(message.tool_calls ?? []).map(({ id, function: call }) => ({
          type: "tool-input-available" as const,
          toolCallId: id,
          toolName: call.name,
          input: parsed(call.arguments),
        })),
      ];
    case "tool":
      return [{ type: "tool-output-available", toolCallId: message.tool_call_id, output: parsed(message.content) }];
    default:
      return [];
  }
}

/** Leaves out what the server added to a user message. One that holds nothing else starts no turn. */
function startOf(content: Extract<ArenaMessage, { role: "user" }>["content"]): ArenaServerEvent[] {
  const texts = typeof content === "string" ? [content] : content.flatMap((part) => ("text" in part ? part.text : []));
  const isNotice = (text: string) => text.trimStart().startsWith(noticeTag);
  const prompt = texts.filter((text) => !isNotice(text)).join("\n");
  const attachments = texts.filter(isNotice).flatMap((notice) => {
    const [, heading, ...lines] = notice.trim().split("\n");
    const names = heading?.includes(uploadsFolder) ? lines.slice(0, -1).join("\n").split(",\n") : [];
    return names.map((name) => ({ name, path: `uploads/${name}`, mimeType: "", size: 0 }));
  });
  return prompt || attachments.length > 0 ? [{ type: "start", messageId: "", prompt, attachments }] : [];
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
