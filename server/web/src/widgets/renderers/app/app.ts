import type { ArenaWidget } from "../../../sdk/index.js";
import type { Renderer } from "../../renderer.js";
import { Bridge } from "./bridge.js";

/** Draws a widget that has a view of its own, in a sandboxed frame. */
export const renderApp: Renderer = async (container, first, api) => {
  let latest = first;
  let bridge: Bridge | undefined;
  let loads = 0;

  const load = async () => {
    const turn = ++loads;
    bridge?.end();
    bridge = undefined;
    const address = await api.session.widgets.viewAddress(first.widgetId, api.signal);
    if (turn === loads && !api.signal.aborted) bridge = new Bridge(container, latest, address, api);
  };
  const update = async (widget: ArenaWidget) => {
    const replaced = widget.view?.hash !== latest.view?.hash;
    latest = widget;
    if (replaced) await load();
    else bridge?.update(widget);
  };
  api.signal.addEventListener("abort", () => bridge?.end());
  await load();
  return { update, closing: async () => bridge?.teardown() };
};
