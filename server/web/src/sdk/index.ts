export { ArenaClient, defaultArenaClientContext } from "./client.js";
export { ArenaEventStream } from "./event-stream.js";
export type * from "./events.js";
export { ArenaApiError } from "./http.js";
export type * from "./options.js";
export { ArenaSession } from "./session.js";
export type * from "./types.js";
export type { ArenaWidgetChange, ArenaWidgetStore } from "./widget-store.js";
