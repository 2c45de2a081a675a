import { h } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ArenaSession, ArenaWidget } from "../../sdk/index.js";
import { openFile, showPanel } from "../state/layout.js";
import { lazy } from "./components.js";

interface Props {
  session: ArenaSession;
  widgetId: string;
}

function onOpenFile(event: CustomEvent<{ path: string }>): void {
  event.preventDefault();
  openFile(event.detail.path);
}

function onInspect({ detail }: CustomEvent<{ widgetId: string }>): void {
  showPanel({ tab: "widgets", widgetId: detail.widgetId });
}

/** One widget. The element follows the session's store by itself. */
export const Widget = lazy<Props>(async () => {
  await import("../../widgets/index.js");
  return ({ session, widgetId }) =>
    h("arena-widget", {
      session,
      widgetId,
      inspectable: true,
      "data-widget-id": widgetId,
      "onarena-open-file": onOpenFile,
      "onarena-inspect": onInspect,
    });
});

/** The session's mounted widgets, kept current. */
export function useWidgets({ widgets }: ArenaSession): ArenaWidget[] {
  const [list, setList] = useState(() => widgets.list());
  useEffect(() => {
    const update = () => setList(widgets.list());
    update();
    return widgets.subscribe(update);
  }, [widgets]);
  return list;
}
