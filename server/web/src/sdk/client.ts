import { readJson, sessionPath, withBearer, withJson } from "./http.js";
import type {
  ArenaClientOptions,
  ArenaCreateSessionOptions,
  ArenaListOptions,
  ArenaRunResult,
  ArenaStreamOptions,
} from "./options.js";
import { ArenaSession } from "./session.js";
import type {
  ArenaClientContext,
  ArenaConfigResponse,
  ArenaCredentials,
  ArenaSessionPage,
  ArenaSessionSummary,
} from "./types.js";

/** Today's date and the time zone, as this device has them. */
export function defaultArenaClientContext(): ArenaClientContext {
  const now = new Date();
  const wallClock = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return {
    currentDate: wallClock.toISOString().slice(0, 10),
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC",
  };
}

/** An Arena server. */
export class ArenaClient {
  readonly sessions = {
    create: (options?: ArenaCreateSessionOptions): Promise<ArenaSession> => this.createSession(options),

    resume: (credentials: ArenaCredentials): ArenaSession => this.resumeSession(credentials),

    /** One page of sessions, newest first. */
    list: ({ limit, cursor, hidden, signal }: ArenaListOptions = {}): Promise<ArenaSessionPage> => {
      const query = new URLSearchParams();
      if (limit !== undefined) query.set("limit", String(limit));
      if (cursor) query.set("cursor", cursor);
      return this.#json(`/api/${hidden ? "operator" : "chat"}/sessions?${query}`, { signal });
    },

    /** Joins a session with a further token; its earlier tokens keep working. */
    open: (id: string, signal?: AbortSignal): Promise<ArenaSession> =>
      this.#join(`${sessionPath(id)}/open`, { method: "POST", signal }),

    /** Joins the hidden session without a conversation, for calling tools directly. */
    playground: (signal?: AbortSignal): Promise<ArenaSession> =>
      this.#join("/api/playground", { method: "POST", signal }),

    rename: (id: string, title: string, signal?: AbortSignal): Promise<ArenaSessionSummary> =>
      this.#json(sessionPath(id), withJson("PATCH", { title }, signal)),

    delete: async (id: string, signal?: AbortSignal): Promise<void> => {
      await this.#json(sessionPath(id), { method: "DELETE", signal });
    },
  };

  readonly #options: ArenaClientOptions;
  readonly #baseUrl: string;

  constructor(options: ArenaClientOptions = {}) {
    this.#options = { ...options };
    this.#baseUrl = (options.baseUrl ?? "").replace(/\/+$/, "");
  }

  getConfig(signal?: AbortSignal): Promise<ArenaConfigResponse> {
    return this.#json("/api/config", { signal });
  }

  createSession({ currentDate, timezone, location, signal }: ArenaCreateSessionOptions = {}): Promise<ArenaSession> {
    const here = defaultArenaClientContext();
    const context = {
      currentDate: currentDate || here.currentDate,
      timezone: timezone || here.timezone,
      location: location ?? undefined,
    };
    return this.#join("/api/chat/trigger-session", withJson("POST", context, signal));
  }

  resumeSession(credentials: ArenaCredentials): ArenaSession {
    if (!credentials.sessionId || !credentials.token) throw new Error("Give resumeSession both a sessionId and token");
    this.credentialsChanged(credentials);
    return new ArenaSession(this, credentials);
  }

  /** Runs one turn in a new session. */
  async run(options: ArenaStreamOptions, createOptions: ArenaCreateSessionOptions = {}): Promise<ArenaRunResult> {
    const session = await this.createSession({ signal: options.signal, ...createOptions });
    return { ...(await session.run(options)), session };
  }

  /** Fetches a path of the server, with the API token unless `init` has a credential of its own. */
  async request(pathname: string, init: RequestInit = {}): Promise<Response> {
    const { apiToken, credentials = "same-origin", fetch: send = fetch } = this.#options;
    const signed = apiToken && !new Headers(init.headers).has("authorization") ? withBearer(apiToken, init) : init;
    return send(this.resolveUrl(pathname), { ...signed, credentials: init.credentials ?? credentials });
  }

  resolveUrl(pathname: string): string {
    return this.#baseUrl + pathname;
  }

  credentialsChanged(credentials: ArenaCredentials): void {
    this.#options.onCredentials?.({ ...credentials });
  }

  async #json<T>(pathname: string, init: RequestInit): Promise<T> {
    return readJson(await this.request(pathname, init));
  }

  async #join(pathname: string, init: RequestInit): Promise<ArenaSession> {
    const reply = await this.#json<{ sessionId: string; publicAccessToken: string; expiresAt: string }>(pathname, init);
    return this.resumeSession({
      sessionId: reply.sessionId,
      token: reply.publicAccessToken,
      expiresAt: reply.expiresAt,
    });
  }
}
