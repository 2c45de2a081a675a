import { ArenaWidgetsElement } from "./list-element.js";
import { ArenaWidgetElement } from "./widget-element.js";

export { type FormOptions, renderForm } from "./form/render-form.js";
export { type Renderer, registerRenderer, type WidgetApi, type WidgetView } from "./renderer.js";
export { ArenaWidgetElement, ArenaWidgetsElement };

declare global {
  interface HTMLElementTagNameMap {
    "arena-widget": ArenaWidgetElement;
    "arena-widgets": ArenaWidgetsElement;
  }
}

// There are no elements when a page is rendered on a server, and the module may be loaded twice.
if (globalThis.customElements && !customElements.get("arena-widget")) {
  customElements.define("arena-widget", ArenaWidgetElement);
  customElements.define("arena-widgets", ArenaWidgetsElement);
}
