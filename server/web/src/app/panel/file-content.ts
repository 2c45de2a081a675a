import { accepted } from "../../sdk/http.js";
import type { ArenaSession } from "../../sdk/index.js";
import { baseName, extension } from "../ui/format.js";

export const textLimit = 1024 * 1024;

const extensions = {
  html: ["html", "htm"],
  markdown: ["md", "markdown"],
  image: ["png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "ico", "svg"],
  audio: ["mp3", "wav", "ogg", "oga", "opus", "m4a", "aac", "flac"],
  video: ["mp4", "m4v", "webm", "mov", "ogv"],
  pdf: ["pdf"],
};

export type FileKind = keyof typeof extensions | "text";

export function kindOf(path: string): FileKind {
  const kinds = Object.keys(extensions) as Array<keyof typeof extensions>;
  return kinds.find((kind) => extensions[kind].includes(extension(path))) ?? "text";
}

async function readStart(session: ArenaSession, path: string, bytes: number, signal: AbortSignal): Promise<Response> {
  const init = { headers: { range: `bytes=0-${bytes - 1}` }, cache: "no-store", signal } as const;
  return accepted(await session.request(session.workspaceUrl(path), init));
}

/** A tag that changes whenever the file does. It fails with the server's reason if the file cannot be read. */
export async function readVersion(session: ArenaSession, path: string, signal: AbortSignal): Promise<string> {
  const response = await readStart(session, path, 1, signal);
  await response.body?.cancel();
  return response.headers.get("etag") ?? "unknown";
}

/** The start of a file as UTF-8, or as UTF-16 if it has that mark. A binary file has no `text`. */
export async function readText(session: ArenaSession, path: string, signal: AbortSignal) {
  const bytes = new Uint8Array(await (await readStart(session, path, textLimit + 1, signal)).arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  const cut = bytes.length > textLimit;
  const text = new TextDecoder(encoding).decode(bytes.subarray(0, textLimit), { stream: cut });
  return { text: text.includes("\0") ? undefined : text, cut };
}

export async function saveFile(session: ArenaSession, path: string): Promise<void> {
  // Without its own type, the blob cannot be opened as a page of this origin.
  const blob = new Blob([await session.download(path)], { type: "application/octet-stream" });
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: baseName(path) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
