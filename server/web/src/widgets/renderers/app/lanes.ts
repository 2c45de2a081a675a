import type { ArenaObject, ArenaWidget } from "../../../sdk/index.js";
import { sameJson } from "../../../sdk/json.js";
import type { WidgetApi } from "../../renderer.js";
import { type Channel, invalid, isObject, type Method } from "./channel.js";
import { modelContext } from "./results.js";

/** The server's default budget, less the wrapping of an app's state. */
export const maxStateBytes = (64 << 10) - '{"viewState":}'.length;
/** Keeps a view that reports each move of a slider within the server's budget of writes. */
const contextSpacingMs = 125;

/**
 * Maps a widget's props, state and context to the protocol. The props of an app are its tool's call;
 * those of any other view reach it as the structured content of a result, again at each change.
 */
export class Lanes {
  #sentProps: ArenaObject | undefined;
  #sentOutcome = false;
  #knownState: unknown;
  #newestContext: unknown;
  #nextWrite: Promise<void> | undefined;
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly api: WidgetApi,
    private readonly isApp: boolean,
  ) {}

  /** Starts over with a view that knows nothing, and returns its state. */
  begin({ state }: ArenaWidget): unknown {
    [this.#sentProps, this.#sentOutcome, this.#knownState] = [undefined, false, this.#viewState(state)];
    return this.#knownState;
  }

  /** Sends what the view has not been told. */
  deliver(channel: Channel, { props, state, text }: ArenaWidget): void {
    const notify = (name: string, params: ArenaObject) => channel.notify(`ui/notifications/${name}`, params);
    const viewState = this.#viewState(state);
    if (!sameJson(viewState, this.#knownState)) notify("host-context-changed", { viewState });
    this.#knownState = viewState;
    if (props === this.#sentProps || this.#sentOutcome) return;
    if (!this.#sentProps) notify("tool-input", { arguments: this.isApp ? props.input : {} });
    this.#sentProps = props;
    if (!this.isApp) notify("tool-result", { content: [{ type: "text", text }], structuredContent: props });
    else if (isObject(props.result)) notify("tool-result", props.result);
    else if (props.cancelled !== undefined) notify("tool-cancelled", { reason: props.cancelled });
    this.#sentOutcome = this.isApp && (props.result ?? props.cancelled) !== undefined;
  }

  readonly setState: Method = ({ state }) => {
    if (state !== null && !isObject(state)) invalid("state must be an object, or null");
    if (new Blob([JSON.stringify(state)]).size > maxStateBytes) invalid(`state may have ${maxStateBytes} bytes`);
    const stored = state === null ? {} : this.isApp ? { viewState: state } : state;
    this.#knownState = this.#viewState(stored);
    return this.api.setState(stored);
  };

  /** Writes one context at a time. Those that come meanwhile merge into the newest. */
  readonly setContext: Method = (params) => {
    this.#newestContext = modelContext(params);
    if (!this.#nextWrite) {
      this.#nextWrite = this.#lastWrite.then(() => {
        this.#nextWrite = undefined;
        return this.api.setContext(this.#newestContext);
      });
      const pause = () => new Promise((resolve) => setTimeout(resolve, contextSpacingMs));
      this.#lastWrite = this.#nextWrite.then(pause, pause);
    }
    return this.#nextWrite;
  };

  #viewState(state: ArenaObject): unknown {
    if (this.isApp) return state.viewState ?? null;
    return Object.keys(state).length > 0 ? state : null;
  }
}
