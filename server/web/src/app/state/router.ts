import { computed, signal } from "@preact/signals";

/** A chat without an id is one that has not been started. */
export type Route = { page: "chat"; id: string } | { page: "playground" } | { page: "console"; query: URLSearchParams };

// The server serves the app only at / and /agent/{id}, so other pages go in the query.
export const playgroundPath = "/?page=playground";
export const consolePath = "/?page=console";
export const chatPath = (id: string) => (id ? `/agent/${encodeURIComponent(id)}` : "/");

const address = signal(location.href);
addEventListener("popstate", () => {
  address.value = location.href;
});

export const route = computed((): Route => {
  const { pathname, searchParams } = new URL(address.value);
  if (searchParams.get("page") === "playground") return { page: "playground" };
  if (searchParams.get("page") === "console") return { page: "console", query: searchParams };
  return { page: "chat", id: unescapePath(pathname.match(/^\/agent\/([^/]+)/)?.[1] ?? "") };
});

export const isOpenChat = (id: string) => route.value.page === "chat" && route.value.id === id;

export function navigate(path: string): void {
  if (path !== location.pathname + location.search) history.pushState(null, "", path);
  address.value = location.href;
}

/** Undoes percent-encoding; a stray percent sign stands for itself. */
export function unescapePath(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
