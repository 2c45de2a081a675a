import type { ArenaObject, ArenaToolResult, ArenaViewAddress, ArenaWidget } from "../../../sdk/index.js";
import { sameJson } from "../../../sdk/json.js";
import { el, fill } from "../../dom.js";
import type { WidgetApi } from "../../renderer.js";
import { Channel, codes, invalid, isObject, type Method, RpcError } from "./channel.js";
import { Consent } from "./consent.js";
import { Lanes, maxStateBytes } from "./lanes.js";
import { callToolResult, dataOf } from "./results.js";
import { allModes, type Mode, Stage } from "./stage.js";
import { themeOf } from "./theme.js";
import { Watch } from "./watch.js";
import { appWordsFor, languageOf } from "./words.js";

const protocolVersion = "2026-01-26";
const teardownMs = 800;

/** The host's side of the MCP Apps protocol, for one frame. It enforces no policy on tools: the server does. */
export class Bridge {
  readonly #api: WidgetApi;
  readonly #address: ArenaViewAddress;
  readonly #stage: Stage;
  readonly #channel: Channel;
  readonly #watch: Watch;
  readonly #lanes: Lanes;
  readonly #methods: Map<string, Method>;
  /** Outlasts the drawing by the time of a teardown. */
  readonly #listening = new AbortController();
  #widget: ArenaWidget;
  #phase: "loading" | "greeted" | "ready" | "ended" = "loading";
  #modes: readonly Mode[] = allModes;
  #told: ArenaObject = {};
  #teardown: Promise<void> | undefined;

  constructor(container: HTMLElement, widget: ArenaWidget, address: ArenaViewAddress, api: WidgetApi) {
    [this.#widget, this.#address, this.#api] = [widget, address, api];
    const { signal } = this.#listening;
    const words = appWordsFor(container);
    const reveal = () => this.#stage.inUse && consent.element.scrollIntoView({ block: "nearest" });
    const consent: Consent = new Consent(api, words, reveal);
    const title = typeof widget.props.title === "string" ? widget.props.title : widget.widgetType;
    const frame = el("iframe", { src: address.url, title: `${words.view}: ${title}`, referrerPolicy: "no-referrer" });
    frame.sandbox.add("allow-scripts", "allow-forms");
    if (this.#mayCopy) frame.allow = "clipboard-write *";
    this.#stage = new Stage({ container, frame, consent: consent.element, title, words, signal }, () =>
      this.#tellChanges(),
    );

    const fail = (why: string) => {
      if (this.#phase === "ended") return;
      this.#phase = "ended";
      api.fail(why);
    };
    this.#watch = new Watch(frame, words, fail, signal);
    this.#lanes = new Lanes(api, address.app);
    this.#methods = new Map<string, Method>([
      ["tools/call", this.#callTool],
      ["ui/message", consent.message],
      ["ui/open-link", consent.openLink],
      ["ui/download-file", consent.download],
      ["ui/set-view-state", this.#lanes.setState],
      ["ui/update-model-context", this.#lanes.setContext],
      ["ui/request-display-mode", this.#requestMode],
    ]);
    for (const name of ["resources/read", "resources/list"].filter((name) => this.#granted(name)))
      this.#methods.set(name, async ({ uri, cursor }, cancel) =>
        dataOf(await this.#call(name, { uri, cursor }, cancel)),
      );
    const receiver = {
      method: (name: string) => this.#method(name),
      notified: (name: string, params: ArenaObject) => this.#notified(name, params),
      flooded: () => fail(words.flooded),
    };
    this.#channel = new Channel(frame, receiver, signal);
  }

  update(widget: ArenaWidget): void {
    this.#widget = widget;
    if (this.#phase === "ready") this.#lanes.deliver(this.#channel, widget);
    this.#showTrouble();
  }

  /** Lets the view save what it must. An error or silence counts as done. */
  teardown(): Promise<void> {
    if (this.#phase !== "ready") return this.#teardown ?? Promise.resolve();
    this.#teardown ??= this.#channel.ask("ui/resource-teardown", teardownMs);
    return this.#teardown;
  }

  /** Answers no more. Where a browser can move a frame without reloading it, the view is still told of its end. */
  end(): void {
    const { frame } = this.#stage;
    const wings: HTMLElement & { moveBefore?(node: Node, child: null): void } = el("div", { hidden: true });
    const lingers = this.#phase === "ready" && !this.#teardown && frame.isConnected && wings.moveBefore;
    if (lingers) {
      frame.ownerDocument.body.append(wings);
      wings.moveBefore?.(frame, null);
    }
    const told = lingers ? this.teardown() : Promise.resolve();
    this.#phase = "ended";
    this.#channel.cancelAll();
    void told.then(() => {
      this.#listening.abort();
      wings.remove();
    });
  }

  // A camera, a microphone or a location cannot be granted to an opaque origin.
  get #mayCopy(): boolean {
    return this.#widget.view?.permissions?.includes("clipboardWrite") ?? false;
  }

  #granted(name: string): boolean {
    return this.#widget.grant.tools.some(({ alias }) => alias === name);
  }

  #method(name: string): Method | undefined {
    if (this.#phase === "ended") throw new RpcError(codes.refused, "This view has ended");
    if (name === "ping") return () => ({});
    if (name === "ui/initialize") return this.#initialize;
    if (this.#phase === "loading") throw new RpcError(codes.invalidRequest, "ui/initialize must come first");
    return this.#methods.get(name);
  }

  // A view may greet more than once, as one that React mounts twice does. It is then told everything again.
  readonly #initialize: Method = ({ appCapabilities }) => {
    const { view, grant, props, toolCallId } = this.#widget;
    const declared = view?.displayModes ?? (isObject(appCapabilities) && appCapabilities.availableDisplayModes);
    if (Array.isArray(declared)) {
      this.#modes = allModes.filter((mode) => mode === "inline" || declared.includes(mode));
      this.#stage.offer(this.#modes);
    }
    this.#phase = "greeted";
    this.#told = this.#surroundings();
    return {
      protocolVersion,
      hostInfo: { name: "arena", version: "1" },
      hostCapabilities: {
        ...(grant.tools.length > 0 && { serverTools: {} }),
        ...(this.#granted("resources/read") && { serverResources: {} }),
        message: { text: {} },
        updateModelContext: { text: {}, structuredContent: {} },
        viewState: { maxBytes: maxStateBytes },
        openLinks: {},
        downloadFile: {},
        logging: {},
        sandbox: { csp: this.#address.csp, permissions: this.#mayCopy ? { clipboardWrite: {} } : {} },
      },
      hostContext: {
        ...this.#told,
        ...(this.#address.app && { toolInfo: { id: toolCallId, tool: props.tool } }),
        viewState: this.#lanes.begin(this.#widget),
        availableDisplayModes: this.#modes,
        locale: languageOf(this.#stage.frame),
        timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
        userAgent: "arena",
        platform: "web",
        deviceCapabilities: { touch: navigator.maxTouchPoints > 0, hover: matchMedia("(hover: hover)").matches },
      },
    };
  };

  #notified(name: string, params: ArenaObject): void {
    if (this.#phase === "ended") return;
    const { widgetId } = this.#widget;
    if (name === "ui/notifications/initialized" && this.#phase === "greeted") {
      this.#phase = "ready";
      this.#watch.connected();
      this.#tellChanges();
      this.update(this.#widget);
    } else if (name === "ui/notifications/size-changed") {
      if (typeof params.height === "number" && this.#stage.mode === "inline") this.#stage.setHeight(params.height);
    } else if (name === "ui/notifications/request-teardown") {
      if (this.#phase === "ready" && !this.#teardown)
        this.#api.attempt(this.teardown().then(() => this.#api.session.widgets.unmount(widgetId)));
    } else if (name === "notifications/message") {
      this.#api.emit("arena-view-log", { widgetId, level: params.level, logger: params.logger, data: params.data });
    } else if (name === "arena/escape") {
      this.#stage.setMode("inline");
    } else {
      this.#watch.report(name, params);
      this.#showTrouble();
    }
  }

  readonly #callTool: Method = async ({ name, arguments: params = {} }, signal) => {
    if (typeof name !== "string" || !isObject(params)) invalid("A call has a name, and an object of arguments");
    return callToolResult(await this.#call(name, params, signal), this.#address.app);
  };

  async #call(name: string, params: ArenaObject, signal: AbortSignal): Promise<ArenaToolResult> {
    // A view that polls would otherwise bury the user in approvals.
    if (this.#stage.awaitsApproval(name))
      throw new RpcError(codes.refused, `An earlier call of ${name} awaits approval`);
    let settled = () => {};
    const onPending = () => {
      settled = this.#stage.awaitApproval(name);
    };
    const { widgets } = this.#api.session;
    return widgets.callTool(this.#widget.widgetId, name, params, { signal, onPending }).finally(() => settled());
  }

  // A view covers the page only in answer to the user, or it could take back what they had just closed.
  readonly #requestMode: Method = ({ mode }) => {
    const wanted = this.#modes.find((known) => known === mode);
    if (wanted && (wanted === "inline" || this.#stage.inUse)) this.#stage.setMode(wanted);
    return { mode: this.#stage.mode };
  };

  #surroundings(): ArenaObject {
    const { probe, mode, dimensions } = this.#stage;
    return { ...themeOf(probe), displayMode: mode, containerDimensions: dimensions };
  }

  #tellChanges(): void {
    if (this.#phase !== "ready") return;
    const now = this.#surroundings();
    const changed = Object.entries(now).filter(([name, value]) => !sameJson(value, this.#told[name]));
    this.#told = now;
    if (changed.length > 0) this.#channel.notify("ui/notifications/host-context-changed", Object.fromEntries(changed));
  }

  #showTrouble(): void {
    const [{ blocked }, { text }, { trouble }] = [this.#watch, this.#widget, this.#stage];
    if (!blocked || trouble.textContent === blocked + text) return;
    fill(
      trouble,
      el("p", { className: "alert", role: "alert" }, blocked),
      el("pre", { className: "text", tabIndex: 0 }, text),
    );
  }
}
