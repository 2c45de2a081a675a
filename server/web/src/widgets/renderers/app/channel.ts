import type { ArenaObject } from "../../../sdk/index.js";
import { messageOf } from "../../dom.js";

const maxMessageLength = 8 << 20;
const maxOpenRequests = 32;
const [messagesPerSecond, burst] = [100, 300];
/** How many messages a view may be over its rate before it is stopped. */
const maxDebt = 1000;

export const codes = { invalidRequest: -32600, noSuchMethod: -32601, invalidParams: -32602, refused: -32000 };

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export function invalid(message: string): never {
  throw new RpcError(codes.invalidParams, message);
}

export function isObject(value: unknown): value is ArenaObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Answers a request. The signal is aborted when the view cancels it, or is gone. */
export type Method = (params: ArenaObject, signal: AbortSignal) => unknown;

interface Receiver {
  /** Returns the method of that name, if the view may call one now. */
  method(name: string): Method | undefined;
  notified(name: string, params: ArenaObject): void;
  flooded(): void;
}

type Id = string | number;

/** JSON-RPC with the window of one frame, and with no other. */
export class Channel {
  readonly #frame: HTMLIFrameElement;
  readonly #receiver: Receiver;
  readonly #open = new Map<Id, AbortController>();
  readonly #asked = new Map<Id, () => void>();
  #lastId = 0;
  #allowance = burst;
  #countedAt = performance.now();

  constructor(frame: HTMLIFrameElement, receiver: Receiver, signal: AbortSignal) {
    this.#frame = frame;
    this.#receiver = receiver;
    const listen = ({ source, data }: MessageEvent) => source && source === frame.contentWindow && this.#receive(data);
    frame.ownerDocument.defaultView?.addEventListener("message", listen, { signal });
    signal.addEventListener("abort", () => this.cancelAll());
  }

  notify(method: string, params: ArenaObject): void {
    this.#post({ method, params });
  }

  /** Sends a request, and waits until the view answers in any way or the time is up. */
  ask(method: string, patienceMs: number): Promise<void> {
    const id = ++this.#lastId;
    return new Promise<void>((resolve) => {
      this.#asked.set(id, resolve);
      setTimeout(resolve, patienceMs);
      this.#post({ id, method, params: {} });
    }).finally(() => this.#asked.delete(id));
  }

  cancelAll(): void {
    for (const request of this.#open.values()) request.abort();
  }

  // An opaque origin has no name to address.
  #post(message: ArenaObject): void {
    this.#frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }

  #receive(data: unknown): void {
    const withinRate = this.#count();
    if (!isObject(data) || data.jsonrpc !== "2.0") return;
    const { method } = data;
    const id = typeof data.id === "string" || typeof data.id === "number" ? data.id : undefined;
    try {
      if (!withinRate) throw new RpcError(codes.refused, `A view may send ${messagesPerSecond} messages a second`);
      if (typeof method !== "string") this.#asked.get(id ?? "")?.();
      else if (id !== undefined) void this.#answer(id, method, paramsOf(data));
      else if (method === "notifications/cancelled") this.#open.get(paramsOf(data).requestId as Id)?.abort();
      else this.#receiver.notified(method, paramsOf(data));
    } catch (reason) {
      if (id !== undefined && method !== undefined) this.#refuse(id, reason);
    }
  }

  #count(): boolean {
    const now = performance.now();
    this.#allowance = Math.min(burst, this.#allowance + ((now - this.#countedAt) * messagesPerSecond) / 1000) - 1;
    this.#countedAt = now;
    if (this.#allowance < -maxDebt) this.#receiver.flooded();
    return this.#allowance >= 0;
  }

  async #answer(id: Id, name: string, params: ArenaObject): Promise<void> {
    if (this.#open.has(id) || this.#open.size >= maxOpenRequests) {
      const rule = `A view may have ${maxOpenRequests} requests open, each with an id of its own`;
      return this.#refuse(id, new RpcError(codes.refused, rule));
    }
    const request = new AbortController();
    this.#open.set(id, request);
    try {
      const method = this.#receiver.method(name);
      if (!method) throw new RpcError(codes.noSuchMethod, "Method not found");
      const result = await method(params, request.signal);
      if (!request.signal.aborted) this.#post({ id, result: result ?? {} });
    } catch (reason) {
      if (!request.signal.aborted) this.#refuse(id, reason);
    } finally {
      this.#open.delete(id);
    }
  }

  #refuse(id: Id, reason: unknown): void {
    this.#post({
      id,
      error: { code: reason instanceof RpcError ? reason.code : codes.refused, message: messageOf(reason) },
    });
  }
}

/** A message's parameters as plain JSON, which what a frame posts need not be. */
function paramsOf({ params = {} }: ArenaObject): ArenaObject {
  const text = JSON.stringify(params);
  if (text.length > maxMessageLength) invalid(`A message may have ${maxMessageLength} characters of JSON`);
  const plain: unknown = JSON.parse(text);
  return isObject(plain) ? plain : invalid("params must be an object");
}
