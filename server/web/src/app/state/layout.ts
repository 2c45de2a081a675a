import { effect, signal } from "@preact/signals";
import { route } from "./router.js";

export type Panel = { tab: "files"; path?: string } | { tab: "widgets"; widgetId?: string };

function matches(query: string) {
  const media = matchMedia(query);
  const result = signal(media.matches);
  media.addEventListener("change", () => {
    result.value = media.matches;
  });
  return result;
}

// The widths are those of styles/shell.css and styles/panel.css.
export const sidebarIsDrawer = matches("(max-width: 800px)");
export const panelCoversPage = matches("(max-width: 1100px)");

export const drawerOpen = signal(false);
export const panel = signal<Panel | undefined>(undefined);

export function showDrawer(open: boolean): void {
  drawerOpen.value = open;
}

export function showPanel(next?: Panel): void {
  panel.value = next;
}

export function openFile(path: string): void {
  showPanel({ tab: "files", path: path.replace(/^(\/home\/user\/|~\/|\.\/|\/)+/, "") });
}

effect(() => {
  if (route.value) showPanel();
});
