import type { ArenaWidget } from "../../sdk/index.js";
import { iconButton } from "../dom.js";
import type { WidgetApi } from "../renderer.js";

const tool = "reload_widget";

/** A button that reads a widget's file again. It shows while the grant permits that. */
export function reloadButton(label: string, widgetId: string, api: WidgetApi) {
  const reload = async () => {
    if (element.ariaDisabled === "true") return;
    element.ariaDisabled = "true";
    const { error } = await api.callTool(tool, { widgetId }).finally(() => element.removeAttribute("aria-disabled"));
    if (error) throw new Error(error.message);
  };
  const element = iconButton("reload", label, () => api.attempt(reload()));
  return {
    element,
    update({ grant }: ArenaWidget): void {
      element.hidden = grant.revoked === true || !grant.tools.some(({ name }) => name === tool);
    },
  };
}
