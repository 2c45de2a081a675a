import type { ArenaObject } from "../sdk/index.js";

interface Message {
  jsonrpc?: string;
  id?: number | string;
  method?: string;
  params?: ArenaObject;
  result?: ArenaObject;
  error?: { message: string };
}

const pending = new Map<Message["id"], (reply: Message) => void>();
const listeners = new Map<string, (params: ArenaObject) => void>();
let lastId = 0;

const post = (message: object) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/** Sends the MCP Apps host a notification. */
export const notify = (method: string, params: object = {}) => post({ method, params });

/** Has one kind of the host's notifications handled. */
export const listen = (method: string, listener: (params: ArenaObject) => void) => listeners.set(method, listener);

export async function request(method: string, params: object): Promise<ArenaObject> {
  const { result, error } = await new Promise<Message>((resolve) => {
    pending.set(++lastId, resolve);
    post({ id: lastId, method, params });
  });
  if (error) throw new Error(error.message);
  return result ?? {};
}

addEventListener("message", ({ source, data }: MessageEvent<Message | null>) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params } = data;
  if (!method) {
    pending.get(id)?.(data);
    pending.delete(id);
  } else if (id === undefined) listeners.get(method)?.(params ?? {});
  else if (method === "ping" || method === "ui/resource-teardown") post({ id, result: {} });
  else post({ id, error: { code: -32601, message: "Method not found" } });
});
