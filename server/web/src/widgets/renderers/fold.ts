import type { ArenaWidget } from "../../sdk/index.js";
import { el } from "../dom.js";
import type { WidgetApi } from "../renderer.js";

/** Content under a summary. Whether it is folded is the widget's state. */
export function fold(api: WidgetApi, summary: HTMLElement, ...content: HTMLElement[]) {
  const element = el("details", "", summary, ...content);
  // A click, not the toggle event, so that following another tab writes nothing.
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    element.open = !element.open;
    api.attempt(api.setState({ collapsed: !element.open }));
  });
  return {
    element,
    update({ state }: ArenaWidget): void {
      element.open = state.collapsed !== true;
    },
  };
}
