import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

interface Loaded<T> {
  value?: T;
  error?: unknown;
  reload: () => void;
}

/**
 * Loads a value for `key`. A change of `version` loads it again and keeps the old value on show meanwhile.
 * A value that is replaced, or that comes too late, goes to `dispose`.
 */
export function useLoad<T>(
  key: unknown,
  load: (signal: AbortSignal) => Promise<T>,
  { version, dispose }: { version?: unknown; dispose?: (value: T) => void } = {},
): Loaded<T> {
  const [state, setState] = useState<{ key: unknown; value?: T; error?: unknown }>();
  const [attempt, setAttempt] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key and the version stand for all that load reads
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    load(signal).then(
      (value) => {
        if (signal.aborted) return dispose?.(value);
        signal.addEventListener("abort", () => dispose?.(value));
        setState({ key, value });
      },
      (error) => signal.aborted || setState({ key, error }),
    );
    return () => stop.abort();
  }, [key, version, attempt]);
  const current = state?.key === key ? state : undefined;
  return { value: current?.value, error: current?.error, reload: () => setAttempt((count) => count + 1) };
}

/** Runs what a control asks for, one action at a time, and keeps the error for showing beside it. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  const active = useRef(false);
  const run = async (action: () => Promise<unknown>) => {
    if (active.current) return;
    active.current = true;
    setState({ busy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error });
    } finally {
      active.current = false;
    }
  };
  return { ...state, run };
}

/** While `active`, moves the focus into an element and lets Escape close it; then gives the focus back. */
export function useOverlay(element: RefObject<HTMLElement | null>, active: boolean, close: () => void): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: only opening and closing may move the focus
  useLayoutEffect(() => {
    const overlay = element.current;
    if (!active || !overlay) return;
    const opener = document.activeElement;
    const onKey = (event: KeyboardEvent) => {
      if (event.key === "Escape") close();
    };
    overlay.focus();
    overlay.addEventListener("keydown", onKey);
    return () => {
      overlay.removeEventListener("keydown", onKey);
      // The opener is inert until this render is over.
      requestAnimationFrame(() => {
        const focused = document.activeElement;
        const isLost = focused === document.body || overlay.contains(focused);
        if (isLost && opener instanceof HTMLElement) opener.focus();
      });
    };
  }, [active]);
}

/** Whether a key press belongs to an input method. Safari ends the composition before the key that confirms it. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;
