import { language } from "../state/preferences.js";

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = (bytes / 1024 ** power).toLocaleString(language.value, { maximumFractionDigits: 1 });
  return `${amount} ${["B", "KB", "MB", "GB"][power]}`;
}

/** A time of day, with the date unless it is today. */
export function formatTime(iso: string): string {
  const time = new Date(iso);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(language.value, { dateStyle: isToday ? undefined : "medium", timeStyle: "medium" });
}

/** Text as it is, anything else as indented JSON. */
export const formatValue = (value: unknown) =>
  typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const extension = (path: string) => baseName(path).split(".").slice(1).at(-1)?.toLowerCase() ?? "";
