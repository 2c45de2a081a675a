import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n/index.js";
import { type Panel, showPanel } from "../state/layout.js";
import type { LiveSession } from "../state/live-session.js";
import { IconButton } from "../ui/buttons.js";
import { lazy } from "../ui/components.js";
import { useOverlay } from "../ui/hooks.js";

const FileTree = lazy(async () => (await import("./file-tree.js")).FileTree);
const Viewer = lazy(async () => (await import("./viewer.js")).Viewer);
const Inspector = lazy(async () => (await import("./inspector.js")).Inspector);

export function SidePanel({ live, shown }: { live: LiveSession; shown: Panel }) {
  const element = useRef<HTMLElement>(null);
  const close = () => showPanel();
  useOverlay(element, true, close);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the control that had the focus goes with the old view
  useLayoutEffect(() => element.current?.focus(), [shown]);

  const path = shown.tab === "files" ? shown.path : undefined;
  const widgetId = shown.tab === "widgets" ? shown.widgetId : undefined;
  const name = shown.tab === "files" ? t().files : t().inspector;
  const item = path ?? widgetId;
  return (
    <aside class={path ? "panel wide" : "panel"} ref={element} aria-label={name} tabIndex={-1}>
      <div class="bar">
        {item && <IconButton icon="back" label={t().back} onClick={() => showPanel({ tab: shown.tab })} />}
        <h2 class="ellipsis">{item || name}</h2>
        <IconButton icon="close" label={t().closePanel} onClick={close} />
      </div>
      {shown.tab === "files" && (
        // The tree stays behind the viewer, so that its folders are still open afterwards.
        <div class="panel-body" hidden={Boolean(path)}>
          <FileTree live={live} />
        </div>
      )}
      {path && <Viewer key={path} live={live} path={path} />}
      {shown.tab === "widgets" && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
        <div class="panel-body" tabIndex={0}>
          <Inspector live={live} widgetId={widgetId} />
        </div>
      )}
    </aside>
  );
}
