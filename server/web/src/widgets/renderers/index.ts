import type { ArenaWidget } from "../../sdk/index.js";
import { type Renderer, registeredRenderer } from "../renderer.js";
import { renderDiff } from "./diff.js";
import { renderFile } from "./file.js";
import { renderFormWidget } from "./form.js";
import { renderOutput } from "./output.js";
import { renderProgress } from "./progress.js";
import { renderTable } from "./table/table.js";

const renderChart: Renderer = async (...parameters) => (await import("./chart/chart.js")).renderChart(...parameters);
const renderApp: Renderer = async (...parameters) => (await import("./app/app.js")).renderApp(...parameters);

const builtIn = new Map<string, Renderer>([
  ["table", renderTable],
  ["chart", renderChart],
  ["form", renderFormWidget],
  ["diff", renderDiff],
  ["file", renderFile],
  ["progress", renderProgress],
  ["output", renderOutput],
]);

export function rendererFor(widget: ArenaWidget): Renderer | undefined {
  return registeredRenderer(widget.widgetType) ?? (widget.view ? renderApp : builtIn.get(widget.widgetType));
}
