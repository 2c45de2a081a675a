import type { ArenaSession, ArenaWidget } from "../sdk/index.js";
import { el, fill, iconButton, messageOf } from "./dom.js";
import { Drawing } from "./drawing.js";
import { rendererFor } from "./renderers/index.js";
import { type Words, wordsFor } from "./words.js";

/** What stands around a drawing: the title, the controls, and why something was refused. */
export class Frame {
  readonly words: Words;
  readonly drawing: Drawing;
  readonly body = el("div", "body");
  readonly #title = el("span", { id: "title", className: "title" });
  readonly #reason = el("span");
  readonly #suspension: HTMLElement;
  readonly #error = el("p", { className: "alert", role: "alert" });

  constructor(
    readonly element: HTMLElement,
    root: ShadowRoot,
    readonly session: ArenaSession,
    widget: ArenaWidget,
  ) {
    const { widgetId, automatic } = widget;
    const words = wordsFor(element);
    this.words = words;
    const report = (action: Promise<unknown>) => action.catch((reason: unknown) => this.showError(messageOf(reason)));
    const inspect = () =>
      element.dispatchEvent(new CustomEvent("arena-inspect", { detail: { widgetId }, bubbles: true, composed: true }));
    const close = () => report(this.drawing.closing().then(() => session.widgets.unmount(widgetId)));
    const resume = el(
      "button",
      { type: "button", onclick: () => report(session.widgets.resume(widgetId)) },
      words.resume,
    );
    const inspectButton = iconButton("inspect", words.inspect, inspect);
    inspectButton.classList.add("inspect");
    this.#suspension = el("p", { className: "alert", role: "alert" }, this.#reason, resume);
    const header = el("div", { className: "header", hidden: automatic }, this.#title, inspectButton);
    header.append(iconButton("close", words.close, close));
    const settings = { className: "frame", role: "group", "aria-labelledby": "title" };
    fill(root, el("div", settings, header, this.#suspension, this.body, this.#error));
    this.drawing = new Drawing(this, widget, rendererFor(widget));
  }

  update(widget: ArenaWidget): void {
    const { title } = widget.props;
    const types = new Map(Object.entries(this.words.types));
    this.#title.textContent = (typeof title === "string" && title) || types.get(widget.widgetType) || widget.widgetType;
    const wasSuspended = !this.#suspension.hidden;
    this.#suspension.hidden = !widget.suspended;
    // What was refused before a suspension began or ended is no longer the news.
    if (wasSuspended !== Boolean(widget.suspended)) this.showError("");
    this.#reason.textContent = widget.suspended ? `${this.words.suspended} ${widget.suspended}` : "";
    this.drawing.update(widget);
  }

  showError(message: string): void {
    this.#error.textContent = message;
  }
}
