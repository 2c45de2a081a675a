import { signal } from "@preact/signals";
import type { ArenaSessionSummary } from "../../sdk/index.js";
import { coalesce } from "./coalesce.js";
import { isOpenChat, navigate } from "./router.js";
import { hasStatus, loadConfig, withClient } from "./server.js";

const pageSize = 30;
const pollMs = 5000;
let pages = 1;

export const sessionList = signal<{ rows?: ArenaSessionSummary[]; more?: boolean; error?: unknown }>({});

export const listsHidden = signal(false);

export const refreshSessions = coalesce(async () => {
  try {
    const rows = new Map<string, ArenaSessionSummary>();
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < pages); page++) {
      const reply = await withClient(({ sessions }) =>
        sessions.list({ limit: pageSize, cursor, hidden: listsHidden.peek() }),
      );
      for (const row of reply.sessions) rows.set(row.sessionId, row);
      cursor = reply.nextCursor;
    }
    sessionList.value = { rows: [...rows.values()], more: Boolean(cursor) };
  } catch (error) {
    sessionList.value = { ...sessionList.peek(), error };
  }
});

/** Keeps the list current while the page is visible. It polls, since a stream would hold a connection. */
export function watchSessions(): () => void {
  const poll = () => {
    if (document.hidden) return;
    void refreshSessions();
    // The server may have restarted with another model. If it is away, the list says so.
    loadConfig().catch(() => {});
  };
  const timer = setInterval(poll, pollMs);
  document.addEventListener("visibilitychange", poll);
  void refreshSessions();
  return () => {
    clearInterval(timer);
    document.removeEventListener("visibilitychange", poll);
  };
}

export function showMoreSessions(): Promise<void> {
  pages++;
  return refreshSessions();
}

export function toggleHidden(): Promise<void> {
  listsHidden.value = !listsHidden.value;
  return refreshSessions();
}

export async function renameSession(id: string, title: string): Promise<void> {
  await withClient(({ sessions }) => sessions.rename(id, title));
  await refreshSessions();
}

export async function deleteSession(id: string): Promise<void> {
  await withClient(({ sessions }) => sessions.delete(id)).catch((error) => {
    if (!hasStatus(error, 404)) throw error;
  });
  if (isOpenChat(id)) navigate("/");
  await refreshSessions();
}
