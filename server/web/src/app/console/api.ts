import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { ArenaApiError, newId, readJson, withJson } from "../../sdk/http.js";

/** Counts what this page has changed, so that all that is on show is loaded again at once. */
const changes = signal(0);

export const urlOf = (path: string) => `/api/operator/${path}`;

/** Builds a path whose values stay single segments or parameters. */
export const at = (parts: TemplateStringsArray, ...values: Array<string | number>) =>
  String.raw(parts, ...values.map(encodeURIComponent));

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return readJson<T>(await fetch(urlOf(path), { signal }));
}

export async function post<T>(path: string, body: unknown, signal?: AbortSignal): Promise<T> {
  return readJson<T>(await fetch(urlOf(path), withJson("POST", body, signal)));
}

export async function change<T>(method: string, path: string, body: unknown = {}): Promise<T> {
  try {
    return await readJson<T>(await fetch(urlOf(path), withJson(method, body)));
  } finally {
    changes.value++;
  }
}

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export interface Polled<T> {
  value?: T;
  error?: unknown;
}

/**
 * Keeps what a route returns current, and the last value on show through a failure. It polls, since a stream would
 * hold one of the browser's six connections. A hidden tab rests, unless `always`.
 */
export function usePoll<T>(path: string, everyMs = 3000, always = false): Polled<T> {
  const [state, setState] = useState<Polled<T> & { path?: string }>({});
  // biome-ignore lint/correctness/useExhaustiveDependencies: a change is a reason to load again
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    void (async () => {
      for (let first = true; !signal.aborted; first = false) {
        if (first || always || !document.hidden) {
          await get<T>(path, signal).then(
            (value) => signal.aborted || setState({ path, value }),
            (error) => signal.aborted || setState((old) => ({ ...(old.path === path && old), path, error })),
          );
        }
        await pause(everyMs);
      }
    })();
    return () => stop.abort();
  }, [path, everyMs, always, changes.value]);
  return state.path === path ? state : {};
}

interface CallReply<T> {
  status?: "pending";
  data: T;
  error?: { code: string; message: string };
}

/** Runs a tool in a workspace. If the policy asks, it waits for the answer. */
export async function callTool<T>(workspace: string, name: string, params: object, signal?: AbortSignal): Promise<T> {
  const call = { callId: newId(), name, params };
  for (;;) {
    const { status, data, error } = await post<CallReply<T>>(at`workspaces/${workspace}/calls`, call, signal);
    if (error) throw new ArenaApiError(error.message, 200, error);
    if (status !== "pending") return data;
    await pause(500);
  }
}

export const hasCode = (error: unknown, code: string) => error instanceof ArenaApiError && error.code === code;
