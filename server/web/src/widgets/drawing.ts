import type { ArenaSession, ArenaWidget } from "../sdk/index.js";
import { el, fill, messageOf } from "./dom.js";
import type { Renderer, WidgetApi, WidgetView } from "./renderer.js";
import { wordsFor } from "./words.js";

const closingPatienceMs = 1000;
const maxPropsText = 8000;

/** What a drawing needs of its element. */
export interface Stage {
  readonly element: HTMLElement;
  readonly body: HTMLElement;
  readonly session: ArenaSession;
  showError(message: string): void;
}

/** One renderer's showing of one instance. Whatever the renderer does, the body never stays blank. */
export class Drawing {
  readonly renderer: Renderer | undefined;
  readonly #stage: Stage;
  #widget: ArenaWidget;
  #life = new AbortController();
  #view: WidgetView | undefined;
  #state: "starting" | "shown" | "text" = "starting";

  constructor(stage: Stage, widget: ArenaWidget, renderer: Renderer | undefined) {
    this.#stage = stage;
    this.#widget = widget;
    this.renderer = renderer;
    void this.#start();
  }

  update(widget: ArenaWidget): void {
    const before = this.#widget;
    this.#widget = widget;
    if (this.#state === "starting" || widget === before) return;
    if (this.#state === "shown" && this.#view?.update) void this.#show(this.#view, this.#life.signal);
    // What failed is tried again only with new props, so that a failure cannot feed itself.
    else if (widget.props !== before.props || (this.#state === "shown" && widget.state !== before.state))
      void this.#start();
  }

  async closing(): Promise<void> {
    const patience = new Promise((resolve) => setTimeout(resolve, closingPatienceMs));
    await Promise.race([(async () => this.#view?.closing?.())().catch(() => undefined), patience]);
  }

  end(): void {
    this.#life.abort();
  }

  async #start(): Promise<void> {
    this.#life.abort();
    this.#life = new AbortController();
    const { signal } = this.#life;
    const drawn = this.#widget;
    this.#view = undefined;
    if (!this.renderer) return this.#showText(wordsFor(this.#stage.element).noRenderer(drawn.widgetType));
    this.#state = "starting";
    const container = el("div", "view");
    // The text stands in for as long as the container is empty.
    fill(this.#stage.body, container, el("pre", "text waiting", drawn.text ?? ""));
    try {
      const view = await this.renderer(container, drawn, this.#api(signal));
      if (signal.aborted) return;
      const latest = this.#widget;
      [this.#view, this.#state, this.#widget] = [view ?? undefined, "shown", drawn];
      this.update(latest);
    } catch (reason) {
      this.#fail(signal, reason);
    }
  }

  async #show(view: WidgetView, signal: AbortSignal): Promise<void> {
    try {
      await view.update?.(this.#widget);
    } catch (reason) {
      this.#fail(signal, reason);
    }
  }

  #fail(signal: AbortSignal, reason: unknown): void {
    if (!signal.aborted) this.#showText(wordsFor(this.#stage.element).rendererFailed(messageOf(reason)));
  }

  #showText(why: string): void {
    this.#life.abort();
    [this.#view, this.#state] = [undefined, "text"];
    const block = (text: string) => el("pre", { className: "text", tabIndex: 0 }, text);
    const { text, props } = this.#widget;
    // A type without a text form reads only as its name, so the props are there too.
    const summary = el("summary", "muted", wordsFor(this.#stage.element).showData);
    const data = el("details", { open: !text }, summary, block(JSON.stringify(props, null, 2).slice(0, maxPropsText)));
    fill(this.#stage.body, el("p", "note", why), text ? block(text) : undefined, data);
  }

  #api(signal: AbortSignal): WidgetApi {
    const { session, element } = this.#stage;
    const { widgetId } = this.#widget;
    const whileDrawn = async <T>(action: () => Promise<T>): Promise<T> => {
      signal.throwIfAborted();
      return action();
    };
    return {
      signal,
      session,
      setState: (state) => whileDrawn(() => session.widgets.setState(widgetId, state)),
      setContext: (context) => whileDrawn(() => session.widgets.setContext(widgetId, context)),
      callTool: (name, params) => whileDrawn(() => session.widgets.callTool(widgetId, name, params, { signal })),
      emit: (name, detail) =>
        !signal.aborted &&
        element.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true, cancelable: true })),
      attempt: (action) => {
        this.#stage.showError("");
        action.catch((reason: unknown) => {
          // After a conflict the store has taken the other tab's state, and there is nothing to mend.
          const overtaken = reason instanceof Error && "status" in reason && reason.status === 409;
          if (!signal.aborted && !overtaken) this.#stage.showError(messageOf(reason));
        });
      },
      fail: (reason) => this.#fail(signal, reason),
    };
  }
}
