import type { ArenaSession } from "../sdk/index.js";
import baseStyles from "./base.css";
import { adopt, fill, upgrade } from "./dom.js";
import frameStyles from "./frame.css";
import { Frame } from "./frame.js";
import { registry } from "./renderer.js";
import { rendererFor } from "./renderers/index.js";
import { SessionElement } from "./session-element.js";
import { wordsFor } from "./words.js";

/** Draws one widget of a session's store, and keeps it current in place. It is empty while that is not mounted. */
export class ArenaWidgetElement extends SessionElement {
  readonly #root = this.attachShadow({ mode: "open" });
  #widgetId = "";
  #frame: Frame | undefined;

  constructor() {
    super();
    adopt(this.#root, baseStyles, frameStyles);
    upgrade(this, "session", "widgetId");
  }

  get widgetId(): string {
    return this.#widgetId;
  }

  set widgetId(id: string) {
    if (id === this.#widgetId) return;
    this.#widgetId = id;
    this.restart();
  }

  protected override follow(session: ArenaSession, signal: AbortSignal): void {
    const unsubscribe = session.widgets.subscribe((change) => {
      if (change.widgetId !== this.#widgetId) return;
      if (change.type === "error") this.#frame?.showError(change.error.message);
      else this.#draw();
    });
    const language = new MutationObserver(() => this.#draw());
    language.observe(document.documentElement, { attributeFilter: ["lang"], subtree: true });
    registry.addEventListener("change", () => this.#draw(), { signal });
    signal.addEventListener("abort", () => {
      unsubscribe();
      language.disconnect();
    });
    this.#draw();
  }

  protected override clear(): void {
    this.#frame?.drawing.end();
    this.#frame = undefined;
    fill(this.#root);
  }

  #draw(): void {
    const widget = this.session?.widgets.get(this.#widgetId);
    const frame = this.#frame;
    if (!widget || frame?.words !== wordsFor(this) || frame.drawing.renderer !== rendererFor(widget)) this.clear();
    if (!widget || !this.session) return;
    this.#frame ??= new Frame(this, this.#root, this.session, widget);
    this.#frame.update(widget);
  }
}
