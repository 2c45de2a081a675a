import { signal } from "@preact/signals";

/** What the live region holds. The id makes a repeated text a new announcement. */
export const announcement = signal({ id: 0, text: "" });

export function announce(text: string): void {
  announcement.value = { id: announcement.peek().id + 1, text };
}
