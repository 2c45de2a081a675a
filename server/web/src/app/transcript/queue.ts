import type { ArenaServerEvent } from "../../sdk/index.js";
import type { Waiting } from "./model.js";

/** Returns the user's waiting messages after an event, or the same list if it does not bear on them. */
export function reduceQueue(queue: Waiting[], event: ArenaServerEvent): Waiting[] {
  if (event.type === "data-queue-add") {
    return event.data.purpose === "notice" ? queue : [...queue, { ...event.data, paused: false }];
  }
  if (queue.length === 0) return queue;
  const without = (...ids: string[]) => queue.filter(({ messageId }) => !ids.includes(messageId));
  switch (event.type) {
    case "start":
      return without(event.messageId);
    case "data-queue-deliver":
      return without(event.data.messageId);
    case "data-queue-remove":
      return without(...event.data.messageIds);
    case "data-queue-resume":
      return queue.map((message) => ({ ...message, paused: false }));
    case "trigger:turn-complete":
      if (event.status === "success") return queue;
      return queue.map((message) => ({ ...message, paused: message.purpose !== "turn" }));
    default:
      return queue;
  }
}
