import type { ArenaObject, ArenaSession, ArenaToolResult, ArenaWidget } from "../sdk/index.js";

/** What a renderer can do with its one instance. Its promises reject once the drawing has ended. */
export interface WidgetApi {
  /** Aborted when the drawing ends: at the unmount, or when the element leaves the page. */
  readonly signal: AbortSignal;
  readonly session: ArenaSession;
  /** Replaces the view's own state, which no model sees. */
  setState(state: ArenaObject): Promise<void>;
  /** Sets what the model is told with its next step. */
  setContext(context: unknown): Promise<void>;
  /** Runs a tool under the instance's grant, and waits through any approval. */
  callTool(name: string, params?: ArenaObject): Promise<ArenaToolResult>;
  /** Fires a bubbling event from the element. It returns false if the page prevented the default. */
  emit(name: string, detail: ArenaObject): boolean;
  /** Shows the error of something that the user asked for, if it fails. */
  attempt(action: Promise<unknown>): void;
  /** Gives up drawing, so that the widget's text is shown with this reason. */
  fail(reason: unknown): void;
}

export interface WidgetView {
  /** Shows a later revision in place. Unchanged props keep their identity. Without it, the renderer is called anew. */
  update?(widget: ArenaWidget): void | Promise<void>;
  /** Is awaited, for a moment at most, before the user closes the widget. */
  closing?(): Promise<void>;
}

/** Draws a widget into an empty container. If it throws or rejects, the widget's text is shown. */
export type Renderer = (
  container: HTMLElement,
  widget: ArenaWidget,
  api: WidgetApi,
  // biome-ignore lint/suspicious/noConfusingVoidType: a renderer need not return anything
) => WidgetView | void | Promise<WidgetView | void>;

const registered = new Map<string, Renderer>();

/** Fires "change" when a renderer comes or goes. */
export const registry = new EventTarget();

/** Draws a type with a renderer of the page's own, also in place of a built-in one. It returns how to undo that. */
export function registerRenderer(type: string, renderer: Renderer): () => void {
  registered.set(type, renderer);
  registry.dispatchEvent(new Event("change"));
  return () => {
    if (registered.get(type) === renderer && registered.delete(type)) registry.dispatchEvent(new Event("change"));
  };
}

export function registeredRenderer(type: string): Renderer | undefined {
  return registered.get(type);
}
