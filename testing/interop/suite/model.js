// A scripted OpenAI-compatible endpoint: the only part of the suite that is not real.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const say = (content) => ({ content });
export const think = (text) => ({ reasoning_content: text });
export const call = (name, input) => ({
  tool_calls: [{ index: 0, id: randomUUID(), type: "function", function: { name, arguments: JSON.stringify(input) } }],
});
export const fail = (code, message) => ({ error: { code, message } });
export const forever = new Promise(() => {});

/** Returns a promise that holds a reply back until its open() is called. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

/**
 * Answers each request with the next reply of model.script(): a list of deltas and
 * of promises to wait for, or a function from the request's messages to such a list.
 */
export async function startModel() {
  const replies = [];
  const requests = [];
  const settings = []; // of each request: all but its messages
  const listed = []; // while this is empty, the endpoint has no list of models
  const faults = [];
  const server = createServer(async (request, response) => {
    if (request.method === "GET") {
      return response.writeHead(listed.length ? 200 : 404).end(JSON.stringify({ data: listed.map((id) => ({ id })) }));
    }
    try {
      const { messages, ...rest } = await json(request);
      settings.push(rest);
      requests.push(messages);
      const calls = messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id);
      const results = messages.flatMap((message) => message.tool_call_id ?? []);
      assert.deepEqual(results, calls, "each call needs exactly one result");
      const reply = replies.shift() ?? assert.fail("the model was asked more often than scripted");
      await play(typeof reply === "function" ? reply(messages) : reply, response);
    } catch (fault) {
      faults.push(fault);
      response.writeHead(400).end(JSON.stringify({ error: { message: fault.message } }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    settings,
    listed,
    script: (...more) => replies.push(...more),
    close() {
      server.close();
      server.closeAllConnections();
      assert.deepEqual(faults, []);
    },
  };
}

async function play(pieces, response) {
  const send = (choice) => response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const piece of pieces) {
    if (piece instanceof Promise) await piece;
    else if (piece.error) return response.end(`data: ${JSON.stringify(piece)}\n\n`);
    else send({ delta: piece });
  }
  send({ delta: {}, finish_reason: pieces.some((piece) => piece.tool_calls) ? "tool_calls" : "stop" });
  response.end("data: [DONE]\n\n");
}
