import { adopt, el, fill } from "../../dom.js";
import styles from "./app.css";
import type { AppWords } from "./words.js";

export const allModes = ["inline", "fullscreen", "pip"] as const;
export type Mode = (typeof allModes)[number];

const [minHeight, maxHeight] = [24, 1200];

interface Parts {
  container: HTMLElement;
  frame: HTMLIFrameElement;
  consent: HTMLElement;
  title: string;
  words: AppWords;
  signal: AbortSignal;
}

/** The frame and what is drawn around it. It leaves the flow as a popover, since moving a frame would reload it. */
export class Stage {
  readonly frame: HTMLIFrameElement;
  /** Its colours follow the theme, by a transition whose end tells of each change. */
  readonly probe = el("span", "probe");
  /** Why the view may not work, with the widget's text. */
  readonly trouble = el("div", "trouble");
  readonly #root: HTMLElement;
  readonly #bar = el("div", { className: "bar", hidden: true });
  readonly #status = el("p", { className: "note", role: "status" });
  readonly #waiting = new Set<{ tool: string }>();
  #offered: readonly Mode[] = [];
  #mode: Mode = "inline";

  constructor(
    private readonly parts: Parts,
    private readonly onChange: () => void,
  ) {
    const { container, frame, consent, signal } = parts;
    this.frame = frame;
    // Questions stand above the frame, where its changes of size cannot move them.
    this.#root = el("div", { className: "app", "data-mode": "inline" }, this.#bar, consent, this.#status);
    this.#root.append(this.frame, this.trouble, this.probe);
    this.#root.onkeydown = ({ key }) => void (key === "Escape" && this.setMode("inline"));
    adopt(container, styles);
    fill(container, this.#root);
    this.probe.ontransitionend = onChange;
    const sizes = new ResizeObserver(onChange);
    sizes.observe(this.frame);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  get mode(): Mode {
    return this.#mode;
  }

  /** Whether the user has just acted in the frame. It is a hint, and stands for no consent. */
  get inUse(): boolean {
    const root = this.frame.getRootNode() as Document | ShadowRoot;
    return root.activeElement === this.frame && navigator.userActivation.isActive;
  }

  get dimensions() {
    const { clientWidth: width, clientHeight: height } = this.frame;
    return this.#mode === "inline" ? { width, maxHeight } : { width, height };
  }

  setHeight(height: number): void {
    this.frame.style.setProperty("--height", `${Math.min(maxHeight, Math.max(minHeight, Math.ceil(height)))}px`);
  }

  /** Gives the user a button for each of these modes. */
  offer(modes: readonly Mode[]): void {
    this.#offered = modes;
    this.#drawBar();
  }

  /** Changes the mode, unless that could cover an approval. */
  setMode(mode: Mode): void {
    if (mode === this.#mode || (mode !== "inline" && this.#waiting.size > 0)) return;
    const hadFocus = this.#bar.matches(":focus-within");
    this.#mode = this.#root.dataset.mode = mode;
    this.#root.popover = mode === "inline" ? null : "manual";
    if (mode !== "inline" && !this.#root.matches(":popover-open")) this.#root.showPopover();
    this.#drawBar();
    if (hadFocus) this.#bar.querySelector("button")?.focus();
    this.onChange();
  }

  awaitsApproval(tool: string): boolean {
    return [...this.#waiting].some((call) => call.tool === tool);
  }

  /** Says that a call waits for approval, until the returned function is called. */
  awaitApproval(tool: string): () => void {
    const call = { tool };
    const show = () =>
      fill(
        this.#status,
        ...[...this.#waiting].slice(0, 1).map((first) => this.parts.words.awaitingApproval(first.tool)),
      );
    this.#waiting.add(call);
    this.setMode("inline");
    show();
    return () => this.#waiting.delete(call) && show();
  }

  #drawBar(): void {
    const inline = this.#mode === "inline";
    const modes = allModes.filter((mode) => mode !== this.#mode && (mode === "inline" || this.#offered.includes(mode)));
    const button = (mode: Mode) =>
      el("button", { type: "button", onclick: () => this.setMode(mode) }, this.parts.words.modes[mode]);
    fill(this.#bar, !inline && el("span", "title", this.parts.title), ...modes.map(button));
    this.#bar.hidden = modes.length === 0;
  }
}
