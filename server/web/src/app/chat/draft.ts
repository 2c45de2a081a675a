import { signal } from "@preact/signals";
import { newId } from "../../sdk/http.js";
import type { ArenaAttachment, ArenaSession } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { chatPath, isOpenChat, navigate } from "../state/router.js";
import { createSession, joinSession } from "../state/server.js";
import { keep, recall } from "../state/storage.js";

// The server's limits, checked here so that a refusal comes before the upload.
const megabyte = 1024 * 1024;
const limits = { files: 10, fileMegabytes: 20, totalMegabytes: 50 };

const drafts = new Map<string, Draft>();

/** The draft of a session, or with an empty id that of a new chat. */
export function draftOf(sessionId: string): Draft {
  const draft = drafts.get(sessionId) ?? new Draft(sessionId);
  drafts.set(sessionId, draft);
  return draft;
}

/** A message being written. It is cleared only once the server has accepted it. */
export class Draft {
  readonly text = signal("");
  readonly files = signal<File[]>([]);
  readonly sending = signal(false);
  readonly error = signal<unknown>(undefined);

  #sessionId: string;
  // An unchanged message is sent again under the same id, so it runs once even if only the reply was lost.
  #messageId = newId();
  readonly #uploaded = new WeakMap<File, ArenaAttachment>();

  constructor(sessionId: string) {
    this.#sessionId = sessionId;
    this.text.value = recall("sessionStorage", `draft.${sessionId}`);
  }

  write(text: string): void {
    this.text.value = text;
    this.#messageId = newId();
    keep("sessionStorage", `draft.${this.#sessionId}`, text);
  }

  /** Adds the files that fit, and names those that do not. */
  attach(added: File[]): void {
    const files = [...this.files.value];
    const refusals: string[] = [];
    for (const file of added) {
      const total = files.reduce((sum, { size }) => sum + size, file.size);
      if (file.size > limits.fileMegabytes * megabyte) {
        refusals.push(t().fileTooLarge(file.name, limits.fileMegabytes));
      } else if (files.length === limits.files || total > limits.totalMegabytes * megabyte) {
        refusals.push(t().tooManyFiles(file.name, limits.files, limits.totalMegabytes));
      } else {
        files.push(file);
      }
    }
    this.#setFiles(files);
    this.error.value = refusals.join("\n") || undefined;
  }

  detach(file: File): void {
    this.#setFiles(this.files.value.filter((other) => other !== file));
  }

  async send(open: ArenaSession | undefined, how: "send" | "steer" | "followUp"): Promise<void> {
    const [input, files, messageId] = [this.text.value, this.files.value, this.#messageId];
    if (this.sending.value || (!input.trim() && files.length === 0)) return;
    this.sending.value = true;
    this.error.value = undefined;
    try {
      const session = open ?? (this.#sessionId ? await joinSession(this.#sessionId) : await this.#startChat());
      const attachments: ArenaAttachment[] = [];
      for (const file of files) attachments.push(await this.#upload(session, file));
      await session[how]({ input, attachments, messageId });
      // What was typed or attached in the meantime stays.
      this.write(this.text.value.startsWith(input) ? this.text.value.slice(input.length) : this.text.value);
      this.#setFiles(this.files.value.filter((file) => !files.includes(file)));
    } catch (error) {
      this.error.value = error;
    } finally {
      this.sending.value = false;
    }
  }

  #setFiles(files: File[]): void {
    this.files.value = files;
    this.#messageId = newId();
  }

  async #upload(session: ArenaSession, file: File): Promise<ArenaAttachment> {
    // A dropped folder, or a file that has since moved, would otherwise look like a network failure.
    const data = await file.arrayBuffer().catch(() => Promise.reject(new Error(t().fileUnreadable(file.name))));
    const attachment =
      this.#uploaded.get(file) ??
      (await session.upload({ name: file.name, type: file.type, data }, undefined, { duringTurn: true }));
    this.#uploaded.set(file, attachment);
    return attachment;
  }

  async #startChat(): Promise<ArenaSession> {
    const session = await createSession();
    drafts.delete("");
    keep("sessionStorage", "draft.", "");
    this.#sessionId = session.id;
    drafts.set(session.id, this);
    keep("sessionStorage", `draft.${session.id}`, this.text.value);
    if (isOpenChat("")) navigate(chatPath(session.id));
    return session;
  }
}
