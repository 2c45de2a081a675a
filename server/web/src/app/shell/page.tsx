import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { t } from "../i18n/index.js";
import { SidePanel } from "../panel/side-panel.js";
import {
  drawerOpen,
  type Panel,
  panel,
  panelCoversPage,
  showDrawer,
  showPanel,
  sidebarIsDrawer,
} from "../state/layout.js";
import type { LiveSession } from "../state/live-session.js";
import { config } from "../state/server.js";
import { IconButton } from "../ui/buttons.js";
import { Icon } from "../ui/icon.js";

interface Props {
  title: string;
  /** The session whose files and widgets the side panel shows. */
  live?: LiveSession;
  /** How many things wait for the user, which the tab shows. */
  count?: number;
  /** Takes the place of the model's name. */
  badge?: ComponentChildren;
  children: ComponentChildren;
}

/** The frame of every page: its title bar, its connection's state and its side panel. */
export function Page({ title, live, count, badge = <ModelBadge />, children }: Props) {
  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ""}${title} · Arena`;
  }, [title, count]);
  const shown = live && panel.value;
  const isUnderDrawer = sidebarIsDrawer.value && drawerOpen.value;
  const toggle = (tab: Panel["tab"]) => ({
    expanded: shown?.tab === tab,
    onClick: () => showPanel(shown?.tab === tab ? undefined : { tab }),
  });
  return (
    <div class="page" inert={isUnderDrawer}>
      <main tabIndex={-1} inert={Boolean(shown) && panelCoversPage.value}>
        <header class="bar">
          {sidebarIsDrawer.value && <IconButton icon="menu" label={t().openMenu} onClick={() => showDrawer(true)} />}
          <h1 class="ellipsis">{title}</h1>
          {badge}
          {live && <IconButton icon="folder" label={t().files} {...toggle("files")} />}
          {live && <IconButton icon="widgets" label={t().inspector} {...toggle("widgets")} />}
        </header>
        <div role="status">
          {live?.lost.value && (
            <p class="offline">
              <Icon name="spinner" />
              {t().connectionLost}
            </p>
          )}
        </div>
        {children}
      </main>
      {live && shown && <SidePanel live={live} shown={shown} />}
    </div>
  );
}

function ModelBadge() {
  const { model, scripted, setup } = config.value ?? {};
  if (setup) return <span class="badge warning">{t().noModel}</span>;
  return (
    <span class={scripted ? "badge warning ellipsis" : "badge ellipsis"} title={scripted ? t().scriptedHint : model}>
      {scripted ? t().scripted : model}
    </span>
  );
}
