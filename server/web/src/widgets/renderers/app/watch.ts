import type { ArenaObject } from "../../../sdk/index.js";
import type { AppWords } from "./words.js";

const [loadSeconds, handshakeSeconds] = [30, 10];
/** The prelude's word and the frame's load event come from different processes, in either order. */
const preludeGraceMs = 3000;
const maxBlocked = 5;

/** Finds out why a view does not work, from its frame and from what the server's prelude reports. */
export class Watch {
  readonly #blocked = new Set<string>();
  #error = "";
  #loads = 0;
  #arrived = false;
  #connected = false;

  constructor(
    frame: HTMLIFrameElement,
    private readonly words: AppWords,
    private readonly fail: (why: string) => void,
    signal: AbortSignal,
  ) {
    const unreachable = words.unreachable(new URL(frame.src).origin);
    const after = (ms: number, check: () => unknown) => setTimeout(() => signal.aborted || check(), ms);
    const expectHandshake = (seconds: number) =>
      after(seconds * 1000, () => this.#connected || this.#giveUp(this.#arrived ? words.silent(seconds) : unreachable));
    expectHandshake(loadSeconds);
    const onLoad = () => {
      // The window stays the same when a frame navigates, but what is in it is no longer the view.
      if (++this.#loads > 1) return this.#giveUp(words.left);
      after(preludeGraceMs, () => this.#arrived || this.#giveUp(unreachable));
      expectHandshake(handshakeSeconds);
    };
    frame.addEventListener("load", onLoad, { signal });
  }

  /** A sentence about the addresses that were blocked, if any were. */
  get blocked(): string {
    return this.#blocked.size > 0 ? this.words.blocked([...this.#blocked].join(", ")) : "";
  }

  connected(): void {
    this.#connected = this.#arrived = true;
  }

  /** Takes a notification of the prelude. */
  report(name: string, { address, message }: ArenaObject): void {
    if (name === "arena/loaded") this.#arrived = true;
    if (name === "arena/error" && typeof message === "string") this.#error ||= message.slice(0, 200);
    // Libraries probe for eval, which is blocked too but has no address.
    if (name === "arena/blocked" && typeof address === "string" && /^(http|ws)s?:/.test(address)) {
      if (URL.canParse(address) && this.#blocked.size < maxBlocked)
        this.#blocked.add(new URL(address).origin.slice(0, 200));
    }
  }

  #giveUp(why: string): void {
    this.fail([why, this.blocked, this.#error && this.words.scriptError(this.#error)].filter(Boolean).join(" "));
  }
}
