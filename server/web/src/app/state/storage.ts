// A browser may refuse storage or run out of it. The app then works on, and only forgets sooner.
type Area = "localStorage" | "sessionStorage";

export function recall(area: Area, key: string): string {
  try {
    return window[area].getItem(`arena.${key}`) ?? "";
  } catch {
    return "";
  }
}

/** Keeps a value; an empty one is removed. */
export function keep(area: Area, key: string, value: string): void {
  try {
    if (value) window[area].setItem(`arena.${key}`, value);
    else window[area].removeItem(`arena.${key}`);
  } catch {}
}
