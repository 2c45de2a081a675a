import { signal } from "@preact/signals";
import { ArenaApiError, ArenaClient, type ArenaConfigResponse } from "../../sdk/index.js";
import { keep, recall } from "./storage.js";

export const config = signal<ArenaConfigResponse | undefined>(undefined);
export const needsToken = signal(false);

let client = new ArenaClient({ apiToken: recall("sessionStorage", "token") || recall("localStorage", "token") });

export const hasStatus = (error: unknown, status: number) => error instanceof ArenaApiError && error.status === status;

/** Makes a request that the API token opens, and asks for the token if the server refuses. */
export async function withClient<T>(request: (client: ArenaClient) => Promise<T>): Promise<T> {
  const used = client;
  try {
    return await request(used);
  } catch (error) {
    if (hasStatus(error, 401) && used === client) needsToken.value = true;
    throw error;
  }
}

export async function loadConfig(): Promise<void> {
  config.value = await client.getConfig();
}

/** Adopts the token once the server has accepted it. */
export async function signIn(apiToken: string, remember: boolean): Promise<void> {
  const candidate = new ArenaClient({ apiToken });
  await candidate.sessions.list({ limit: 1 });
  keep("sessionStorage", "token", remember ? "" : apiToken);
  keep("localStorage", "token", remember ? apiToken : "");
  client = candidate;
  needsToken.value = false;
  await loadConfig(); // which tells a stranger less
}

export const createSession = () => withClient(({ sessions }) => sessions.create());
export const joinSession = (id: string) => withClient(({ sessions }) => sessions.open(id));
export const joinPlayground = () => withClient(({ sessions }) => sessions.playground());
