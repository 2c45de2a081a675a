import { asError } from "./async.js";
import { ArenaEventStream } from "./event-stream.js";
import type { ArenaFileNotice, ArenaServerEvent } from "./events.js";
import { hasStatus, newId } from "./http.js";
import type { ArenaStreamOptions, ArenaTurnResult } from "./options.js";
import type { ArenaSession } from "./session.js";
import type { ArenaInputRequest } from "./types.js";

export async function* streamTurn(
  session: ArenaSession,
  options: ArenaStreamOptions,
): AsyncGenerator<ArenaServerEvent> {
  const { signal, reconnect, reconnectDelayMs, onInputRequired, cancelOnAbort = true } = options;
  const messageId = options.messageId || newId();
  const connection = { signal, reconnect, reconnectDelayMs };
  const seen = Number(session.lastEventId);
  let events = session.connect(connection);
  let stage: "connecting" | "sending" | "running" | "over" = "connecting";
  let failure: Error | undefined;

  // Runs beside the stream, which must go on if the request is settled elsewhere or the turn is stopped.
  const answer = async (request: ArenaInputRequest, ask: NonNullable<typeof onInputRequired>) => {
    try {
      // A message that is sent again may replay requests that were settled the first time.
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
    // The turn of a message that is sent again began before this stream did.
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
    const abandoned = failure || (signal?.aborted && cancelOnAbort);
    // Before our message or after its end, a running turn is somebody else's.
    if (abandoned && (stage === "sending" || stage === "running")) await session.cancel().catch(() => {});
  }
}

export async function collectTurn(events: AsyncIterable<ArenaServerEvent>): Promise<ArenaTurnResult> {
  const result: ArenaTurnResult = { status: "unknown", text: "", reasoning: "", messages: [], files: [], events: [] };
  const files = new Map<string, ArenaFileNotice>();
  const beforeStep = new Map<number | undefined, { text: string; reasoning: string }>();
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
