// Draws the built-in widgets of a tool's result in another host, as an MCP App.
import type { ArenaObject, ArenaWidget } from "../sdk/index.js";
import baseStyles from "../widgets/base.css";
import { adopt, el, fill, messageOf } from "../widgets/dom.js";
import frameStyles from "../widgets/frame.css";
import type { WidgetApi, WidgetView } from "../widgets/renderer.js";
import { rendererFor } from "../widgets/renderers/index.js";
import { listen, notify, request } from "./host.js";

type Shown = Pick<ArenaWidget, "widgetId" | "widgetType" | "props" | "state" | "text">;

interface ToolResult {
  _meta?: { "arena/widgets"?: Shown[] };
  content?: { text?: string }[];
}

const page = document.documentElement;
const root = document.body.appendChild(el("div")).attachShadow({ mode: "open" });
adopt(root, baseStyles, frameStyles);
let drawing = new AbortController();

const asText = (text: string) => el("pre", "text", text);
const textBlock = (text: string) => [{ type: "text", text }];

function draw(shown: Shown, signal: AbortSignal): HTMLElement {
  let widget: ArenaWidget = { ...shown, revision: 1, grant: { tools: [] } };
  let view: WidgetView | undefined;
  const { title } = widget.props;
  const [body, alert] = [el("div", "view"), el("p", { className: "alert", role: "alert" })];
  const unavailable = () => new Error("This works only in Arena's own pages.");
  const api: WidgetApi = {
    signal,
    get session(): never {
      throw unavailable();
    },
    callTool: () => Promise.reject(unavailable()),
    async setState(state) {
      widget = { ...widget, state, revision: widget.revision + 1 };
      await view?.update?.(widget);
    },
    async setContext(context) {
      const content = textBlock(JSON.stringify({ widgetId: widget.widgetId, context }));
      // A host need not take it. A form's values go in a message too.
      await request("ui/update-model-context", { content }).catch(() => undefined);
    },
    emit(name, detail) {
      if (name !== "arena-submit") return true;
      api.attempt(request("ui/message", { role: "user", content: textBlock(JSON.stringify(detail)) }));
      return true;
    },
    attempt(action) {
      alert.textContent = "";
      action.catch((reason: unknown) => {
        alert.textContent = messageOf(reason);
      });
    },
    fail: () => fill(body, asText(widget.text)),
  };
  // A file's buttons need the session, which another host does not have.
  const render = widget.widgetType === "file" ? undefined : rendererFor(widget);
  // The renderer starts once the body is in the page, where it finds its styles and language.
  Promise.resolve()
    .then(async () => {
      if (render) view = (await render(body, widget, api)) ?? undefined;
      else api.fail(undefined);
    })
    .catch(api.fail);
  const header = el("div", { className: "header", hidden: !title }, el("span", "title", String(title ?? "")));
  return el("div", "", header, body, alert);
}

function adoptContext({ theme, locale }: ArenaObject): void {
  if (typeof theme === "string") page.style.colorScheme = theme;
  if (typeof locale === "string") page.lang = locale;
}

listen("ui/notifications/host-context-changed", adoptContext);
listen("ui/notifications/tool-result", (params) => {
  const { _meta, content = [] } = params as ToolResult;
  drawing.abort();
  drawing = new AbortController();
  const drawn = (_meta?.["arena/widgets"] ?? []).map((shown) => draw(shown, drawing.signal));
  fill(root, ...(drawn.length > 0 ? drawn : content.map(({ text }) => asText(text ?? ""))));
});

const greeting = {
  appInfo: { name: "arena-widgets", version: "1" },
  appCapabilities: {},
  protocolVersion: "2026-01-26",
};
void request("ui/initialize", greeting).then(({ hostContext }) => {
  adoptContext((hostContext ?? {}) as ArenaObject);
  notify("ui/notifications/initialized");
  const report = () =>
    notify("ui/notifications/size-changed", { height: Math.ceil(page.getBoundingClientRect().height) });
  new ResizeObserver(report).observe(page);
});
