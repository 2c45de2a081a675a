/** A reply with an error status. */
export class ArenaApiError extends Error {
  override readonly name = "ArenaApiError";
  /** The server's stable name for the failure, if it gave one. */
  readonly code: string | undefined;

  constructor(
    message: string,
    readonly status: number,
    readonly body: unknown,
  ) {
    super(message);
    this.code = textField(body, "code");
  }
}

function textField(body: unknown, name: string): string | undefined {
  const value = (body as Record<string, unknown> | null | undefined)?.[name];
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function hasStatus(error: unknown, status: number): error is ArenaApiError {
  return error instanceof ArenaApiError && error.status === status;
}

/** Whether asking again could only give the same refusal. */
export function isFinal(error: unknown): boolean {
  return error instanceof ArenaApiError && error.status < 500 && error.status !== 408 && error.status !== 429;
}

export function withJson(method: string, body: unknown, signal?: AbortSignal): RequestInit {
  return { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body), signal };
}

export function withBearer(token: string, init: RequestInit): RequestInit {
  const headers = new Headers(init.headers);
  headers.set("authorization", `Bearer ${token}`);
  return { ...init, headers };
}

/** Returns the response, or throws the error that it holds. */
export async function accepted(response: Response): Promise<Response> {
  if (response.ok) return response;
  const text = await response.text();
  let body: unknown;
  try {
    body = JSON.parse(text || "{}");
  } catch {
    body = text; // A proxy's error page, most likely.
  }
  const message = textField(body, "error") ?? textField(body, "message") ?? `Request failed (${response.status})`;
  throw new ArenaApiError(message, response.status, body);
}

export async function readJson<T>(response: Response): Promise<T> {
  const text = await (await accepted(response)).text();
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw new ArenaApiError("The reply is not JSON; check that baseUrl is an Arena server", response.status, text);
  }
}

export function sessionPath(id: string): string {
  return `/api/chat/sessions/${encodeURIComponent(id)}`;
}

export function realtimePath(id: string): string {
  return `/ai-proxy/realtime/v1/sessions/${encodeURIComponent(id)}`;
}

/** A version 4 UUID. `crypto.randomUUID` is missing from pages served over plain HTTP. */
export function newId(): string {
  const hex = Array.from(crypto.getRandomValues(new Uint8Array(15)), (byte) => byte.toString(16).padStart(2, "0"));
  return hex.join("").replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-8$4-");
}
