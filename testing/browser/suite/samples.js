// Files, tools and model replies that several scenarios use.
import { call, replied, say, send } from "./harness.js";

export const show = (widgetId, widgetType, props) => call("show_widget", { widgetId, widgetType, props });
export const replace = (widgetId, path, value) =>
  call("patch_widget", { widgetId, patch: [{ op: "replace", path, value }] });

/** Several calls in one step. */
export const together = (...calls) => ({
  tool_calls: calls.map(({ tool_calls: [only] }, index) => ({ ...only, index })),
});

export const noModel = { ARENA_MODEL: "", ARENA_API_BASE: "", ARENA_API_KEY: "" };
export const askFor = (tool) => ({ "policy.yaml": `rules:\n  - {name: careful, effect: ask, tools: ${tool}}\n` });

export const salesCsv = `Month,Online,Stores,Orders
January,18200,24100,1210
February,21450,22800,1305
March,26900,23650,1522
April,31300,21900,1648
`;
export const salesTable = show("sales", "table", { title: "Sales by month", source: { path: "sales.csv" } });

export const salesChart = (kind) =>
  show(kind, "chart", {
    title: "Revenue by channel",
    kind,
    x: kind === "scatter" ? "Orders" : "Month",
    series: kind === "pie" ? [{ key: "Online" }] : [{ key: "Online" }, { key: "Stores" }],
    source: { path: "sales.csv" },
  });
export const chartKinds = ["line", "bar", "area", "pie", "scatter"];

export const orderForm = show("order", "form", {
  title: "Order more stock",
  description: "The order goes out on Monday.",
  schema: {
    type: "object",
    required: ["item", "count"],
    properties: {
      item: { type: "string", title: "Item" },
      count: { type: "integer", title: "Count", minimum: 1, description: "Boxes of twelve" },
      speed: { enum: ["standard", "express"], title: "Speed" },
      days: { type: "array", title: "Days", items: { enum: ["Monday", "Friday"] } },
      tags: { type: "array", title: "Tags", items: { type: "string" } },
      gift: { type: "boolean", title: "Gift wrap" },
    },
  },
});

export const importProgress = show("import", "progress", {
  title: "Importing",
  value: 0.4,
  message: "Checking rows",
  steps: [
    { label: "Read", status: "done" },
    { label: "Check", status: "running" },
    { label: "Store", status: "pending" },
  ],
});

/** A tool that shows a type of widget for which the app has no renderer. */
export const gaugeTool = {
  "tools/gauge.js": `export const descriptor = {
    description: "Shows a gauge.",
    parameters: { type: "object" },
    widgets: [{ name: "gauge", props: { type: "object" } }],
  };
  export default () => arena.result({ data: {}, content: arena.widget("tank", "gauge", { level: 73 }) });`,
};

/** Calls outside a widget's grant until it is suspended, and returns why: on a quick machine, the rate of its calls. */
export async function suspend(session, widgetId) {
  for (let breach = 0; breach < 100; breach++) {
    await session.widgets.callTool(widgetId, "list_files").catch(() => {});
    const { widget } = await session.widgets.inspect(widgetId);
    if (widget.suspended) return widget.suspended;
  }
  throw new Error(`${widgetId} was never suspended`);
}

/** Serves sales.csv, has the model make these calls in one step, and returns the page once the turn has ended. */
export async function chatWith(stage, calls, options = {}) {
  await stage.serve({ ...options, files: { "sales.csv": salesCsv, ...options.files } });
  stage.model.script([together(...calls)], [say("There you are.")]);
  const page = await stage.open();
  await send(page, "Show me");
  await replied(page, "There you are.");
  return page;
}

/** The text of a table's nth column, in the rows that have elements. The first is that of the check boxes. */
export const column = (table, nth) => table.locator(`tbody td:nth-child(${nth})`).allTextContents();

/** All that the model's latest request holds after the model's own last message. */
export function news(model) {
  const messages = model.requests.at(-1);
  const since = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return since
    .flatMap(({ content }) => content)
    .map((part) => part.text ?? part)
    .join("\n");
}
