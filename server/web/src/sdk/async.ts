/** A promise that is settled from outside. Nobody has to await it. */
export class Deferred<T = void> {
  resolve!: (value: T) => void;
  reject!: (reason: unknown) => void;
  readonly promise = new Promise<T>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });

  constructor() {
    this.promise.catch(() => {});
  }
}

/** Waits for the promise, or rejects as soon as the signal is aborted. */
export function abortable<T>(promise: Promise<T>, signal?: AbortSignal | null): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    if (signal.aborted) abort();
  });
}

/** Resolves after the delay, or early when the signal is aborted. */
export async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  const elapsed = new Deferred();
  const timer = setTimeout(elapsed.resolve, milliseconds);
  await abortable(elapsed.promise, signal).catch(() => clearTimeout(timer));
}

export function asError(reason: unknown): Error {
  return reason instanceof Error ? reason : new Error(String(reason));
}

/** Listeners that cannot disturb each other or the caller. */
export class Listeners<T> {
  readonly #entries = new Set<{ listener: (value: T) => void }>();

  add(listener: (value: T) => void): () => void {
    const entry = { listener };
    this.#entries.add(entry);
    return () => void this.#entries.delete(entry);
  }

  emit(value: T): void {
    for (const entry of [...this.#entries]) {
      try {
        if (this.#entries.has(entry)) entry.listener(value);
      } catch (error) {
        console.error("An Arena listener failed:", error);
      }
    }
  }
}

/** Runs a job for as long as somebody holds it. */
export class Shared<T> {
  #running: { holders: number; stop: AbortController; value: T } | undefined;

  constructor(private readonly start: (signal: AbortSignal) => T) {}

  hold(): { value: T; release: () => void } {
    if (!this.#running) {
      const stop = new AbortController();
      this.#running = { holders: 0, stop, value: this.start(stop.signal) };
    }
    const running = this.#running;
    running.holders++;
    let held = true;
    const release = () => {
      if (held && --running.holders === 0) {
        this.#running = undefined;
        running.stop.abort();
      }
      held = false;
    };
    return { value: running.value, release };
  }
}
