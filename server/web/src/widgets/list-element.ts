import type { ArenaSession } from "../sdk/index.js";
import baseStyles from "./base.css";
import { adopt, BaseElement, el, fill, upgrade } from "./dom.js";
import type { ArenaWidgetElement } from "./widget-element.js";

/** Draws all widgets of a session, in the order of their mounts, and follows the server by itself. */
export class ArenaWidgetsElement extends BaseElement {
  static readonly observedAttributes = ["inspectable"];

  readonly #list = el("div", "widgets");
  readonly #error = el("p", { className: "alert", role: "alert" });
  readonly #elements = new Map<string, ArenaWidgetElement>();
  #session: ArenaSession | undefined;
  #stops: Array<() => void> = [];

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    adopt(root, baseStyles);
    fill(root, this.#error, this.#list);
    upgrade(this, "session");
  }

  get session(): ArenaSession | undefined {
    return this.#session;
  }

  set session(session: ArenaSession | undefined) {
    if (session === this.#session) return;
    this.#session = session;
    this.#follow();
  }

  connectedCallback(): void {
    this.#follow();
  }

  disconnectedCallback(): void {
    this.#follow();
  }

  attributeChangedCallback(name: string, _before: string | null, value: string | null): void {
    for (const element of this.#elements.values()) element.toggleAttribute(name, value !== null);
  }

  #follow(): void {
    for (const stop of this.#stops.splice(0)) stop();
    this.#elements.clear();
    fill(this.#list);
    fill(this.#error);
    const session = this.#session;
    if (!this.isConnected || !session) return;
    const unsubscribe = session.widgets.subscribe((change) => {
      if (change.type === "mount") this.#add(session, change.widgetId);
      if (change.type === "unmount") this.#remove(change.widgetId);
      if (change.type !== "error") fill(this.#error);
      else if (change.widgetId === undefined) fill(this.#error, change.error.message);
    });
    this.#stops = [unsubscribe, session.widgets.watch()];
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
