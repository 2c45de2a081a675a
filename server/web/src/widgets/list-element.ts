import type { ArenaSession } from "../sdk/index.js";
import baseStyles from "./base.css";
import { adopt, el, fill, upgrade } from "./dom.js";
import { SessionElement } from "./session-element.js";
import type { ArenaWidgetElement } from "./widget-element.js";

/** Draws all widgets of a session, in the order of their mounts, and follows the server by itself. */
export class ArenaWidgetsElement extends SessionElement {
  static readonly observedAttributes = ["inspectable"];

  readonly #list = el("div", "widgets");
  readonly #error = el("p", { className: "alert", role: "alert" });
  readonly #elements = new Map<string, ArenaWidgetElement>();

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    adopt(root, baseStyles);
    fill(root, this.#error, this.#list);
    upgrade(this, "session");
  }

  attributeChangedCallback(name: string, _before: string | null, value: string | null): void {
    for (const element of this.#elements.values()) element.toggleAttribute(name, value !== null);
  }

  protected override clear(): void {
    this.#elements.clear();
    fill(this.#list);
    fill(this.#error);
  }

  protected override follow(session: ArenaSession, signal: AbortSignal): void {
    const unsubscribe = session.widgets.subscribe((change) => {
      if (change.type === "mount") this.#add(session, change.widgetId);
      if (change.type === "unmount") this.#remove(change.widgetId);
      if (change.type !== "error") fill(this.#error);
      else if (change.widgetId === undefined) fill(this.#error, change.error.message);
    });
    for (const stop of [unsubscribe, session.widgets.watch()]) signal.addEventListener("abort", () => stop());
    for (const { widgetId } of session.widgets.list()) this.#add(session, widgetId);
  }

  #add(session: ArenaSession, widgetId: string): void {
    if (this.#elements.has(widgetId)) return;
    const element = el("arena-widget", { session, widgetId, "data-widget-id": widgetId });
    element.toggleAttribute("inspectable", this.hasAttribute("inspectable"));
    this.#elements.set(widgetId, element);
    this.#list.append(element);
  }

  #remove(widgetId: string): void {
    this.#elements.get(widgetId)?.remove();
    this.#elements.delete(widgetId);
  }
}
